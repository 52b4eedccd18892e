def invite(leader, other, name):
    assert leader.act("party_invite", to=name) == "accepted"
    other.answer()


def members(player):
    assert player.act("party_list") == "accepted"
    return player.value


def test_a_party_forms_changes_its_leader_and_ends(world):
    ann, bob, cy, dee = world.join("ann"), world.join("bob", 2, 2, "cave"), world.join("cy"), world.join("dee")
    assert ann.act("party_invite", to="dee") == "accepted"
    invite(ann, bob, "BOB")
    invite(ann, cy, "cy")
    dee.answer()
    assert (members(bob), members(dee)) == (["ann", "bob", "cy"], [])
    assert ann.party_id == bob.party_id != dee.party_id == ""
    assert (bob.act("party_kick", to="cy"), bob.act("party_invite", to="dee")) == ("not_leader", "not_leader")
    assert (dee.act("party_invite", to="cy"), dee.act("party_invite", to="dee")) == ("in_party", "not_online")

    cy.leave()
    assert (ann.act("party_promote", to="bob"), bob.act("party_kick", to="Cy")) == ("accepted", "accepted")
    world.crash()
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy")
    assert (members(ann), cy.party_id) == (["bob", "ann"], "")
    assert bob.act("party_leave") == "accepted"
    assert (members(ann), ann.party_id, ann.act("party_leave")) == ([], "", "no_party")


def test_two_invitations_at_once_make_one_membership(world):
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy")
    for leader in [ann, ann, bob]:
        leader.act("party_invite", to="cy")
    with world.together():
        cy.answer()
        cy.answer()
    assert (members(cy), members(bob), cy.asked) == (["ann", "cy"], [], None)


def test_experience_is_shared_with_members_nearby(world):
    ann, bob, cy, dee = world.join("ann"), world.join("bob"), world.join("cy", 2, 2, "cave"), world.join("dee")
    invite(ann, bob, "bob")
    invite(ann, cy, "cy")
    ann.interact(world.spawn("rat", 6, 5), "attack")
    world.advance(200)
    assert [it.level("combat") for it in [bob, cy, dee]] == [2, 1, 1]


def test_each_party_has_a_dungeon_of_its_own_which_outlasts_a_crash(world):
    world.spawn("stairs", 6, 5)
    ann, bob, cy = world.join("ann"), world.join("bob"), world.join("cy")
    invite(ann, bob, "bob")
    for player in [ann, cy]:
        player.walk(6, 5)
    assert (ann.zone, cy.zone) == (f"dungeon:{ann.party_id}", f"dungeon:{cy.id}")
    world.save()
    world.crash()
    ann, bob = world.join("ann"), world.join("bob")
    bob.walk(6, 5)
    assert ann.sees(bob) and bob.zone == f"dungeon:{ann.party_id}"
