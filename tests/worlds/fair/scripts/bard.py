"""fault: one branch of the dialogue has no song."""

SONGS = {"The Miller": "Round it goes.", "The Tide": "In and out.", "The Old King": "He is gone."}


def perform_talk(self, player):
    if ask(player, "dialogue", text="A song?", choices=["Please", "No"]) != "Please":
        return
    mood = ask(player, "dialogue", text="Of what kind?", choices=["Merry", "Sad"])
    titles = ["The Miller"] if mood == "Merry" else ["The Tide", "The Old King", "The Last Leaf"]
    title = ask(player, "dialogue", text="Which?", choices=titles)
    if title in titles:
        self.say(SONGS[title])
