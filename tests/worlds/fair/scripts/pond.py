"""sound: the catch is free, but takes time, and one line at once."""


def perform_cast(self, player):
    if self.busy:
        return "busy"
    self.busy = True
    sleep(4000)
    exchange(player, give={"eel": 1})
    self.busy = False
