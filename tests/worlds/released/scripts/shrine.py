"""Heals anyone, and gives the moon gem to those whom the elder sent."""


def validate_pray(self: Self, player: Entity):
    if self.distance_to(player) > 1:
        return "too_far"


def perform_pray(self: Self, player: Entity):
    heal(player, player.health.max)
    if not player.count("moon_gem") and exchange(player, give={"moon_gem": 1}, expect={"quest": "searching"}):
        text = "A cold light settles in your hands: the moon gem."
    else:
        text = "The shrine hums, and your wounds close."
    if ask(player, "dialogue", text=text, choices=["Ride the light home", "Stay"]) == "Ride the light home":
        teleport(player, "isle", 26, 38)
