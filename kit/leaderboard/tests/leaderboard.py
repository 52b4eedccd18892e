def ranks(player, board, part="top"):
    assert player.act("leaderboard_list", board=board) == "accepted"
    return [(it["rank"], it["name"], it["points"]) for it in player.value[part]]


def test_each_board_keeps_its_kind_of_score_until_its_reset(world):
    world.set_date("2027-01-01T23:00Z")
    judge, ann, bob = world.spawn("judge", 6, 5), world.join("ann"), world.join("bob")
    for board in ["high", "laps", "last", "rats"]:
        for player, points in [(ann, 9), (bob, 7), (ann, -3), (ann, 5)]:
            player.interact(judge, "score", board=board, points=points)
    bob.interact(world.spawn("rat", 6, 5), "attack")
    world.advance(200)
    assert ranks(ann, "high") == [(1, "ann", 9), (2, "bob", 7)]
    assert ranks(ann, "laps") == [(1, "ann", -3), (2, "bob", 7)]
    assert ranks(ann, "last") == [(1, "bob", 7), (2, "ann", 5)]
    assert ranks(ann, "rats") == [(1, "ann", 11), (2, "bob", 9)]
    world.restart()
    ann = world.join("ann")
    world.advance(2 * 3_600_000)
    assert [len(ranks(ann, board)) for board in ["high", "laps", "rats"]] == [2, 0, 2]
    world.advance(18 * 3_600_000)
    assert (ranks(ann, "rats"), ann.act("leaderboard_list", board="no")) == ([], "no_such_board")


def test_the_ranks_around_a_player_are_those_of_one_board(world):
    judge, players = world.spawn("judge", 6, 5), [world.join(f"player{n}") for n in range(14)]
    for n, player in enumerate(players):
        for board in ["high", "last", "rats"]:
            player.interact(judge, "score", board=board, points=n)
    assert ranks(players[1], "last", "near") == [(14 - n, f"player{n}", n) for n in [3, 2, 1, 0]]
    assert players[1].act("leaderboard") == "accepted"
    assert "13. player1" in str(players[1].panels["leaderboard"]["body"])
