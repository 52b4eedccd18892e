"""race: the last bun goes to everyone who asked while it was there."""


def perform_sample(self, player):
    if self.buns <= 0:
        return "sold_out"
    if exchange(player, give={"bun": 1}):
        self.buns -= 1
