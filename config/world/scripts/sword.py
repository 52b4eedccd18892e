"""Runs on whoever wields a sword. Each blow wears it, and a worn sword is slower."""


def on_strike(self: Self, target: Entity, amount: int):
    for sword in self.items("sword"):
        if sword.equipped:
            # At the most wear there can be, this is refused and nothing changes.
            commit(change(sword, add={"wear": 1}))
