"""race: it pays for each request that saw the relic, and takes it afterwards."""


def perform_sell(self, player):
    if not player.count("relic"):
        return "missing_items"
    commit(transfer(None, player, {"coin": 30}))
    commit(transfer(player, None, {"relic": 1}))
