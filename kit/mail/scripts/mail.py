"""On a player: writing and taking letters."""

from lib.kit import ask_service, button, cards, dim, field, ignores, is_count, is_goods, is_storable, tab

SERVICE = "mail_service"

LONGEST_TEXT = 500
MOST_KINDS = 8
MOST_SHOWN = 12
MOST_LISTED = 50


def perform_mail(self: Self, player: Entity):
    letters = ask_service(SERVICE, "list", limit=MOST_SHOWN)
    if isinstance(letters, str):
        return letters
    form = [
        field("mail.to", "to", min=1),
        field("mail.text", "text", max=LONGEST_TEXT),
        field("mail.items", "items", type="items"),
        button("mail.send", "mail_send"),
    ]
    more = dim("mail.more") if len(letters) == MOST_SHOWN else None
    tabs = [tab("mail.inbox", cards([card(it) for it in letters], "mail.empty", 4), more), tab("mail.write", *form)]
    show(self, "mail", title=kit_text("mail.mail"), body=[{"tabs": tabs}])


@hidden
def perform_mail_list(self: Self, player: Entity):
    return ask_service(SERVICE, "list", limit=MOST_LISTED)


@hidden
def perform_mail_send(self: Self, player: Entity, to: str, text: str = "", items: dict | None = None):
    items = items or {}
    if len(text) > LONGEST_TEXT or len(items) > MOST_KINDS:
        return "too_long"
    if not (text.strip() or items) or not is_storable(text) or not all(is_count(count) for count in items.values()):
        return "bad_request"
    if not is_goods(items, self, MOST_KINDS):
        return "missing_items"
    if sum(count for key, count in items.items() if self.items(key)[0].id) > MOST_KINDS:
        return "too_long"
    # An empty line spends none of the allowance.
    if text.strip() and self.may_chat("") == "muted":
        return "muted"
    who = character(to)
    if who is None:
        return "no_such_player"
    room = ask_service(SERVICE, "room", owner=who.id)
    if room is not True:
        return room
    done = commit(post(self, service(SERVICE), items, "letter", owner=who.id, writer=self.player.name, text=text))
    if not done:
        return done.reason
    tell(self, kit_text("mail.sent", name=who.name), channel="mail")


@hidden
def perform_mail_take(self: Self, player: Entity, id: str):
    done = ask_service(SERVICE, "take", id=id[:50])
    if done is not True:
        return done
    perform_mail(self, self)


def on_join(self: Self):
    if count := call(service(SERVICE), "count"):
        tell(self, kit_text("mail.waiting", count=count), channel="mail")


def on_mail_arrived(self: Self, sender: Entity, name: str):
    if not ignores(self, name):
        tell(self, kit_text("mail.arrived", name=name), channel="mail")
        play("letter", to=self)


def on_mail_news(self: Self, sender: str, goods: dict[str, int], text: str):
    tell(self, text, channel="mail")


def card(letter: dict[str, Any]) -> dict[str, Any]:
    unique = letter.get("unique", [])
    plain = [
        {"item": item, "count": n} for item, n in letter["items"].items() if item not in [it["item"] for it in unique]
    ]
    act = button("mail.take" if letter["items"] else "mail.discard", "mail_take", id=letter["id"])
    heading = dim("mail.from", name=letter["from"] or kit_text("mail.someone"))
    return {"row": [{"column": [heading, letter["text"], *plain, *unique]}, act]}
