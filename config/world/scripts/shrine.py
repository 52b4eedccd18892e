"""Heals anyone, and gives the moon gem to those whom the elder sent."""


def validate_pray(self: Self, player: Entity):
    if self.distance_to(player) > 1:
        return "too_far"


def perform_pray(self: Self, player: Entity):
    heal(player, player.health.max)
    if "moon_gem" in player.quests_active and give_gem(player):
        play("quest", to=player)
        text = "A cold light settles in your hands: the moon gem."
    else:
        text = "The shrine hums, and your wounds close."
    if ask(player, "dialogue", text=text, choices=["Ride the light home", "Stay"]) == "Ride the light home":
        teleport(player, "isle", 26, 38)


def give_gem(player: Entity):
    """The check is part of the commit, so that no number of prayers at once gets a second gem."""
    return commit(
        change(player, expect={"has_had_gem": False}, set={"has_had_gem": True}),
        transfer(None, player, {"moon_gem": 1}),
    )
