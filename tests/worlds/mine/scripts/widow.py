# race: the errand's stage is checked before the dialogue and not in the exchange, so two open talks both reward.
def perform_talk(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    if player.errand == "new":
        if ask(player, "dialogue", text="Could you bring me two coal?", choices=["Yes", "No"]) == "Yes":
            exchange(player, expect={"errand": "new"}, set={"errand": "asked"})
    elif player.errand == "asked":
        if ask(player, "dialogue", text="Is that my coal?", choices=["Here", "Not yet"]) == "Here":
            exchange(player, take={"coal": 2}, give={"locket": 1, "coin": 30}, set={"errand": "done"})
    else:
        tell(player, "The stove is warm now.")
