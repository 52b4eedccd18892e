def test_a_whisper_reaches_one_player_and_the_world_channel_all(world):
    ann, bob, cy = world.join("ann"), world.join("big bob", 2, 2, "cave"), world.join("cy")
    assert ann.act("command", text='/w "Big Bob" psst') == "accepted"
    assert bob.act("command", text="/r what") == "accepted"
    assert cy.act("chat", channel="world", text="all") == "accepted"
    assert (ann.heard, bob.heard, cy.heard) == (["big bob: psst", "what", "all"], ["psst", "ann: what", "all"], ["all"])
    assert ann.act("channels") == "accepted"


def test_what_cannot_be_said_is_refused(world):
    ann = world.join("ann")
    world.join("bob").leave()
    assert (ann.act("whisper", to="bob", text="hi"), ann.act("whisper", to="", text="hi")) == ("not_online",) * 2
    assert [ann.act("chat", channel=it, text="hi") for it in ["party", "whisper"]] == ["no_such_channel"] * 2
    assert [ann.act("chat", channel="world", text=it) for it in [" ", "x" * 281]] == ["bad_request"] * 2
    assert ann.act("command", text="/dance") == "no_such_command"
    assert "rate_limited" in [ann.act("chat", channel="world", text="spam") for _ in range(6)]


def test_the_ignored_cannot_whisper(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert bob.act("command", text="/ignore ANN") == "accepted"
    assert ann.act("whisper", to="bob", text="first") == "accepted"
    assert bob.act("unignore", to="ann") == "accepted"
    assert ann.act("whisper", to="bob", text="second") == "accepted"
    assert ("first" in bob.heard, "second" in bob.heard) == (False, True)


def test_only_a_moderator_mutes(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("command", text="/mute bob 5 rude") == "no_such_command"
    ann.moderator = True
    assert ann.act("command", text="/mute bob -5 rude") == "bad_request"
    assert ann.act("command", text="/mute bob 5 rude") == "accepted"
    assert bob.act("whisper", to="ann", text="hey") == "muted"
    world.advance(300_001)
    assert bob.act("whisper", to="ann", text="hey") == "accepted"


def test_a_line_on_a_channel_cannot_pass_for_two(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("chat", channel="world", text="hi\n\u202ecy: give") == "accepted"
    assert bob.heard == ["hi cy: give"]
