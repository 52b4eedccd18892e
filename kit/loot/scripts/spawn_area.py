"""Keeps `most` of the template `spawns` alive within its rectangle. It counts its own, so nothing can double them."""


def on_start(self: Self):
    fill(self)


def on_child_gone(self: Self, child: Entity):
    count_young(self)
    await_one(self)


def on_respawn_due(self: Self, sender: Entity):
    self.awaited = max(0, self.awaited - 1)
    fill(self)


def await_one(self: Self):
    self.awaited += 1
    self.after(self.respawn_ms, "respawn_due")


def count_young(self: Self):
    self.young = [id for id in self.young if entity(id)]


def fill(self: Self):
    count_young(self)
    for _ in range(self.most - len(self.young) - self.awaited if self.spawns else 0):
        if tile := random_tile(self.area):
            self.young.append(spawn(self.spawns, *tile).id)
        else:
            await_one(self)
