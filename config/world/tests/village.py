def beside(world, name, target):
    return world.join(name, target.x, target.y - 1, target.zone)


def test_a_door_swings_open_and_lets_one_through(world):
    door = world.find("yard_door")
    ann = beside(world, "ann", door)
    assert not ann.walk(door.x, door.y + 1)
    assert [ann.interact(door, "open") for _ in range(2)] == ["accepted", "unavailable"]
    assert (door.state, door.solid.on) == ("opening", True)
    world.advance(door.duration)
    assert door.state == "open"
    assert ann.walk(door.x, door.y + 1)


def test_closing_a_door_that_is_opening_ends_closed(world):
    door = world.find("yard_door")
    ann = beside(world, "ann", door)
    ann.interact(door, "open")
    world.advance(door.duration // 2)
    ann.interact(door, "close")
    world.advance(door.duration * 3)
    assert (door.state, door.solid.on) == ("closed", True)


def test_a_restart_finishes_a_swing(world):
    door = world.find("yard_door")
    beside(world, "ann", door).interact(door, "open")
    world.restart()
    assert (door.state, door.solid.on) == ("open", False)


def test_the_shop_sells_only_what_one_can_pay_for(world):
    shopkeeper = world.find("shopkeeper")
    ann = beside(world, "ann", shopkeeper)
    assert [ann.interact(shopkeeper, "buy", item=item) for item in ("sword", "bread")] == ["too_poor", "accepted"]
    assert (ann.count("coin"), ann.count("bread"), ann.count("sword")) == (9, 3, 0)


def test_a_sign_is_read_from_near(world):
    sign = world.find("bridge_sign")
    assert world.join("bob").interact(sign, "read") == "too_far"
    ann = beside(world, "ann", sign)
    assert ann.interact(sign, "read") == "accepted"
    assert ann.asked["args"]["text"] == sign.text


def test_the_clock_goes_round_and_is_seen_from_the_cave(world):
    clock = world.find("clock")
    assert world.join("ann", 19, 31, "cave").sees(clock)
    began = clock.hour
    world.advance(clock.hour_ms * 25)
    assert clock.hour == (began + 1) % 24
