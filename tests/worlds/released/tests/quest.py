"""The elder's quest, played as a player would: on foot, with nothing handed over by the test."""


def test_the_quest_from_start_to_end(world):
    ann = world.join("ann")
    elder, shopkeeper = world.find("elder"), world.find("shopkeeper")

    talk(ann, elder, "I will", "Goodbye")
    assert ann.quest == "gathering"

    gather(world, ann, "oak", "chop", "log", 6)
    talk(ann, shopkeeper, f"Sell {ann.count('log')} log")
    talk(ann, shopkeeper, "Buy pickaxe")
    assert ann.act("equip", item="pickaxe") == "accepted"
    gather(world, ann, "copper_rock", "mine", "copper_ore", 2)
    gather(world, ann, "oak", "chop", "log", 7)

    craft(world, ann, "furnace", "copper_bar", 1)
    craft(world, ann, "workbench", "plank", 3)
    talk(ann, elder, "Goodbye")
    assert (ann.quest, ann.count("cave_key"), ann.count("plank")) == ("searching", 1, 0)

    go_through(ann, world.find("cave_mouth"))
    assert ann.zone == "cave"
    door, plate = world.find("locked_door"), world.find("plate")
    assert ann.approach(door)
    assert ann.interact(door, "open") == "accepted"
    world.advance(door.duration)
    assert ann.walk(plate.x, plate.y)
    world.advance(door.duration)
    talk(ann, world.find("shrine"), "Ride the light home", by="pray")
    assert (ann.zone, ann.count("moon_gem")) == ("isle", 1)

    coins = ann.count("coin")
    talk(ann, elder, "Goodbye")
    talk(ann, elder, "Goodbye")
    assert (ann.quest, ann.count("coin"), ann.count("moon_gem")) == ("done", coins + 200, 0)


def test_the_elder_pays_once_even_across_a_restart(world):
    ann = world.join("ann")
    ann.quest = "searching"
    world.give(ann, "moon_gem", 2)
    coins = ann.count("coin")
    talk(ann, world.find("elder"), "Goodbye")
    world.restart()
    ann = world.join("ann")
    talk(ann, world.find("elder"), "Goodbye")
    assert (ann.count("coin"), ann.count("moon_gem")) == (coins + 200, 1)


def test_the_quest_can_be_turned_down(world):
    ann = world.join("ann")
    talk(ann, world.find("elder"), "Not now")
    assert (ann.quest, ann.asked) == ("new", None)


def test_a_lost_key_is_replaced(world):
    ann = world.join("ann")
    ann.quest = "searching"
    for _ in range(2):
        talk(ann, world.find("elder"), "Goodbye")
    assert ann.count("cave_key") == 1


def test_the_shrine_keeps_its_gem_from_strangers(world):
    shrine = world.find("shrine")
    ann = world.join("ann", shrine.x, shrine.y + 1, "cave")
    talk(ann, shrine, "Stay", by="pray")
    assert (ann.zone, ann.count("moon_gem")) == ("cave", 0)


def talk(player, speaker, *answers, by="talk"):
    assert player.approach(speaker)
    assert player.interact(speaker, by) == "accepted"
    for answer in answers:
        [choice] = [choice for choice in player.asked["args"]["choices"] if choice.startswith(answer)]
        player.answer(choice)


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
