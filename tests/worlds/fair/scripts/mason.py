"""crash: the stones are taken in one commit, and counted in another."""


def perform_deliver(self, player):
    if not commit(transfer(player, None, {"stone": 5})):
        return "missing_items"
    self.say("Let me see.")
    sleep(500)
    commit(change(player, set={"delivered": True}))
