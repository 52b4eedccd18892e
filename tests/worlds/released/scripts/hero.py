"""A player's own actions."""


def validate_eat(self: Self, player: Entity):
    if player != self:
        return "not_allowed"
    if not self.count("bread"):
        return "missing_items"
    if self.health.current == self.health.max:
        return "not_hungry"


def perform_eat(self: Self, player: Entity):
    if not exchange(self, take={"bread": 1}):
        return "missing_items"
    heal(self, 12)
