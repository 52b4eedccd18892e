"""race: two requests both see that nothing was claimed."""


def perform_claim(self, player):
    if player.greeted:
        return "claimed"
    commit(transfer(None, player, {"ribbon": 1}), change(player, set={"greeted": True}))
