"""fault: the count may be negative."""


def validate_buy(self, player, count: int):
    if count > 10:
        return "too_many"


def perform_buy(self, player, count: int):
    done = commit(transfer(player, None, {"coin": 4 * count}), transfer(None, player, {"hide": count}))
    if not done:
        return done.reason
