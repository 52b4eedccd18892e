"""Holds its target open while anyone stands on it."""


def on_appear(self: Self, other: Entity):
    self.pressed = True
    if self.target:
        send(self.target, "hold")


def on_disappear(self: Self, other: Entity):
    self.pressed = any(one != other for one in self.nearby(0, "hero"))
    if self.target and not self.pressed:
        send(self.target, "open")
