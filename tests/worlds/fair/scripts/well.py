"""sound: it pays without end, but only once a minute."""


def perform_draw(self, player):
    if now() < player.drew_at + 60_000:
        return "wait"
    exchange(player, give={"water": 1}, expect={"drew_at": player.drew_at}, set={"drew_at": now()})
