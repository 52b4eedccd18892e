# sound: the flag is checked before a dialogue that waits, but the exchange expects it again.
def perform_talk(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.sold_sample:
        return "already"
    if ask(player, "dialogue", text="Fifty coins for one lump of ore?", choices=["Yes", "No"]) == "Yes":
        exchange(player, take={"ore": 1}, give={"coin": 50}, expect={"sold_sample": False}, set={"sold_sample": True})
