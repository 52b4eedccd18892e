"""sound: the flyers are free, but there are only so many."""


def perform_take(self, player):
    if self.left > 0:
        commit(transfer(None, player, {"flyer": 1}), change(self, add={"left": -1}))
