def listed(player):
    assert player.act("friend_list") == "accepted"
    return [(it["name"], it["state"], it["online"]) for it in player.value]


def test_a_request_waits_for_the_offline_and_friends_see_who_is_online(world):
    ann, cy = world.join("ann"), world.join("cy")
    world.join("bob").leave()
    assert [ann.act("friend_add", to=it) for it in ["Bob", "bob", "ann", "cy"]] == ["accepted"] * 2 + [
        "no_such_player",
        "list_full",
    ]
    world.crash()
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy")
    assert (listed(ann), listed(bob), listed(cy)) == ([("bob", "asked", False)], [("ann", "asking", False)], [])
    assert bob.act("friend_add", to="ann") == "accepted"
    assert listed(ann) == [("bob", "friend", True)]
    bob.leave()
    assert listed(ann) == [("bob", "friend", False)]
    bob = world.join("bob")
    assert ann.heard[-1] == "bob is online."
    assert bob.act("friend_remove", to="ann") == "accepted"
    assert listed(ann) == listed(bob) == []
