# loop: quitting the job does not take back its advance, so it can be taken and quit for ever.
def perform_talk(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if not player.shoring:
        if ask(player, "dialogue", text="Shore up the drift? Five up front.", choices=["No", "Deal"]) == "Deal":
            exchange(player, give={"coin": 5}, expect={"shoring": False}, set={"shoring": True})
    elif ask(player, "dialogue", text="How goes it?", choices=["Getting there", "I quit"]) == "I quit":
        exchange(player, expect={"shoring": True}, set={"shoring": False})
