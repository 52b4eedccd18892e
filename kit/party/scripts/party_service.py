"""Knows who is in which party. No handler waits between reading a party and saving it, so none can race another."""


def on_hello(self: Self, sender: Entity):
    sync(self, sender.id)


def on_members(self: Self, sender: Entity):
    return party_of(self, sender.id)[1]


def on_may_join(self: Self, sender: Entity, leader: str, joiner: str):
    members = party_of(self, leader)[1]
    if joiner in self.members:
        return "in_party"
    if members and members[0][0] != leader:
        return "not_leader"
    return len(members) < kit_setting("party.most_members") or "party_full"


def on_enter(self: Self, sender: Entity, leader: list[str], name: str):
    allowed = on_may_join(self, sender, leader[0], sender.id)
    if allowed is not True:
        return allowed
    id, members = party_of(self, leader[0])
    if not id:
        self.last_party += 1
        id, members = f"party-{self.last_party}", [leader]
    return save(self, id, [*members, [sender.id, name]], kit_text("party.joined", name=name))


def on_leave_party(self: Self, sender: Entity):
    return drop(self, sender.id)


def on_erased(self: Self, id: str):
    drop(self, id)


def on_kick(self: Self, sender: Entity, name: str):
    member = follower(self, sender.id, name)
    return member if isinstance(member, str) else drop(self, member[0])


def on_promote(self: Self, sender: Entity, name: str):
    member = follower(self, sender.id, name)
    if isinstance(member, str):
        return member
    id, members = party_of(self, sender.id)
    return save(self, id, [member] + [it for it in members if it != member], kit_text("party.leads", name=member[1]))


def party_of(self: Self, player: str) -> tuple[str, list[list[str]]]:
    row = self.members.get(player)
    return (row["party"], [list(it) for it in self.parties[row["party"]]["members"]]) if row else ("", [])


def follower(self: Self, leader: str, name: str) -> Any:
    """The member of this name, or the word to refuse with."""
    members = party_of(self, leader)[1]
    if not members or members[0][0] != leader:
        return "not_leader"
    return ([it for it in members[1:] if it[1].lower() == name.strip().lower()] or ["not_member"])[0]


def drop(self: Self, player: str):
    id, members = party_of(self, player)
    if not id:
        return "no_party"
    rest = [it for it in members if it[0] != player]
    return save(self, id, rest if len(rest) > 1 else [], kit_text("party.left", name=dict(members)[player]))


def save(self: Self, id: str, members: list[list[str]], news: str):
    """A party of none is deleted. Those who are offline learn of the change when they come back."""
    ids = [member for member, _ in members]
    gone = [member for member, _ in self.parties.get(id, {"members": []})["members"] if member not in ids]
    steps = [put(self.members, member, {"party": id} if member in ids else None) for member in ids + gone]
    # `party_list` shows the change while it is still being saved, so chat and portals must not lag behind.
    for member in ids:
        send(member, "party_changed", id=id, members=ids)
    done = commit(put(self.parties, id, {"members": members} if members else None), *steps)
    for member in gone if done else ids:
        sync(self, member)
    if not done:
        return "unavailable"
    tell(ids + gone, news, channel="party_news")
    return True


def sync(self: Self, player: str):
    id, members = party_of(self, player)
    send(player, "party_changed", id=id, members=[member for member, _ in members])
