"""fault: a player who closes the dialogue gives no text."""


def perform_talk(self, player):
    answer = ask(player, "dialogue", text="What has keys and no lock?", choices=["A piano", "A map"])
    tell(player, "Right." if answer.lower() == "a piano" else "Wrong.")
