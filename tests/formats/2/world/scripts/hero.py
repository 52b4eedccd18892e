def perform_forge(self, player, bonus):
    commit(transfer(None, self, [new_item("sword", bonus=bonus)]), paint("collision", 1, bonus, 1))
    affect(self, "blessed")


def perform_post(self, player, to, goods):
    commit(post(self, to or service("scores"), goods, "score", name=self.player.name))


def perform_report(self, player):
    return "walls at " + " ".join([str(y) for y in range(8) if not is_open(1, y)])
