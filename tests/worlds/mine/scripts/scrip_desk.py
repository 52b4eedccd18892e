# sound: it changes money both ways with a division, but only whole tens are taken, so a round gains nothing.
def perform_to_scrip(self, player, coins: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 10 <= coins <= 1000:
        return "bad_request"
    notes = coins // 10
    return commit(transfer(player, None, {"coin": notes * 10}), transfer(None, player, {"scrip": notes})).reason


def perform_to_coin(self, player, notes: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= notes <= 100:
        return "bad_request"
    return commit(transfer(player, None, {"scrip": notes}), transfer(None, player, {"coin": notes * 10})).reason
