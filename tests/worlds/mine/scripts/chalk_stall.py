# sound: it buys and sells at one fractional price, but always rounds in the stall's favour.
def perform_buy(self, player, count: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= count <= 100:
        return "bad_request"
    cost = (count * 7 + 1) // 2
    return commit(transfer(player, None, {"coin": cost}), transfer(None, player, {"chalk": count})).reason


def perform_sell(self, player, count: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= count <= 100:
        return "bad_request"
    return commit(transfer(player, None, {"chalk": count}), transfer(None, player, {"coin": count * 7 // 2})).reason
