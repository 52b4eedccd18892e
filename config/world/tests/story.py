"""Two friends' first evening, on foot and with nothing handed over by the test."""


def test_from_a_party_to_a_farm(world):
    world.join("cy").leave()
    friends = ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("party_invite", to="bob") == "accepted"
    bob.answer()

    warden, stairs = world.find("warden"), world.find("crypt_stairs")
    for player in friends:
        assert player.approach(warden)
        assert player.act("quest_accept", name="crypt") == "accepted"
        player.walk(stairs.x, stairs.y)
    crypt = f"crypt:{ann.party_id}"
    assert (ann.zone, bob.zone) == (crypt, crypt)
    clear(world, friends, crypt)
    for bag in world.all("loot_bag"):
        assert bob.approach(bag)
        assert bob.interact(bag, "loot") == "accepted"
    way_out = world.find("crypt_exit", crypt)
    for player in friends:
        player.walk(way_out.x, way_out.y)
        assert player.approach(warden)
        assert player.act("quest_finish", name="crypt") == "accepted"

    [sword], coins = bob.items("sword"), bob.count("coin")
    assert bob.act("market_sell", item=sword.id, price=40) == "accepted"
    assert ann.act("market_list", item="sword") == "accepted"
    assert ann.act("market_buy", id=ann.value[0]["id"]) == "accepted"
    assert (ann.items("sword")[0].bonus, bob.count("coin")) == (sword.bonus, coins + 38)
    assert bob.act("mail_send", to="cy", text="Your share.", items={"coin": 38}) == "accepted"

    for player in friends:
        assert player.act("plot_visit") == "accepted"
        for piece in ["soil", "wheat"]:
            assert player.act("plot_build", piece=piece, x=14, y=15) == "accepted"

    world.crash()
    cy = world.join("cy")
    assert cy.act("mail_list") == "accepted"
    assert (cy.act("mail_take", id=cy.value[0]["id"]), cy.count("coin")) == ("accepted", 15 + 38)
    world.advance(120_000)
    ann = world.join("ann")
    [wheat] = world.all("wheat", f"farm:{ann.id}")
    assert (ann.interact(wheat, "harvest"), ann.count("wheat")) == ("accepted", 1)


def clear(world, friends, zone):
    for _ in range(100):
        foes = world.all("undead", zone)
        if not foes:
            return
        foe = min(foes, key=friends[0].distance_to)
        for player in friends:
            if world.entity(foe) and player.approach(foe):
                player.interact(foe, "attack")
        world.advance(2000)
    assert world.all("undead", zone) == []
