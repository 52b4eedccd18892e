"""May leave its sword where it falls."""


def on_die(self: Self, by: Entity | None):
    if random_int(1, self.armed.one_in) == 1:
        sword = new_item("sword", bonus=random_int(1, self.armed.best_bonus))
        commit(create("ground_item", self.x, self.y, goods=[sword]))
