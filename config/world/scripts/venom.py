"""Some of its blows poison."""


def on_strike(self: Self, target: Entity, amount: int):
    if amount and random_int(1, self.venom.one_in) == 1:
        affect(target, "poison")
