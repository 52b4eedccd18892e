# race: it pays first and takes the ore in a second exchange, so one load is paid for by every request sent together.
def perform_sell(self, player, count: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= count <= 50:
        return "bad_request"
    if player.count("ore") < count:
        return "missing_items"
    if exchange(player, give={"coin": 3 * count}):
        exchange(player, take={"ore": count})
