def slay(world, player, template):
    assert player.interact(world.spawn(template, 6, 5), "attack") == "accepted"
    world.advance(200)
    return world.all("loot_bag")


def test_weights_and_counts_hold_over_many_kills(world):
    ann, gains = world.join("ann"), []
    for _ in range(100):
        before = ann.count("coin")
        for bag in slay(world, ann, "rat"):
            assert ann.interact(bag, "loot") == "accepted"
        gains.append(ann.count("coin") - before)
    assert sorted(set(gains)) == [0, 2, 3, 4]
    assert 8 <= gains.count(0) <= 45


def test_loot_is_the_killers_at_first_and_is_taken_once(world):
    ann, bob = world.join("ann"), world.join("bob")
    (bag,) = slay(world, ann, "king_rat")
    assert bob.interact(bag, "loot") == "reserved"
    world.advance(5000)
    with world.together():
        for player in [ann, bob, ann, bob]:
            player.interact(bag, "loot")
    world.crash()
    ann, bob = world.join("ann"), world.join("bob")
    swords = [it["data"] for it in ann.inventories.bag + bob.inventories.bag if it["item"] == "sword"]
    assert (ann.count("coin") + bob.count("coin"), len(swords), world.all("loot_bag")) == (250, 2, [])
    assert all(3 <= sword["bonus"] <= 9 for sword in swords)


def test_what_does_not_fit_stays_until_the_bag_rots(world):
    ann = world.join("ann")
    world.give(ann, "stone", 5)
    (bag,) = slay(world, ann, "king_rat")
    assert ann.interact(bag, "loot") == "inventory_full"
    assert (ann.count("coin"), ann.count("sword"), len(bag.finds)) == (150, 1, 1)
    world.restart()
    assert len(world.all("loot_bag")) == 1
    world.advance(20_000)
    assert world.all("loot_bag") == []


def test_a_spawner_replaces_its_dead_and_never_doubles(world):
    world.spawn("rat_nest", 6, 5)
    assert world.join("ann").interact(world.all("rat")[0], "attack") == "accepted"
    world.advance(200)
    world.restart()
    assert len(world.all("rat")) == 2
    world.advance(1000)
    world.restart()
    world.advance(5000)
    assert len(world.all("rat")) == 3
