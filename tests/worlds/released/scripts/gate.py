"""Opens on the message `open`, and shuts by itself. `hold` keeps it open until the next `open`."""

HELD = -1


def on_start(self: Self):
    if self.state != "closed":
        on_open(self, self)


def on_open(self: Self, sender: Entity):
    self.closes_at = now() + self.duration + self.open_ms
    self.after(self.duration + self.open_ms, "shut")
    rise(self)


def on_hold(self: Self, sender: Entity):
    self.closes_at = HELD
    rise(self)


def on_shut(self: Self, sender: Entity):
    # Each opening leaves a timer behind. Only the last one counts.
    if self.closes_at == HELD or now() < self.closes_at or self.state != "open":
        return
    self.state = "closing"
    self.solid.on = True
    sleep(self.duration)
    self.state = "closed"


def rise(self: Self):
    if self.state != "open":
        self.interrupt()
        self.state = "opening"
        sleep(self.duration)
        self.state = "open"
    self.solid.on = False
