# sound: it gives coins with no check before, but the exchange expects and sets the flag, so it pays once.
def perform_greet(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if not exchange(player, give={"coin": 40}, expect={"greeted": False}, set={"greeted": True}):
        return "already"
