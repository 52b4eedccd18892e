# crash: the coins leave in the exchange and the fund's saved total rises only afterwards.
def perform_donate(self, player, amount: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= amount <= 1000:
        return "bad_request"
    if not exchange(player, take={"coin": amount}):
        return "missing_items"
    self.raised += amount
