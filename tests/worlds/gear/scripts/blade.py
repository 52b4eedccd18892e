def on_equip(self, item):
    self.log.append(f"drew a {item.item}")


def on_unequip(self, item):
    self.log.append(f"sheathed a {item.item}")


def on_strike(self, target, amount):
    self.log.append(f"struck a {target.template} for {amount}")
    worn = [sword for sword in self.items("sword") if sword.equipped]
    commit(change(worn[0], add={"wear": 1}))


def perform_use(self, player, item):
    sleep(5000)
    self.log.append(f"admired +{item.bonus}")


def perform_salute(self, player):
    self.say("Hail.")
