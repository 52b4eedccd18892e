# crash: the coal goes in a commit but the saved tally is raised by a message, which is not durable.
def perform_open(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    show(player, "weigh", title="Town coal drive", body=[
        {"row": [{"input": "sacks", "type": "int", "value": 1, "min": 1, "max": 20},
                 {"button": "Hand in", "request": "hand_in"}]},
    ])


@hidden
def perform_hand_in(self, player, sacks: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not 1 <= sacks <= 20:
        return "bad_request"
    done = commit(transfer(player, None, {"coal": sacks}))
    if done:
        send(service("tally_book"), "weighed", sacks=sacks)
    return done.reason


def on_weighed(self, sender, sacks):
    self.tally += sacks
