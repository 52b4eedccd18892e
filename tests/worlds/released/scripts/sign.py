def validate_read(self: Self, player: Entity):
    if self.distance_to(player) > 3:
        return "too_far"


def perform_read(self: Self, player: Entity):
    ask(player, "dialogue", text=self.text, choices=["Close"])
