"""sound: it rounds, but always in its own favour."""


def perform_buy(self, player, count: int):
    if not 1 <= count <= 50:
        return "bad_count"
    exchange(player, take={"coin": -(-count * 5 // 2)}, give={"apple": count})


def perform_sell(self, player, count: int):
    if not 1 <= count <= 50:
        return "bad_count"
    exchange(player, take={"apple": count}, give={"coin": count * 5 // 2})
