# loop: the price rounds down both ways, so nails bought singly and sold in pairs make a coin.
def price(count):
    return count * 5 // 2


def perform_buy(self, player, count: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= count <= 100:
        return "bad_request"
    return commit(transfer(player, None, {"coin": price(count)}), transfer(None, player, {"nail": count})).reason


def perform_sell(self, player, count: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= count <= 100:
        return "bad_request"
    return commit(transfer(player, None, {"nail": count}), transfer(None, player, {"coin": price(count)})).reason
