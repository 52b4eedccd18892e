"""fault: the story runs off its end."""

PARTS = ["Once,", "a fox", "met a crow,", "praised it,", "took its cheese,", "and left."]


def perform_listen(self, player):
    self.say(PARTS[self.part])
    self.part = self.part + 1 if self.part < len(PARTS) else 0
