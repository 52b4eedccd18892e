"""Keeps both sides of each friendship, and changes them in one commit."""


def on_list(self: Self, sender: Entity):
    return links_of(self, sender.id)


def on_hello(self: Self, sender: Entity, name: str):
    for id, link in links_of(self, sender.id).items():
        if link["state"] == "friend":
            send(id, "friend_news", text="friends.came", name=name)
        elif link["state"] == "asking":
            send(sender.id, "friend_news", text="friends.request", name=link["name"])


def on_add(self: Self, sender: Entity, name: str, other: str, other_name: str):
    mine, theirs = links_of(self, sender.id), links_of(self, other)
    state = mine.get(other, {}).get("state")
    if state in ["friend", "asked"]:
        return True
    if state is None and max(len(mine), len(theirs)) >= kit_setting("friends.most_friends"):
        return "list_full"
    mine[other] = {"name": other_name, "state": "friend" if state else "asked"}
    theirs[sender.id] = {"name": name, "state": "friend" if state else "asking"}
    if not commit(put(self.lists, sender.id, mine), put(self.lists, other, theirs)):
        return "unavailable"
    send(other, "friend_news", text="friends.made" if state else "friends.request", name=name)
    return True


def on_part(self: Self, sender: Entity, name: str, other: str, other_name: str):
    return True if commit(without(self, sender.id, other), without(self, other, sender.id)) else "unavailable"


def on_erased(self: Self, id: str):
    commit(put(self.lists, id, None), *[without(self, other, id) for other in links_of(self, id)])


def links_of(self: Self, player: str) -> dict[str, Any]:
    return {id: {**link} for id, link in self.lists.get(player, {}).items()}


def without(self: Self, player: str, other: str) -> Any:
    return put(self.lists, player, {id: link for id, link in links_of(self, player).items() if id != other} or None)
