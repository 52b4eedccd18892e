"""The script of the effect `poison`. It is on its victim for as long as that lasts."""


def on_pulse(self: Self, by: Entity | None, stacks: int):
    hurt(self, stacks, by=by)
