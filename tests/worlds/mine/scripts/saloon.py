# loop: a club member's ale costs less than the deposit that its empty bottle returns.
def perform_join_club(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if not exchange(player, take={"coin": 20}, expect={"member": False}, set={"member": True}):
        return "not_allowed"


def perform_order(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    cost = 2 if player.member else 5
    return commit(transfer(player, None, {"coin": cost}), transfer(None, player, {"ale": 1})).reason


def perform_drink(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"ale": 1}), transfer(None, player, {"bottle": 1})).reason


def perform_return_bottle(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"bottle": 1}), transfer(None, player, {"coin": 3})).reason
