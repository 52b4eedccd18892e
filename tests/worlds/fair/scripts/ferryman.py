"""race: two open dialogues both pay."""


def perform_talk(self, player):
    if player.ferried:
        return "been"
    if ask(player, "dialogue", text="New here? Have a map.", choices=["No", "Thanks"]) == "Thanks":
        exchange(player, give={"chart": 1}, set={"ferried": True})
