# race: each of two exclusive gifts expects only its own flag, so asking for both together gives both.
def issue(self, player, item, flag):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.got_helmet or player.got_boots:
        return "already"
    if ask(player, "dialogue", text=f"One piece each. The {item}?", choices=["Yes", "No"]) == "Yes":
        exchange(player, give={item: 1}, expect={flag: False}, set={flag: True})


def perform_helmet(self, player):
    return issue(self, player, "helmet", "got_helmet")


def perform_boots(self, player):
    return issue(self, player, "boots", "got_boots")
