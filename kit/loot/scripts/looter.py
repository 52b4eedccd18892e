"""On a player: leaves a bag of loot where each victim fell."""

from lib.loot import claims_of, roll


def on_kill(self: Self, victim: Entity):
    drops = kit_setting("loot.drops")
    kinds = [victim.template] if victim.template in drops else [kind for kind in drops if is_a(victim, kind)]
    finds = [find for kind in kinds for find in roll(drops[kind])]
    if finds:
        spawn("loot_bag", victim.x, victim.y, set={"finds": finds, "claimants": claims_of(self), "dropped_at": now()})
