"""loop: its second hatch buys fish for more than the first sells it."""


def perform_deal(self, player):
    coin, fish = {"coin": self.price}, {"fish": 1}
    pays, gets = (fish, coin) if self.buys else (coin, fish)
    if not commit(transfer(player, None, pays), transfer(None, player, gets)):
        return "cannot"
