"""sound: it counts its sales after the commit, but the count is not saved."""


def perform_buy(self, player):
    if exchange(player, take={"coin": 2}, give={"rose": 1}):
        self.sold_today += 1
