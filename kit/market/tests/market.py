def sword_ids(player):
    return [it["id"] for it in player.inventories.bag if it["item"] == "sword"]


def lots(player, item=""):
    assert player.act("market_list", item=item) == "accepted"
    return player.value


def test_racing_buyers_get_one_lot_and_the_offline_seller_is_paid_less_the_fee(world):
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy", 2, 2, "cave")
    assert ann.act("market_sell", item="log", count=4, price=25) == "accepted"
    ann.leave()
    (lot,) = lots(bob, "log")
    assert (lot["count"], lot["price"], lot["seller"]) == (4, 25, "ann")
    with world.together():
        for buyer in [bob, cy, bob]:
            buyer.act("market_buy", id=lot["id"])
    world.crash()
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy")
    world.advance(1000)
    assert sorted((it.count("log"), it.count("coin")) for it in [bob, cy]) == [(10, 100), (14, 75)]
    assert (ann.count("log"), ann.count("coin"), lots(ann)) == (6, 123, [])


def test_a_unique_item_keeps_its_id_and_is_found_by_a_search(world):
    ann, bob = world.join("ann"), world.join("bob")
    world.give(ann, "sword", 2)
    sword = sword_ids(ann)[1]
    assert ann.act("market_sell", item="sword", count=2, price=5) == "one_at_a_time"
    assert ann.act("market_sell", item=sword, count=1, price=5) == "accepted"
    (lot,) = lots(bob, "sword")
    assert lot["unique"] == {"id": sword, "data": {"bonus": 0}}
    for search, found in [("SWO", True), ("log", False)]:
        assert bob.act("market", search=search) == "accepted"
        assert (sword in str(bob.panels["market"]["body"])) == found
    assert bob.act("market_buy", id=lot["id"]) == "accepted"
    assert sword_ids(bob) == [sword]


def test_hostile_arguments_change_nothing(world):
    ann, bob = world.join("ann"), world.join("bob")
    world.give(ann, "relic")
    for item, count, price, word in [
        ("log", -1, 5, "bad_request"),
        ("log", 1, 0, "bad_request"),
        ("log", 1, 10**12 + 1, "bad_request"),
        ("log", 11, 5, "missing_items"),
        ("moon", 1, 5, "missing_items"),
        ("relic", 1, 5, "not_allowed"),
        ("log", 1, 101, "accepted"),
    ]:
        assert ann.act("market_sell", item=item, count=count, price=price) == word
    id = lots(bob)[0]["id"]
    assert (bob.act("market_cancel", id=id), bob.act("market_buy", id=id)) == ("lot_gone", "too_poor")
    assert (ann.act("market_buy", id=id), bob.act("market_buy", id="")) == ("own_lot", "lot_gone")
    assert (ann.act("market_cancel", id=id), ann.act("market_cancel", id=id)) == ("accepted", "lot_gone")
    assert (ann.count("log"), ann.count("relic"), bob.count("coin")) == (10, 1, 100)


def test_lots_are_bounded_and_come_back_when_they_expire(world):
    ann = world.join("ann")
    with world.together():
        for _ in range(4):
            ann.act("market_sell", item="log", count=2, price=5)
    assert (len(lots(ann)), ann.count("log")) == (2, 6)
    world.restart()
    ann = world.join("ann")
    world.advance(61_000)
    assert (lots(ann), ann.count("log")) == ([], 10)


def test_an_erased_seller_leaves_neither_lots_nor_unclaimed_pay(world):
    ann, bob = world.join("ann"), world.join("bob")
    for _ in range(2):
        assert ann.act("market_sell", item="log", count=2, price=50) == "accepted"
    ann.leave()
    assert bob.act("market_buy", id=lots(bob)[0]["id"]) == "accepted"
    world.erase(ann)
    assert (lots(bob), world.all("market_service")[0].items()) == ([], [])
