# sound: a withdrawal makes coins with no check of the balance, but the same commit cannot take that below zero.
def perform_deposit(self, player, amount: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= amount <= 1000:
        return "bad_request"
    return commit(transfer(player, None, {"coin": amount}), change(player, add={"savings": amount})).reason


def perform_withdraw(self, player, amount: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= amount <= 1000:
        return "bad_request"
    return commit(transfer(None, player, {"coin": amount}), change(player, add={"savings": -amount})).reason
