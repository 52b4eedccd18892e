# fault: nothing checks for a full board, so the seventh booking passes the list's max and raises.
def perform_book(self, player, shift: str):
    if self.distance_to(player) > 2:
        return "too_far"
    if shift not in ("day", "night"):
        return "bad_request"
    self.bookings = self.bookings + [{"who": player.player.name, "shift": shift}]


def perform_wipe(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    self.bookings = [b for b in self.bookings if b["who"] != player.player.name]
