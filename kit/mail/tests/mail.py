def sword_ids(player):
    return [it["id"] for it in player.inventories.bag if it["item"] == "sword"]


def inbox(player):
    assert player.act("mail_list") == "accepted"
    return player.value


def test_a_letter_to_the_offline_outlasts_a_crash_and_is_taken_once(world):
    ann = world.join("ann")
    world.join("bob", 2, 2, "cave").leave()
    world.give(ann, "sword")
    sword = sword_ids(ann)[0]
    assert ann.act("mail_send", to="BOB", text="hi", items={"coin": 30, "sword": 1}) == "accepted"
    world.crash()
    ann, bob = world.join("ann"), world.join("bob")
    world.advance(1000)
    (letter,) = inbox(bob)
    assert (letter["from"], letter["text"], letter["items"]) == ("ann", "hi", {"coin": 30, "sword": 1})
    assert bob.act("mail") == "accepted"
    assert sword in str(bob.panels["mail"]["body"])
    assert ann.act("mail_take", id=letter["id"]) == "no_such_letter"
    with world.together():
        for _ in range(3):
            bob.act("mail_take", id=letter["id"])
    assert (ann.count("coin"), bob.count("coin"), sword_ids(bob)) == (70, 130, [sword])


def test_hostile_arguments_change_nothing(world):
    ann, bob = world.join("ann"), world.join("bob")
    world.give(ann, "relic")
    for to, text, items, word in [
        ("nobody", "hi", {"coin": 1}, "no_such_player"),
        ("bob", "", {}, "bad_request"),
        ("bob", "x" * 501, {}, "too_long"),
        ("bob", "", {"coin": -5}, "bad_request"),
        ("bob", "", {"coin": True}, "bad_request"),
        ("bob", "", {"coin": 101}, "missing_items"),
        ("bob", "", {"moon": 1}, "missing_items"),
        ("bob", "", {"coin": 1, "relic": 1}, "not_allowed"),
    ]:
        assert ann.act("mail_send", to=to, text=text, items=items) == word
    assert (ann.count("coin"), inbox(bob)) == (100, [])


def test_an_inbox_is_bounded_and_old_letters_go_back(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("mail_send", to="bob", text="only words") == "accepted"
    with world.together():
        for _ in range(3):
            ann.act("mail_send", to="bob", text="", items={"coin": 10})
    assert (len(inbox(bob)), ann.count("coin")) == (2, 90)
    assert ann.act("mail_send", to="bob", text="more") == "inbox_full"
    world.advance(61_000)
    assert (inbox(bob), ann.count("coin"), bob.count("coin")) == ([], 100, 100)


def test_the_longest_letters_fit_in_any_script(world):
    ann, bob = world.join("ann"), world.join("bob")
    assert ann.act("mail_send", to="bob", text="猫" * 500) == "accepted"
    assert inbox(bob)[0]["text"] == "猫" * 500


def test_letters_to_the_erased_go_back_and_those_from_them_lose_their_name(world):
    ann, bob = world.join("ann"), world.join("bob")
    for _ in range(2):
        assert ann.act("mail_send", to="bob", items={"coin": 10}) == "accepted"
    assert bob.act("mail_send", to="ann", items={"log": 1}) == "accepted"
    world.erase(bob)
    assert (ann.count("coin"), [it["from"] for it in inbox(ann)]) == (100, [""])
    world.advance(61_000)
    assert world.all("mail_service")[0].items() == []
