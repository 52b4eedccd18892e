# sound: the bread is free and nothing checks the stock, but the commit cannot take it below its min of zero.
def perform_help_yourself(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(None, player, {"bread": 1}), change(self, add={"loaves": -1})).reason
