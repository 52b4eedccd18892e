"""fault: the sitter may have left by the time it is done."""


def perform_sit(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    sleep(3000)
    sitter = entity(player.id)
    self.say(f"A fine likeness of {sitter.player.name}.")
