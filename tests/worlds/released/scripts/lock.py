"""Lets a player open a gate with its key. From behind, to the north, it always opens, so nobody is shut in."""


def validate_open(self: Self, player: Entity):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.y < self.y:
        return None
    if not self.key:
        return "too_heavy"
    if not player.count(self.key):
        return "locked"


def perform_open(self: Self, player: Entity):
    send(self, "open")
