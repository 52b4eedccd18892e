"""sound: its `validate_` keeps the divisor from zero."""


def validate_carve(self, player, ways: int):
    if ways < 1:
        return "bad_count"


def perform_carve(self, player, ways: int):
    self.say(f"{1000 // ways} grams each.")
