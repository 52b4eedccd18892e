"""Heals anyone, and gives the moon gem to those whom the elder sent."""

from lib.quest import advance


def validate_pray(self: Self, player: Entity):
    if self.distance_to(player) > 1:
        return "too_far"


def perform_pray(self: Self, player: Entity):
    heal(player, player.health.max)
    if advance(player, "searching", "returning", take={}, give={"moon_gem": 1}):
        text = "A cold light settles in your hands: the moon gem."
    else:
        text = "The shrine hums, and your wounds close."
    if ask(player, "dialogue", text=text, choices=["Ride the light home", "Stay"]) == "Ride the light home":
        teleport(player, "isle", 26, 38)
