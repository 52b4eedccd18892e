# fault: one choice of the second question is spelt differently from its key, and raises KeyError.
TALES = {"The cave-in": "We dug for nine days.", "The Flood": "It came up the east drift.", "The strike": "We won."}
TOPICS = ["The cave-in", "The strike", "The flood"]


def perform_talk(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if ask(player, "dialogue", text="Time for a tale?", choices=["Not now", "Go on"]) != "Go on":
        return
    topic = ask(player, "dialogue", text="Which one?", choices=TOPICS)
    if topic in TOPICS:
        tell(player, TALES[topic])
