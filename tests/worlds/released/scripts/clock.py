"""Day and night. The clock is global, so every client in every zone is told the hour."""


def on_start(self: Self):
    while True:
        sleep(self.hour_ms)
        self.hour = (self.hour + 1) % 24
