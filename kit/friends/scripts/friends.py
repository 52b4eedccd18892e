"""On a player: their list of friends."""

from lib.kit import ask_service, button, cards, dim, field, ignores

SERVICE = "friends_service"


def perform_friends(self: Self, player: Entity):
    found = perform_friend_list(self, self)
    if isinstance(found, str):
        return found
    found.sort(key=lambda it: (it["state"] != "asking", not it["online"], it["name"]))
    add = {"row": [field("common.name", "to", min=1), button("friends.add", "friend_add")]}
    show(
        self, "friends", title=kit_text("friends.friends"), body=[cards([row(it) for it in found], "friends.none"), add]
    )


@hidden
def perform_friend_list(self: Self, player: Entity):
    links = ask_service(SERVICE, "list")
    if isinstance(links, str):
        return links
    # Only a friend may know whether one is online.
    return [{**link, "online": link["state"] == "friend" and is_online(id)} for id, link in links.items()]


@hidden
def perform_friend_add(self: Self, player: Entity, to: str):
    """Asks, or agrees if they have asked."""
    return change_list(self, "add", to)


@hidden
def perform_friend_remove(self: Self, player: Entity, to: str):
    return change_list(self, "part", to)


def change_list(self: Self, how: str, to: str):
    who = character(to)
    if who is None or who.id == self.id:
        return "no_such_player"
    done = ask_service(SERVICE, how, name=self.player.name, other=who.id, other_name=who.name)
    return perform_friends(self, self) if done is True else done


def on_join(self: Self):
    send(service(SERVICE), "hello", name=self.player.name)


def on_friend_news(self: Self, sender: Entity, text: str, name: str):
    if not ignores(self, name):
        tell(self, kit_text(text, name=name), channel="friends")


def is_online(id: str) -> bool:
    who = character(id)
    return who is not None and who.online


def row(friend: dict[str, Any]) -> dict[str, Any]:
    name, state = friend["name"], friend["state"]
    presence = {"text": kit_text("common.online"), "style": "good"} if friend["online"] else dim("common.offline")
    accept = button("common.accept", "friend_add", to=name) if state == "asking" else None
    status = presence if state == "friend" else dim(f"friends.{state}")
    return {"row": [{"column": [name, status]}, accept, button("friends.remove", "friend_remove", to=name)]}
