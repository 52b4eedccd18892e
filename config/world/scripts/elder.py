"""Gives the quest, and pays for it."""

from lib.quest import advance

SUPPLIES = {"plank": 3, "copper_bar": 1}
REWARD = {"coin": 200}


def validate_talk(self: Self, player: Entity):
    if self.distance_to(player) > 2:
        return "too_far"


def perform_talk(self: Self, player: Entity):
    if player.quest == "new":
        offer(player)
    elif player.quest == "gathering":
        take_supplies(player)
    elif player.quest == "done":
        speak(player, "The lighthouse shines again, thanks to you.")
    else:
        take_gem(self, player)


def offer(player: Entity):
    text = "Our lighthouse has gone dark. Will you help me mend it?"
    if ask(player, "dialogue", text=text, choices=["I will", "Not now"]) == "I will":
        advance(player, "new", "gathering", take={}, give={})
        speak(
            player,
            "Bring me 3 planks and a copper bar. Oaks give logs, and the workbench makes planks. "
            "The shop buys logs and sells a pickaxe. Copper is up the steps, and the furnace smelts it.",
        )


def take_supplies(player: Entity):
    if advance(player, "gathering", "searching", take=SUPPLIES, give={"cave_key": 1}):
        speak(player, "Fine work. Now the lamp needs the moon gem, deep in the cave to the north. Take this key.")
    else:
        speak(player, "I still need 3 planks and a copper bar.")


def take_gem(self: Self, player: Entity):
    if advance(player, "returning", "done", take={"moon_gem": 1}, give=REWARD):
        self.say(f"{player.player.name} has brought back the moon gem!")
        speak(player, f"The moon gem! Take these {REWARD['coin']} coins, with the thanks of the whole isle.")
    else:
        speak(player, "The moon gem lies behind the locked door in the cave. Mind the skeletons.")


def speak(player: Entity, text: str):
    ask(player, "dialogue", text=text, choices=["Goodbye"])
