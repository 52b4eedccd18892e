# sound: the handler indexes and divides by its arguments unchecked, but validate_ has refused the bad ones.
LOADS = {"cage": 600, "skip": 900}


def validate_quote(self, player, hoist: str, riders: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if hoist not in LOADS or not 1 <= riders <= 8:
        return "bad_request"


def perform_quote(self, player, hoist: str, riders: int):
    return {"pounds_each": LOADS[hoist] // riders}
