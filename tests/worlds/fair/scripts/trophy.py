"""race: each player can ask only once, but two can win the one prize."""


def perform_win(self, player):
    if self.won:
        return "taken"
    if commit(transfer(None, player, {"cup": 1}), change(player, expect={"entered": False}, set={"entered": True})):
        self.won = True
