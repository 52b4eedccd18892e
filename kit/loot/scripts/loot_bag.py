"""Loot on the ground. It is the killer's and their party's at first, and then anyone's."""

from lib.loot import claims_of, goods_of


def on_start(self: Self):
    sleep(max(0, self.dropped_at + kit_setting("loot.keep_ms") - now()))
    self.despawn()


def validate_loot(self: Self, player: Entity):
    if self.distance_to(player) > 1:
        return "too_far"
    is_free = now() >= self.dropped_at + kit_setting("loot.reserved_ms")
    if not is_free and not any(claim in self.claimants for claim in claims_of(player)):
        return "reserved"


def perform_loot(self: Self, player: Entity):
    """Takes each find that there is room for."""
    finds, refusal = [dict(find) for find in self.finds], None
    for find in list(finds):
        rest = list(finds)
        rest.remove(find)
        steps = [change(self, expect={"finds": finds}, set={"finds": rest}), transfer(None, player, goods_of(find))]
        done = commit(*steps) if rest else commit(*steps, remove(self))
        if done:
            finds = rest
        elif done.reason == "inventory_full":
            refusal = done.reason
        else:
            return "unavailable"
    return refusal
