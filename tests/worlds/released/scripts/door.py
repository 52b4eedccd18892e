"""A door that takes a while to swing, and can be turned back half way."""


def on_start(self: Self):
    # A restart ends a swing that was under way, so finish it.
    if self.state in ("opening", "closing"):
        settle(self, "open" if self.state == "opening" else "closed")


def validate_open(self: Self, player: Entity):
    return refusal(self, player, ("open", "opening"))


def perform_open(self: Self, player: Entity):
    swing(self, "opening", "open")


def validate_close(self: Self, player: Entity):
    return refusal(self, player, ("closed", "closing"))


def perform_close(self: Self, player: Entity):
    swing(self, "closing", "closed")


def refusal(self: Self, player: Entity, already: tuple[str, str]):
    if self.distance_to(player) > 2:
        return "too_far"
    if self.state in already:
        return "unavailable"


def swing(self: Self, moving: str, end: str):
    self.interrupt()
    self.state = moving
    sleep(self.duration)
    settle(self, end)


def settle(self: Self, state: str):
    self.state = state
    self.solid.on = state == "closed"
