# crash: the fee and the saved licence are two exchanges, so a crash between them keeps only the fee.
def perform_talk(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.licensed:
        return "already"
    if ask(player, "dialogue", text="A blasting licence is 20 coins.", choices=["Pay", "Leave"]) != "Pay":
        return
    if exchange(player, take={"coin": 20}, expect={"licensed": False}):
        exchange(player, set={"licensed": True})
