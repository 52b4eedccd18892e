"""The damage formula. `armour` is 0 until something that the hero wears modifies it."""


def adjust_damage(self: Self, amount: int, by: Entity | None):
    return max(1, amount - self.stat("armour"))


def on_level(self: Self, skill: str, level: int):
    tell(self, f"Your {skill} is now level {level}.")
