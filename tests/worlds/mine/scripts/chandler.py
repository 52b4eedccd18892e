# loop: the pedlar pays more for a candle than the chandler beside him asks.
def perform_buy(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"coin": self.asks}), transfer(None, player, {"candle": 1})).reason


def perform_sell(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"candle": 1}), transfer(None, player, {"coin": self.pays})).reason
