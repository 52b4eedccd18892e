def at_home(world, name):
    player = world.join(name)
    assert (player.act("plot_visit"), player.zone) == ("accepted", f"farm:{player.id}")
    assert "plot_remove" in str(player.panels["plot"]["body"])
    return player


def build(player, piece, x, y):
    return player.act("plot_build", piece=piece, x=x, y=y)


def test_what_is_built_is_paid_for_once_and_outlasts_a_crash_and_the_plots_closing(world):
    ann, bob = at_home(world, "ann"), at_home(world, "bob")
    with world.together():
        for piece, x in [("fence", 3), ("soil", 4), ("turnip", 4)] * 2:
            build(ann, piece, x, 2)
    assert bob.walk(3, 2)
    world.crash()
    world.advance(6000)
    assert world.all("turnip") == []
    ann = world.join("ann")
    assert (ann.count("coin"), ann.count("log"), len(world.all("turnip", ann.zone))) == (94, 8, 1)
    assert not ann.walk(3, 2)
    assert (ann.act("plot_leave"), ann.zone, ann.x, ann.act("plot_leave")) == ("accepted", "field", 9, "not_on_a_plot")


def test_taking_down_pays_once_and_loses_nothing(world):
    ann = at_home(world, "ann")
    assert [build(ann, *it) for it in [("fence", 2, 3), ("crate", 3, 2)]] == ["accepted"] * 2
    (crate,) = world.all("crate")
    assert ann.interact(crate, "give", item="coin", count=3) == "accepted"
    assert ann.act("plot_remove", x=3, y=2) == "not_empty"
    assert ann.interact(crate, "take", item="coin", count=3) == "accepted"
    with world.together():
        for x, y in [(3, 2), (2, 3)] * 2:
            ann.act("plot_remove", x=x, y=y)
    assert (ann.count("log"), world.all("crate"), ann.walk(2, 3)) == (9, [], True)
    assert (ann.act("plot_build", piece="fence"), ann.walk(2, 4)) == ("accepted", False)


def test_what_cannot_be_built_costs_nothing(world):
    assert build(world.join("bob"), "soil", 3, 3) == "not_home"
    ann = at_home(world, "ann")
    assert ann.walk(5, 5)
    for piece, x, y, word in [
        ("castle", 3, 3, "no_such_piece"),
        ("soil", 0, 3, "outside_plot"),
        ("soil", 10**15, -1, "outside_plot"),
        ("fence", 2, 2, "outside_plot"),
        ("fence", 5, 5, "occupied"),
        ("turnip", 3, 3, "needs_base"),
        ("crate", 3, 3, "accepted"),
        ("soil", 3, 3, "occupied"),
        ("crate", 3, 4, "too_poor"),
        ("soil", 3, 4, "accepted"),
        ("soil", 3, 5, "accepted"),
        ("soil", 3, 6, "plot_full"),
    ]:
        assert build(ann, piece, x, y) == word
    assert (ann.count("coin"), ann.count("log"), ann.act("plot_remove", x=6, y=6)) == (98, 4, "nothing_built")


def test_only_guests_come_in_and_none_stays_once_struck_off(world):
    ann, bob, cy = at_home(world, "ann"), world.join("bob"), world.join("cy", 2, 2, "cave")
    home = ann.zone
    assert (bob.act("plot_visit", to="ann"), cy.act("plot_visit")) == ("not_invited", "not_from_here")
    assert [ann.act("plot_invite", to=it) for it in ["BOB", "cy"]] == ["accepted", "too_many_guests"]
    assert (bob.act("plot_visit", to="ann"), bob.zone, build(bob, "soil", 3, 3)) == ("accepted", home, "not_home")
    assert (ann.act("plot_dismiss", to="bob"), bob.zone) == ("accepted", "field")

    ann.act("plot_invite", to="bob")
    ann.leave()
    world.advance(6000)
    assert (bob.act("plot_visit", to="ann"), bob.zone) == ("accepted", home)
    bob.leave()
    world.join("ann").act("plot_dismiss", to="bob")
    assert world.join("bob").zone == "field"


def test_an_erased_owners_guests_are_sent_away(world):
    ann, bob = at_home(world, "ann"), world.join("bob")
    for owner, guest in [(ann, "bob"), (bob, "ann")]:
        assert owner.act("plot_invite", to=guest) == "accepted"
    assert bob.act("plot_visit", to="ann") == "accepted"
    world.erase(ann)
    assert (bob.zone, bob.act("plot")) == ("field", "accepted")
    assert "'ann'" not in str(bob.panels["plot"]["body"])
