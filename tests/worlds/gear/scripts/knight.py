def perform_forge(self, player, bonus: int):
    commit(transfer(None, self, [new_item("sword", bonus=bonus)]))


def perform_hone(self, player):
    commit(change(self.items("sword")[0], add={"bonus": 1}))


def perform_cast(self, player, name: str, on=None, ms=None):
    affect(on or self, name, ms)
    return [self.move.step_ms, self.stat("move.step_ms"), sorted(self.effects)]


def perform_cure(self, player, name: str, on=None):
    cure(on or self, name)


def perform_mend(self, player):
    heal(self, 1000)


def perform_suffer(self, player, amount: int):
    hurt(self, amount)


def perform_train(self, player, xp: int):
    grant_xp(self, "mining", xp)
    sleep(1)
    self.log.append([self.skills.mining, self.level("mining"), self.xp("mining")])


def adjust_strike(self, amount, target):
    if target.stat("armour") > 10:
        return amount * 2.5


def adjust_damage(self, amount, by):
    return max(1, amount - max(0, self.stat("armour")))


def on_join(self):
    self.log.append("join")


def on_leave(self):
    self.log.append("leave")


def on_level(self, skill, level):
    self.log.append(f"{skill} {level}")


def on_kill(self, victim):
    self.log.append(f"killed a {victim.template}")


def on_pulse(self, by, stacks):
    self.log.append("pulse")
