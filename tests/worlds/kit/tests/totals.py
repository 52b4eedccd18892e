NAMES = ["ann", "bob", "cy"]
ITEMS = ["coin", "log", "sword", "relic"]
SITES = [(1, 1), (3, 3)]


def pick(choices):
    return choices[random_int(0, len(choices) - 1)]


def deed(player):
    """A request that may be sound or hostile. Lots and letters are numbered from 1, so a guess is often someone's."""
    item, count, id, to = pick(ITEMS), pick([1, 1, 1, 2, 7, 0, -3]), str(random_int(1, 4)), pick(NAMES)
    x, y = pick(SITES)
    action, args = pick(
        [
            ("market_sell", {"item": item, "count": count, "price": random_int(1, 40)}),
            ("market_buy", {"id": id}),
            ("market_buy", {"id": id}),
            ("market_cancel", {"id": id}),
            ("mail_send", {"to": to, "text": "", "items": {item: count}}),
            ("mail_take", {"id": id}),
            ("guild_deposit", {"items": {item: count}}),
            ("guild_withdraw", {"item": item, "count": count}),
            ("plot_visit", {}),
            ("plot_visit", {"to": to}),
            (pick(["plot_invite", "plot_dismiss", "party_invite", "friend_add"]), {"to": to}),
            ("plot_build", {"piece": pick(["fence", "crate"]), "x": x, "y": y}),
            ("plot_build", {"piece": pick(["fence", "crate"]), "x": x, "y": y}),
            ("plot_remove", {"x": x, "y": y}),
        ]
    )
    for _ in range(random_int(1, 2)):
        player.act(action, **args)


def holdings(players):
    swords = [stack["id"] for player in players for stack in player.inventories.bag if "id" in stack]
    return [sum(player.count(item) for player in players) for item in ITEMS], sorted(swords)


def test_races_and_crashes_keep_every_total(world):
    players = [world.join(name, 2, 2, pick(["field", "cave"])) for name in NAMES]
    players[0].act("plot_visit")
    players[0].act("guild_create", name="Owls")
    for player in players:
        world.give(player, "sword", 2)
        world.give(player, "relic")
        if players[0].act("guild_invite", to=player.player.name) == "accepted":
            player.answer()
            players[0].act("guild_rank", to=player.player.name, rank="Officer")
    world.save()
    before, busiest = holdings(players), 0
    assert players[0].act("plot_build", piece="crate", x=1, y=1) == "accepted"
    for _ in range(40):
        crashes = random_int(1, 4) == 1
        with world.together():
            for _ in range(3):
                deed(pick(players))
            if crashes:
                world.crash()
        if crashes:
            players = [world.join(name) for name in NAMES]
        world.advance(random_int(0, 1500))
        busiest = max(busiest, before[0][0] + before[0][1] - sum(holdings(players)[0][:2]))
    assert busiest > 7

    # All that the services and the plots hold comes home.
    assert players[0].act("guild") == "accepted"
    for stack in players[0].value["bank"]:
        assert players[0].act("guild_withdraw", item=stack.get("id", stack["item"]), count=stack["count"]) == "accepted"
    for player in players:
        assert player.act("plot_visit") == "accepted"
        for x, y in SITES * 2:
            player.act("plot_remove", x=x, y=y)
        assert (world.all("crate", player.zone), [player.walk(*site) for site in SITES]) == ([], [True, True])
    world.advance(120_000)
    assert holdings(players) == before
    assert [player.count("relic") for player in players] == [1, 1, 1]
    assert [world.all(f"{name}_service")[0].items() for name in ["guild", "mail", "market"]] == [[], [], []]
