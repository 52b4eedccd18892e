"""Every argument of every request is given each of many values that no honest client sends. A fault fails the test."""

TEXTS = ["", " ", "a\0b", "\n\u202e", "é" * 300, " " * 5000 + "hi", "x" * 70_000, "1-1", "@market_service", "{x}"]
NUMBERS = [0, -1, 10**12, 10**12 + 1, 2**63 - 1, -(2**63), 1.5, True]
ODDITIES = [None, [], {}, ["coin"], {"coin": {"coin": 1}}]


def requests(own_sword):
    goods = {"coin": 1}
    to_bob = ["friend_add", "friend_remove", "ignore", "unignore", "party_invite", "party_promote", "party_kick"]
    to_bob += ["guild_invite", "guild_kick", "plot_invite", "plot_dismiss", "plot_visit"]
    return [
        *[(name, {"to": "bob"}) for name in to_bob],
        *[(name, {"id": "1"}) for name in ["mail_take", "market_buy", "market_cancel"]],
        *[(name, {"name": "rats"}) for name in ["quest_accept", "quest_finish", "quest_abandon", "guild_create"]],
        ("whisper", {"to": "bob", "text": "hi"}),
        ("chat", {"channel": "world", "text": "hi"}),
        ("command", {"text": "/w bob hi"}),
        ("mail_send", {"to": "bob", "text": "hi", "items": goods}),
        ("market", {"search": "log"}),
        ("market_list", {"item": "log"}),
        ("market_sell", {"item": "log", "count": 1, "price": 5}),
        ("market_sell", {"item": own_sword, "count": 2, "price": 5}),
        ("guild_rank", {"to": "bob", "rank": "Officer"}),
        ("guild_deposit", {"items": goods}),
        ("guild_withdraw", {"item": "coin", "count": 1}),
        ("leaderboard_list", {"board": "rats"}),
        ("plot_build", {"piece": "fence", "x": 0, "y": 0}),
        ("plot_remove", {"x": 0, "y": 0}),
    ]


def values(sound, swords):
    if isinstance(sound, dict):
        keys = ["coin", "relic", "moon", "a\0", *swords]
        return [{key: count} for key in keys for count in [2, *NUMBERS, "1", None]] + [{"sword": 1, swords[0]: 1}, "x"]
    return (TEXTS + swords + [1] if isinstance(sound, str) else NUMBERS + ["1"]) + ODDITIES


def test_no_argument_makes_a_script_fail_or_moves_what_is_not_the_players(world):
    ann, bob = world.join("ann"), world.join("bob")
    for player in [ann, bob]:
        world.give(player, "sword")
        world.give(player, "relic")
    swords = [player.items("sword")[0].id for player in [ann, bob]]
    assert (ann.act("guild_create", name="Owls"), ann.act("plot_visit")) == ("accepted", "accepted")
    for action, sound in requests(swords[0]):
        for name in sound:
            for value in values(sound[name], swords):
                ann.act(action, **{**sound, name: value})
                world.advance(1000)

    world.place(ann, 5, 5, "field")
    grocer = world.find("grocer")
    for request in ["buy", "sell"]:
        for name, sound in [("item", "log"), ("count", 1)]:
            for value in values(sound, swords[1:]):
                assert ann.interact(grocer, request, **{"item": "log", "count": 1, name: value}) != "accepted"
    assert (ann.count("relic"), bob.count("coin"), [it.id for it in bob.items("sword")]) == (1, 100, swords[1:])


def test_no_letters_can_make_an_inbox_too_large_to_list(world):
    ann, bob = world.join("ann"), world.join("bob")
    for _ in range(25):
        assert ann.act("mail_send", to="bob", text="\x01" * 500) == "accepted"
    assert (bob.act("mail"), bob.act("mail_list")) == ("accepted", "accepted")
    assert bob.act("mail_take", id=bob.value[0]["id"]) == "accepted"


def test_a_channel_reaches_only_its_members(world):
    ann, bob, cy = world.join("ann"), world.join("bob", 2, 2, "cave"), world.join("cy")
    ann.act("guild_create", name="Owls")
    for channel, other in [("party", bob), ("guild", cy)]:
        ann.act(f"{channel}_invite", to=other.player.name)
        other.answer()
        assert ann.act("chat", channel=channel, text=channel) == "accepted"
    assert [[it for it in one.heard if it in ["party", "guild"]] for one in [bob, cy]] == [["party"], ["guild"]]
    assert cy.act("chat", channel="party", text="hi") == "no_such_channel"


def test_an_erased_character_is_in_no_panel_and_no_service_keeps_their_goods(world):
    ann, bob = world.join("ann"), world.join("bob")
    ann.act("guild_create", name="Owls")
    for action in ["party_invite", "guild_invite", "friend_add", "plot_invite"]:
        assert ann.act(action, to="bob") == "accepted"
        if bob.asked:
            bob.answer()
    ann.act("market_sell", item="log", count=2, price=5)
    ann.act("mail_send", to="bob", text="Farewell")
    bob.act("mail_send", to="ann", items={"coin": 30})
    ann.interact(world.spawn("rat", 5, 6), "attack")
    world.advance(200)
    panels = ["party", "guild", "friends", "market", "mail", "plot", "leaderboard"]

    def naming():
        return [name for name in panels if bob.act(name) != "accepted" or "ann" in str(bob.panels[name]["body"])]

    assert naming() == panels
    world.erase(ann)
    world.crash()
    bob = world.join("bob")
    assert (naming(), bob.count("coin"), bob.party_id) == ([], 100, "")
    assert [world.all(f"{name}_service")[0].items() for name in ["guild", "mail", "market"]] == [[], [], []]
