"""loop: giving the job up and taking it again gives its supplies again."""


def perform_accept(self, player):
    if not exchange(player, give={"rope": 2}, expect={"job": "none"}, set={"job": "hired"}):
        return "hired"


def perform_resign(self, player):
    if not exchange(player, expect={"job": "hired"}, set={"job": "none"}):
        return "not_hired"
