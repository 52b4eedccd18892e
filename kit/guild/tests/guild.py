def guild_of(world, *names):
    players = [world.join(name) for name in names]
    assert players[0].act("guild_create", name="Night  Owls") == "accepted"
    for player in players[1:]:
        assert players[0].act("guild_invite", to=player.player.name) == "accepted"
        player.answer()
    return players


def described(player):
    assert player.act("guild") == "accepted"
    return player.value


def test_ranks_give_rights_over_juniors_only(world):
    ann, bob, cy = guild_of(world, "ann", "bob", "cy")
    dee = world.join("dee")
    assert [dee.act("guild_create", name=it) for it in ["night owls", "<b>"]] == ["name_taken", "bad_name"]
    assert (ann.act("guild_invite", to="dee"), bob.act("guild_kick", to="cy")) == ("guild_full", "no_right")
    assert ann.act("guild_rank", to="bob", rank="Officer") == "accepted"
    assert (bob.act("guild_kick", to="ann"), bob.act("guild_rank", to="cy", rank="Officer")) == ("no_right",) * 2
    assert (bob.act("guild_kick", to="cy"), cy.guild_id) == ("accepted", "")
    assert ann.act("guild_leave") == "accepted"
    world.crash()
    bob = world.join("bob")
    assert (described(bob)["members"], bob.guild_name) == ([{"name": "bob", "rank": 0}], "Night Owls")


def test_the_bank_pays_out_once_by_right_and_keeps_a_log(world):
    ann, bob = guild_of(world, "ann", "bob")
    for item in ["relic", "sword"]:
        world.give(bob, item)
    assert [bob.act("guild_deposit", items=it) for it in [{"relic": 1}, {"coin": -1}]] == [
        "not_allowed",
        "missing_items",
    ]
    assert bob.act("guild_deposit", items={"coin": 30, "sword": 1}) == "accepted"
    bob.act("guild_deposit", items={"log": 1})
    assert (bob.count("log"), bob.act("guild_withdraw", item="coin", count=1)) == (10, "no_right")
    with world.together():
        for count in [20, 20, -5]:
            ann.act("guild_withdraw", item="coin", count=count)
    world.crash()
    ann, bob = world.join("ann"), world.join("bob")
    world.advance(1000)
    assert (ann.count("coin"), bob.count("coin")) == (120, 70)
    assert described(bob)["log"][0] == "ann took out 20 coin."
    assert (ann.act("guild_leave"), bob.act("guild_leave")) == ("accepted", "bank_not_empty")
    for item, count in [("coin", 10), ("sword", 1)]:
        assert bob.act("guild_withdraw", item=item, count=count) == "accepted"
    assert (bob.act("guild_leave"), bob.count("coin"), bob.count("sword")) == ("accepted", 80, 1)
    assert bob.act("guild_create", name="Night Owls") == "accepted"


def test_no_more_is_taken_out_at_once_than_a_bag_holds(world):
    (ann,) = guild_of(world, "ann")
    for _ in range(2):
        world.give(ann, "stone", 5)
        assert ann.act("guild_deposit", items={"stone": 5}) == "accepted"
    assert [ann.act("guild_withdraw", item="stone", count=count) for count in [9, 6]] == ["inventory_full", "accepted"]
    assert ann.count("stone") == 6
