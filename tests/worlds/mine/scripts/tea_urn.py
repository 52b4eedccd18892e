# sound: a counter rises after the exchange, but it is not saved and decides nothing.
def perform_pour(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if not exchange(player, take={"coin": 1}, give={"tea": 1}):
        return "missing_items"
    self.poured += 1
