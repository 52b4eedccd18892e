# fault: the guard lets a crew of zero through to a division.
def perform_shares(self, player, crew: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if crew < 0 or crew > 12:
        return "bad_request"
    return {"each": self.purse // crew}
