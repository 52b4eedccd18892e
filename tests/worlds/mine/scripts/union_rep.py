# crash: the claim is marked in one commit and paid in the next, so a crash keeps the mark and loses the pay.
def perform_hardship(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    marked = commit(change(player, expect={"relief_paid": False}, set={"relief_paid": True}))
    if not marked:
        return "already"
    paid = commit(transfer(None, player, {"coin": 12}))
    if not paid:
        commit(change(player, set={"relief_paid": False}))
    return paid.reason
