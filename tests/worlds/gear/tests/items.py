def test_a_worn_items_script_hears_its_holders_hooks(world):
    guard, ann = world.spawn("guard", 6, 5), world.join("ann")
    ann.act("forge", bonus=2)
    assert ann.act("salute") == "unavailable"
    ann.act("equip", item="sword")
    world.restart()
    ann = world.join("ann")
    assert [ann.act("salute"), ann.interact(guard, "attack"), ann.act("unequip", item="sword")] == ["accepted"] * 3
    world.advance(1000)
    ann.interact(guard, "attack")
    heard = [line for line in ann.log if line not in ("join", "leave")]
    assert heard == ["drew a sword", "struck a guard for 8", "sheathed a sword"]
    assert (ann.items("sword")[0].wear, ann.act("salute")) == (1, "unavailable")


def test_an_item_in_use_hears_no_hook_and_finishes_in_another_zone(world):
    guard, ann = world.spawn("guard", 6, 5), world.join("ann")
    ann.act("forge", bonus=2)
    ann.act("forge", bonus=7)
    assert ann.act("use", item=ann.items("sword")[1].id) == "accepted"
    assert [ann.interact(guard, "attack"), ann.act("salute")] == ["accepted", "unavailable"]
    world.place(ann, 1, 1, "cave")
    world.advance(5000)
    assert ann.log == ["join", "admired +7"]


def test_one_tonic_is_drunk_once_and_its_timer_is_saved(world):
    ann = world.join("ann")
    world.give(ann, "tonic")
    with world.together():
        for _ in range(5):
            ann.act("use", item="tonic")
    assert (ann.count("tonic"), list(ann.effects)) == (0, ["vigour"])
    world.restart()
    ann = world.join("ann")
    world.advance(3000)
    assert [line for line in ann.log if line not in ("join", "leave")] == ["burp"]


def test_use_says_why_not(world):
    ann, bob = world.join("ann"), world.join("bob")
    world.give(ann, "log")
    world.give(ann, "tonic", 3)
    words = [ann.act("use", item=item) for item in ("log", "sword", "tonik", 7)]
    assert words == ["unavailable", "missing_items", "bad_request", "bad_request"]
    assert [ann.act("use", item="tonic", effect="haste") for _ in range(2)] == ["accepted", "too_soon"]
    assert bob.interact(ann, "use", item="tonic") == "unavailable"
    ann.act("suffer", amount=1000)
    assert (ann.act("use", item="tonic"), ann.count("tonic")) == ("unavailable", 2)
