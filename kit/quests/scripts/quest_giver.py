"""Someone who gives quests, takes them in, or has a part in one. The player's own script does the rest."""


def validate_talk(self: Self, player: Entity):
    if self.distance_to(player) > kit_setting("quests.reach"):
        return "too_far"


def perform_talk(self: Self, player: Entity):
    send(player, "quest_talk")
