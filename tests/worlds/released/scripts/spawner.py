"""Keeps a brood alive. The young are not saved, so each start hatches them afresh."""


def on_start(self: Self):
    for _ in range(self.brood):
        on_hatch(self, self)


def on_child_gone(self: Self, child: Entity):
    if child.id in self.young:
        self.young.remove(child.id)
        self.after(self.hatch_ms, "hatch")


def on_hatch(self: Self, sender: Entity):
    if len(self.young) < self.brood:
        self.young.append(spawn(self.hatches, self.x, self.y, save=False).id)
