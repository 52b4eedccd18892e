# sound: it gives dust for nothing without end, but each pan costs twenty seconds, claimed in the same commit.
def perform_pan(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    last = player.panned_at
    if now() < last + 20_000:
        return "too_soon"
    return commit(
        change(player, expect={"panned_at": last}, set={"panned_at": now()}),
        transfer(None, player, {"dust": 1}),
    ).reason
