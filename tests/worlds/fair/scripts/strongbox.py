"""sound: the coins and the balance change in one commit."""


def perform_deposit(self, player):
    commit(transfer(player, None, {"coin": 10}), change(player, add={"banked": 10}))


def perform_withdraw(self, player):
    commit(transfer(None, player, {"coin": 10}), change(player, add={"banked": -10}))
