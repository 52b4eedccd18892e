def sword_ids(player):
    return [it["id"] for it in player.inventories.bag if it["item"] == "sword"]


def test_goods_are_bought_and_sold_by_the_count(world):
    grocer, ann = world.spawn("grocer", 6, 5), world.join("ann")
    assert ann.interact(grocer, "shop") == "accepted"
    assert ann.panels["shop"]["title"] == "Grocer"
    assert ann.interact(grocer, "buy", item="log", count=5) == "accepted"
    assert ann.interact(grocer, "sell", item="log", count=12) == "accepted"
    assert (ann.count("coin"), ann.count("log")) == (109, 3)
    assert ann.panels["shop"]["body"][:2] == [
        "You sold 12 log for 24 coin.",
        {"text": "You have 109 coin.", "style": "dim"},
    ]


def test_a_bad_deal_changes_nothing(world):
    grocer, ann, far = world.spawn("grocer", 6, 5), world.join("ann"), world.join("far", 20, 20)
    for request, item, count, word in [
        ("buy", "log", -1, "bad_request"),
        ("buy", "log", 0, "bad_request"),
        ("buy", "log", 10**12, "bad_request"),
        ("buy", "log", 34, "too_poor"),
        ("buy", "stone", 7, "inventory_full"),
        ("buy", "coin", 1, "not_traded_here"),
        ("sell", "log", -5, "bad_request"),
        ("sell", "log", 11, "missing_items"),
        ("sell", "1-999", 1, "not_traded_here"),
    ]:
        assert ann.interact(grocer, request, item=item, count=count) == word
    assert far.interact(grocer, "buy", item="log") == "too_far"
    assert (ann.count("coin"), ann.count("log")) == (100, 10)


def test_stock_runs_out_in_a_race_stays_out_through_a_crash_and_returns(world):
    grocer, names = world.spawn("grocer", 6, 5), ["ann", "bob", "cy"]
    buyers = [world.join(name) for name in names]
    with world.together():
        for buyer in buyers:
            buyer.interact(grocer, "buy", item="sword")
    world.crash()
    buyers = [world.join(name) for name in names]
    assert sorted((it.count("sword"), it.count("coin")) for it in buyers) == [(0, 100), (1, 80), (1, 80)]
    assert buyers[0].interact(grocer, "buy", item="sword") == "sold_out"
    world.advance(10_000)
    assert buyers[0].interact(grocer, "buy", item="sword", count=2) == "sold_out"
    assert buyers[0].interact(grocer, "buy", item="sword") == "accepted"


def test_a_unique_item_is_sold_by_its_id_and_only_by_its_owner(world):
    grocer, ann, bob = world.spawn("grocer", 6, 5), world.join("ann"), world.join("bob")
    assert ann.interact(grocer, "buy", item="sword", count=2) == "accepted"
    kept, sold = sword_ids(ann)
    assert bob.interact(grocer, "sell", item=sold) == "not_traded_here"
    assert ann.interact(grocer, "sell", item=sold, count=2) == "missing_items"
    assert ann.interact(grocer, "sell", item=sold) == "accepted"
    assert (sword_ids(ann), ann.count("coin")) == ([kept], 67)
