def test_the_locked_door_needs_its_key_and_shuts_again(world):
    door = world.find("locked_door")
    ann = world.join("ann", door.x, door.y + 1, "cave")
    assert ann.interact(door, "open") == "locked"
    world.give(ann, "cave_key")
    assert ann.interact(door, "open") == "accepted"
    world.advance(door.duration)
    assert door.state == "open"
    world.restart()
    world.advance(door.open_ms + door.duration * 2)
    assert (door.state, door.solid.on) == ("closed", True)


def test_the_gate_stays_open_while_anyone_is_on_the_plate(world):
    gate, plate = world.find("gate"), world.find("plate")
    ann, bob = [world.join(name, plate.x, plate.y, "cave") for name in ("ann", "bob")]
    assert ann.walk(gate.x, gate.y + 1)
    world.advance(60_000)
    assert (plate.pressed, gate.state) == (True, "open")
    bob.leave()
    world.advance(gate.open_ms + gate.duration * 2)
    assert (plate.pressed, gate.state) == (False, "closed")
    assert ann.interact(gate, "open") == "too_heavy"


def test_nobody_is_shut_in_behind_the_gate(world):
    gate = world.find("gate")
    ann = world.join("ann", gate.x, gate.y - 1, "cave")
    assert ann.interact(gate, "open") == "accepted"
    world.advance(gate.duration)
    assert ann.walk(gate.x, gate.y + 1)


def test_the_nest_replaces_a_slain_hatchling(world):
    nest = world.find("slime_nest")
    victim = world.all("hatchling")[0]
    ann = world.join("ann", victim.x, victim.y)
    world.give(ann, "sword")
    ann.act("equip", item="sword")
    assert ann.interact(victim, "attack") == "accepted"
    world.advance(1000)
    assert world.entity(victim) is None
    ann.leave()
    assert len(world.all("hatchling")) == nest.most - 1
    world.advance(nest.respawn_ms)
    assert len(world.all("hatchling")) == nest.most
    world.restart()
    assert len(world.all("hatchling")) == nest.most


def test_bread_heals_only_when_hurt(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("use", item="bread") == "not_hungry"
    skeleton = world.all("skeleton")[0]
    world.place(ann, skeleton.x, skeleton.y, "cave")
    world.advance(4000)
    world.place(ann, bob.x, bob.y, "isle")
    wounded = ann.health.current
    assert ann.act("use", item="bread") == "accepted"
    assert (ann.count("bread"), ann.health.current) == (1, min(wounded + 12, ann.health.max))
