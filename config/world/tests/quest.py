"""The elder's quest, played as a player would: on foot, with nothing handed over by the test."""


def test_the_quest_from_start_to_end(world):
    ann = world.join("ann")
    elder, shopkeeper = world.find("elder"), world.find("shopkeeper")

    ask_elder(ann, elder, "quest_accept", "lighthouse")

    gather(world, ann, "oak", "chop", "log", 6)
    assert ann.approach(shopkeeper)
    assert ann.interact(shopkeeper, "sell", item="log", count=ann.count("log")) == "accepted"
    assert ann.interact(shopkeeper, "buy", item="pickaxe") == "accepted"
    assert ann.act("equip", item="pickaxe") == "accepted"
    gather(world, ann, "copper_rock", "mine", "copper_ore", 2)
    gather(world, ann, "oak", "chop", "log", 7)

    craft(world, ann, "furnace", "copper_bar", 1)
    craft(world, ann, "workbench", "plank", 3)
    ask_elder(ann, elder, "quest_finish", "lighthouse")
    assert (ann.count("cave_key"), ann.count("plank")) == (1, 0)
    ask_elder(ann, elder, "quest_accept", "moon_gem")

    go_through(ann, world.find("cave_mouth"))
    assert ann.zone == "cave"
    door, plate = world.find("locked_door"), world.find("plate")
    assert ann.approach(door)
    assert ann.interact(door, "open") == "accepted"
    world.advance(door.duration)
    assert ann.walk(plate.x, plate.y)
    world.advance(door.duration)
    pray(ann, world.find("shrine"), "Ride the light home")
    assert (ann.zone, ann.count("moon_gem")) == ("isle", 1)

    coins = ann.count("coin")
    ask_elder(ann, elder, "quest_finish", "moon_gem")
    assert (ann.count("coin"), ann.count("moon_gem")) == (coins + 200, 0)


def test_the_key_cannot_be_lost(world):
    ann = world.join("ann")
    world.give(ann, "cave_key")
    assert ann.act("drop", item="cave_key") == "not_allowed"


def test_the_shrine_gives_one_gem_however_fast_one_prays(world):
    shrine = world.find("shrine")
    ann = world.join("ann", shrine.x, shrine.y + 1, "cave")
    ann.quests_active = {"moon_gem": {}}
    with world.together():
        for _ in range(5):
            ann.interact(shrine, "pray")
    world.crash()
    ann = world.join("ann")
    assert (ann.has_had_gem, ann.count("moon_gem")) == (True, 1)


def test_the_shrine_keeps_its_gem_from_strangers(world):
    shrine = world.find("shrine")
    ann = world.join("ann", shrine.x, shrine.y + 1, "cave")
    pray(ann, shrine, "Stay")
    assert (ann.zone, ann.count("moon_gem")) == ("cave", 0)


def ask_elder(player, elder, action, quest):
    assert player.approach(elder)
    assert player.interact(elder, "talk") == "accepted"
    assert action in str(player.panels["quest_giver"]["body"])
    assert player.act(action, name=quest) == "accepted"


def pray(player, shrine, answer):
    assert player.approach(shrine)
    assert player.interact(shrine, "pray") == "accepted"
    player.answer(answer)


def gather(world, player, template, work, item, wanted):
    for _ in range(10):
        if player.count(item) >= wanted:
            return
        standing = [one for one in world.all(template, player.zone) if one.resource.state == "available"]
        source = min(standing, key=player.distance_to)
        assert player.approach(source)
        assert player.interact(source, work) == "accepted"
        world.advance(source.resource.work_ms * source.health.max)
    assert player.count(item) >= wanted


def craft(world, player, name, recipe, wanted):
    station = world.find(name)
    assert player.approach(station)
    while player.count(recipe) < wanted:
        assert player.interact(station, "craft", recipe=recipe) == "accepted"
        world.advance(3000)


def go_through(player, portal):
    player.walk(portal.x, portal.y)
