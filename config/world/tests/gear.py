"""Gear and effects, from a skeleton's sword to a friend's hand."""


def test_a_sword_is_looted_worn_and_traded(world):
    ann, bob = world.join("ann"), world.join("bob")
    world.give(ann, "coin", 100)
    buy(world, ann, "leather_armour")
    buy(world, ann, "potion")
    assert ann.act("equip", item="leather_armour") == "accepted"
    assert (ann.health.current, ann.stat("health.max"), ann.stat("armour"), ann.armour) == (30, 40, 1, 0)

    sword = loot_a_sword(world, ann)
    assert 1 <= sword.bonus <= 4
    assert ann.act("equip", item=sword.id) == "accepted"
    assert (ann.ability.damage, ann.stat("ability.damage")) == (2, 2 + sword.bonus)

    dummy = world.spawn("skeleton", ann.x, ann.y, set={"enemy.paused": True})
    assert [ann.interact(dummy, "attack"), ann.act("stop")] == ["accepted"] * 2
    assert (ann.items("sword")[0].wear, ann.stat("ability.cooldown_ms")) == (1, 801)

    be_poisoned(world, ann)
    world.place(ann, bob.x + 1, bob.y, "isle")
    assert ann.act("use", item="potion") == "accepted"
    assert (list(ann.effects), ann.count("potion"), ann.stat("move.step_ms")) == (["haste"], 0, 154)

    assert ann.act("unequip", item=sword.id) == "accepted"
    assert ann.interact(bob, "trade", give={sword.id: 1}, want={"coin": 15}) == "pending"
    bob.answer()
    world.crash()
    ann, bob = world.join("ann"), world.join("bob")
    assert [(one.id, one.bonus, one.wear) for one in bob.items("sword")] == [(sword.id, sword.bonus, 1)]
    assert (ann.items("sword"), ann.stat("ability.damage"), bob.count("coin")) == ([], 2, 0)


def test_armour_softens_a_blow(world):
    for name, lost in (("ann", 3), ("bob", 2)):
        player = world.join(name, 19, 31, "cave")
        if name == "bob":
            world.give(player, "leather_armour")
            player.act("equip", item="leather_armour")
        skeleton = world.spawn("skeleton", player.x, player.y, "cave")
        assert player.health.current == 30 - lost
        skeleton.enemy.paused = True
        player.leave()


def test_poison_hurts_until_it_wears_off(world):
    ann = world.join("ann")
    ann.health.regen_ms = None
    be_poisoned(world, ann)
    world.place(ann, 26, 38)
    before = ann.health.current
    world.advance(10_000)
    assert (ann.health.current, ann.effects) == (before - 3, {})


def buy(world, player, what):
    shopkeeper = world.find("shopkeeper")
    assert player.approach(shopkeeper)
    assert player.interact(shopkeeper, "buy", item=what) == "accepted"


def loot_a_sword(world, player):
    """Fights one skeleton after another, with a rest at the start between them."""
    for _ in range(20):
        world.place(player, 19, 31, "cave")
        skeleton = world.spawn("skeleton", player.x, player.y, "cave", set={"health.respawn_ms": None})
        assert player.interact(skeleton, "attack") == "accepted"
        world.advance(8000)
        for bag in player.nearby(1, "loot_bag"):
            assert player.interact(bag, "loot") == "accepted"
        world.place(player, 26, 38, "isle")
        world.advance(120_000)
        if player.items("sword"):
            break
    [sword] = player.items("sword")
    return sword


def be_poisoned(world, player):
    slime = world.all("slime")[0]
    for _ in range(300):
        world.place(player, slime.x, slime.y, "isle")
        world.advance(100)
        if "poison" in player.effects:
            break
    assert player.effects["poison"]["stacks"] == 1
