def wearing(world, *items):
    ann = world.join("ann")
    for item in items:
        world.give(ann, item)
        assert ann.act("equip", item=item) == "accepted"
    return ann


def test_a_modifier_never_sticks(world):
    ann = wearing(world, "mail")
    ann.armour += 1
    ann.health.max += 10
    world.restart()
    ann = world.join("ann")
    assert (ann.armour, ann.stat("armour"), ann.health.max, ann.stat("health.max")) == (1, 5, 110, 160)
    ann.act("unequip", item="mail")
    assert (ann.stat("armour"), ann.stat("health.max")) == (1, 110)


def test_a_higher_maximum_heals_nothing_and_a_lower_one_cuts(world):
    ann = wearing(world, "mail")
    assert ann.health.current == 100
    ann.act("mend")
    ann.act("suffer", amount=14)
    world.give(ann, "plate")
    ann.act("equip", item="plate")
    world.place(ann, 1, 1, "cave")
    world.restart()
    ann = world.join("ann")
    assert (ann.health.current, ann.stat("health.max")) == (140, 160)
    ann.act("unequip", item="plate")
    ann.act("equip", item="plate")
    assert ann.health.current == 100


def test_what_is_made_in_its_armour_is_whole(world):
    assert world.spawn("guard", 6, 5).health.current == 150


def test_a_value_is_held_within_its_bounds(world):
    ann = world.join("ann")
    ann.act("cast", name="curse")
    paths = ["health.max", "ability.damage", "ability.range", "armour", "luck", "knight.reach"]
    assert [ann.stat(path) for path in paths] == [1, 0, 256, 20, 0.25, 5]
    ann.act("cure", name="curse")
    assert [ann.stat(path) for path in paths] == [100, 10, 1, 0, 1.0, 3]


def test_an_amount_follows_its_items_data(world):
    ann = world.join("ann")
    ann.act("forge", bonus=2)
    assert ann.stat("ability.damage") == 10
    ann.act("equip", item="sword")
    ann.act("hone")
    assert ann.stat("ability.damage") == 13


def test_a_skills_modifier_adds_to_the_level_earned_and_gives_no_experience(world):
    ann = wearing(world, "helm")
    ann.act("train", xp=650)
    world.advance(1)
    assert ann.log == ["join", "mining 2", "mining 3", "mining 4", [1, 6, 650]]
    ann.act("unequip", item="helm")
    assert (ann.level("mining"), ann.xp("mining")) == (4, 650)


def test_a_blow_passes_the_attacker_and_then_the_victim(world):
    guard, ann = world.spawn("guard", 6, 5), world.join("ann")
    guard.health.regen_ms = 500
    ann.interact(guard, "attack")
    assert (guard.saw, guard.health.current) == ([10, 150], 144)
    guard.armour = 7
    world.advance(1000)
    assert (guard.saw, guard.health.current, ann.xp("combat")) == ([25, 146], 132, 20)


def test_joining_and_leaving_are_heard_and_a_journey_is_not(world):
    ann = world.join("ann")
    world.place(ann, 1, 1, "cave")
    ann.leave()
    assert world.join("ann").log == ["join", "leave", "join"]
