def perform_use(self: Self, player: Entity, item: Item):
    drunk = commit(transfer(self, None, {item.item: 1}))
    if not drunk:
        return drunk.reason
    play("drink")
    cure(self, "poison")
    affect(self, "haste")
    heal(self, 20)
