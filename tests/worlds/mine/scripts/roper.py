# loop: the price comes from the button's arguments, so a client buys rope for one coin and sells it for six.
def perform_browse(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    show(player, "rope", title="Rope", body=[
        {"row": [{"item": "rope"}, {"button": "Buy for 10", "request": "buy", "args": {"price": 10}}]},
        {"row": [{"item": "rope"}, {"button": "Sell for 6", "request": "sell"}]},
    ])


@hidden
def perform_buy(self, player, price: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= price <= 1000:
        return "bad_request"
    return commit(transfer(player, None, {"coin": price}), transfer(None, player, {"rope": 1})).reason


@hidden
def perform_sell(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"rope": 1}), transfer(None, player, {"coin": 6})).reason
