"""Buys logs. `perform_sell` gives players the interaction `sell`."""


def validate_sell(self: Self, player: Entity):
    if self.distance_to(player) > 1:
        return "too_far"
    if player.count("log") == 0:
        return "missing_items"


def perform_sell(self: Self, player: Entity):
    logs = player.count("log")
    # All of this is saved together, or none of it happens.
    sold = commit(
        transfer(player, None, {"log": logs}),
        transfer(None, player, {"coin": logs * self.price}),
        change(self, add={"logs_bought": logs}),
    )
    if not sold:
        return sold.reason
    self.say("Fine timber! Bring me more.")
