# crash: the saved stock drops before the hammering and the drill is sold after it, so a crash loses a blank.
def perform_forge(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if self.blanks < 1:
        return "sold_out"
    if player.count("coin") < 18:
        return "missing_items"
    self.blanks -= 1
    sleep(3000)
    if not (entity(player.id) and exchange(player, take={"coin": 18}, give={"drill": 1})):
        self.blanks += 1
