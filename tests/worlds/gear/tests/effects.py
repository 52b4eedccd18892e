def test_an_effect_counts_at_once_and_ends_by_itself(world):
    ann = world.join("ann")
    ann.act("cast", name="haste")
    assert ann.value == [100, 50, ["haste"]]
    ann.act("walk", x=8, y=5)
    world.advance(100)
    assert ann.x == 8
    ann.act("cast", name="haste")
    assert ann.effects == {"haste": {"until": now() + 1000, "stacks": 1}}
    world.advance(999)
    assert ann.stat("move.step_ms") == 50
    world.advance(1)
    assert (ann.stat("move.step_ms"), ann.effects) == (100, {})


def test_it_stacks_and_pulses_to_its_very_end(world):
    ann = world.join("ann")
    ann.act("cast", name="poison")
    world.advance(60_000)
    assert (ann.health.current, ann.heard, ann.log) == (50, ["Ugh.", "Phew."], ["join"])
    for _ in range(5):
        ann.act("cast", name="poison", ms=1500)
    assert ann.stat("armour") == -3
    world.advance(60_000)
    assert ann.health.current == 20


def test_one_with_no_script_pulses_in_its_holders(world):
    ann = world.join("ann")
    ann.act("cast", name="regrowth")
    world.advance(5000)
    assert ann.log == ["join", "pulse", "pulse"]


def test_it_travels_and_is_saved_and_missed_pulses_are_skipped(world):
    ann = world.join("ann")
    ann.act("cast", name="poison")
    world.advance(1500)
    world.place(ann, 1, 1, "cave")
    world.advance(1000)
    world.restart()
    world.advance(2000)
    ann = world.join("ann")
    assert (ann.health.current, list(ann.effects)) == (80, ["poison"])
    world.advance(500)
    assert (ann.health.current, ann.effects) == (70, {})


def test_one_that_ran_out_in_an_absence_is_gone(world):
    ann = world.join("ann")
    ann.act("cast", name="vigour")
    ann.act("cast", name="poison")
    ann.act("mend")
    ann.leave()
    world.advance(60_000)
    ann = world.join("ann")
    assert (ann.health.current, ann.effects, ann.heard) == (100, {}, [])


def test_death_ends_it_and_the_dead_take_none(world):
    ann = world.join("ann")
    ann.act("cast", name="vigour")
    ann.act("cast", name="poison")
    ann.act("suffer", amount=1000)
    ann.act("cast", name="haste")
    assert (ann.effects, ann.heard) == ({}, ["Ugh.", "It was poison.", "Phew."])
    world.advance(1000)
    assert ann.health.current == 100


def test_another_is_affected_and_cured_and_its_death_is_the_poisoners_kill(world):
    guard, ann = world.spawn("guard", 6, 5), world.join("ann")
    ann.act("cast", name="poison", on=guard.id)
    ann.act("cure", name="poison", on=guard.id)
    assert guard.effects == {}
    ann.act("cast", name="poison", on=guard.id, ms=60_000)
    world.advance(60_000)
    assert (world.entity(guard), ann.log) == (None, ["join", "killed a guard"])


def test_an_unknown_effect_is_the_scripts_mistake(world):
    assert world.join("ann").act("cast", name="hast") == "script_error"
