"""fault: enough offerings pass the most that `offered` can hold."""


def perform_offer(self, player):
    if commit(transfer(player, None, {"coin": 5})):
        self.offered += 5
