"""crash: the coins are gone before the savings are saved."""


def perform_save(self, player, coins: int):
    if coins < 1 or coins > 1000:
        return "bad_amount"
    if commit(transfer(player, None, {"coin": coins})):
        self.savings += coins
