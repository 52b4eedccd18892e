# race: the cooldown starts only after the exchange has waited, so requests sent together each get a bowl.
def perform_ladle(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if now() < self.ready_at:
        return "empty"
    if not exchange(player, give={"soup": 1}):
        return "inventory_full"
    self.ready_at = now() + 60_000
