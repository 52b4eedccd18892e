"""crash: the balance falls well before the coins are paid."""


def perform_withdraw(self, player):
    if self.balance < 10:
        return "empty"
    self.balance -= 10
    sleep(2000)
    commit(transfer(None, player, {"coin": 10}))
