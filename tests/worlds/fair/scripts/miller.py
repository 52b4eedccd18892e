"""loop: dough sells for more than its flour and egg cost."""

PRICES = {"flour": 3, "egg": 2}


def perform_buy(self, player, item: str):
    if item not in PRICES:
        return "not_sold"
    exchange(player, take={"coin": PRICES[item]}, give={item: 1})


def perform_knead(self, player):
    exchange(player, take={"flour": 2, "egg": 1}, give={"dough": 1})


def perform_sell(self, player):
    exchange(player, take={"dough": 1}, give={"coin": 9})
