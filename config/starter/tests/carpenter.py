"""Run these with `dormouse test`. Each gets a fresh world, in which time passes only when told to."""


def test_logs_are_sold_for_coins(world: World):
    oak = world.spawn("oak", 8, 8)
    carpenter = world.spawn("carpenter", 10, 8)
    ann = world.join("ann", 9, 8)
    assert ann.interact(carpenter, "sell") == "missing_items"

    assert ann.interact(oak, "chop") == "accepted"
    world.advance(5000)
    assert ann.count("log") == 3

    assert ann.interact(carpenter, "sell") == "accepted"
    world.crash()
    ann = world.join("ann")
    assert ann.count("coin") == 3 * carpenter.price
    assert carpenter.logs_bought == 3
