"""sound: the gift pays once."""


def perform_talk(self, player):
    if not player.welcomed and ask(player, "dialogue", text="A gift?", choices=["Yes", "No"]) == "Yes":
        exchange(player, give={"coin": 25}, expect={"welcomed": False}, set={"welcomed": True})
