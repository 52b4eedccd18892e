def on_start(self):
    self.say("Ugh.")
    while True:
        sleep(60_000)


def on_pulse(self, by, stacks):
    hurt(self, 10 * stacks, by=by)


def on_die(self, by):
    self.say("It was poison.")


def on_stop(self):
    self.say("Phew.")
