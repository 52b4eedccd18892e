# sound: anyone may grab the nugget with no check, but its source is removed in the same commit.
def perform_pry(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(None, player, {"nugget": 1}), remove(self)).reason
