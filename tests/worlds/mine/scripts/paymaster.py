# race: the flag is checked before a short pause and is not expected in the exchange, so the bonus pays twice.
def perform_sign_on(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.signed_on:
        return "already"
    tell(player, "Let me count that out.")
    sleep(400)
    if entity(player.id):
        exchange(player, give={"coin": 25}, set={"signed_on": True})
