"""loop: the price of one nail rounds down to nothing."""


def perform_buy(self, player, count: int):
    if not 1 <= count <= 100:
        return "bad_count"
    price = count * 7 // 10
    if not exchange(player, take={"coin": price}, give={"nail": count}):
        return "cannot"
