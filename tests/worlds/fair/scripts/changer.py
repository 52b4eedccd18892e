"""sound: money changes both ways at one rate."""


def perform_to_silver(self, player):
    exchange(player, take={"coin": 10}, give={"silver": 1})


def perform_to_coins(self, player):
    exchange(player, take={"silver": 1}, give={"coin": 10})
