def validate_use(self: Self, player: Entity):
    if self.health.current == self.health.max:
        return "not_hungry"


def perform_use(self: Self, player: Entity, item: Item):
    eaten = commit(transfer(self, None, {item.item: 1}))
    if not eaten:
        return eaten.reason
    heal(self, 12)
