def slay(world, player):
    assert player.interact(world.spawn("rat", 5, 6), "attack") == "accepted"
    world.advance(200)


def progress(player):
    assert player.act("quests") == "accepted"
    return [goal["have"] for goal in player.value[0]["goals"]]


def test_goals_are_met_in_any_order_and_the_reward_is_paid_once(world):
    elder, ann = world.spawn("elder", 6, 5), world.join("ann")
    slay(world, ann)
    assert ann.act("quest_accept", name="rats") == "accepted"
    assert progress(ann) == [0, 10, 0, 0]
    world.place(ann, 4, 4, "cave")
    world.place(ann, 5, 5, "field")
    assert ann.interact(elder, "talk") == "accepted"
    assert "Mind their teeth." in str(ann.panels["quest_giver"]["body"])
    world.restart()
    ann = world.join("ann")
    for _ in range(3):
        slay(world, ann)
    assert progress(ann) == [2, 10, 1, 1]
    assert ann.act("quest_finish", name="rats") == "too_far"
    world.spawn("guard", 4, 5)
    assert ann.act("quest_finish", name="rats") == "not_finished"

    world.give(ann, "log", 20)
    with world.together():
        for _ in range(3):
            ann.act("quest_finish", name="rats")
    assert ann.level("combat") == 2
    world.crash()
    ann = world.join("ann")
    assert (ann.count("coin"), ann.count("log"), ann.count("sword")) == (150, 18, 1)
    assert (ann.act("quest_finish", name="rats"), ann.act("quest_accept", name="rats")) == (
        "no_such_quest",
        "not_offered",
    )


def test_a_daily_returns_with_the_day_and_opens_what_comes_after(world):
    world.set_date("2027-01-02T05:00Z")
    elder, ann = world.spawn("elder", 6, 5), world.join("ann")
    assert ann.act("quest_accept", name="onward") == "not_offered"
    for hours, word in [(0, "accepted"), (0.5, "not_offered"), (1, "accepted"), (23, "not_offered")]:
        world.advance(hours * 3_600_000)
        assert ann.act("quest_accept", name="firewood") == word
        ann.act("quest_finish", name="firewood")
    assert ann.count("stone") == 2
    ann.interact(elder, "talk")
    assert "Onward" in str(ann.panels["quest_giver"]["body"])


def test_a_full_bag_keeps_the_quest_and_abandoning_forgets_it(world):
    world.spawn("elder", 6, 5)
    ann, far = world.join("ann"), world.join("far", 20, 20)
    assert (far.act("quest_accept", name="rats"), far.act("quest_accept", name="no")) == ("too_far", "no_such_quest")
    world.give(ann, "stone", 6)
    assert ann.act("quest_accept", name="firewood") == "accepted"
    assert (ann.act("quest_finish", name="firewood"), ann.count("log")) == ("inventory_full", 10)
    assert ann.act("quest_abandon", name="firewood") == "accepted"
    assert (ann.act("quests"), ann.value) == ("accepted", [])
