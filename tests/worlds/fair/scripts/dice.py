"""sound: a throw may win, but the house wins in the end."""


def perform_throw(self, player):
    prize = 5 if random_int(1, 6) > 3 else 0
    exchange(player, take={"coin": 3}, give={"coin": prize})
