"""Holds every letter's goods in its bag, and a row for each. A row and its goods only ever change in one write."""

from lib.kit import by_name, current, entries, fitting, goods_in, listed, size_of
from lib.kit_services import begin_forgetting, drain, end_forgetting, expire_rows, resume_forgetting

MOST_LISTED_BYTES = 40_000


def on_start(self: Self):
    resume_forgetting(self)
    expire_rows(self.letters, lambda id, letter: send_back(self, id, letter))


def on_erased(self: Self, id: str):
    begin_forgetting(self, id)


def on_forget(self: Self, sender: Entity, id: str):
    def unsign(key: str, letter: dict[str, Any]):
        return commit(put(self.letters, key, {**letter, "sender": "", "writer": ""}, expect=letter))

    drain(self.letters, unsign, sender=id)
    drain(self.letters, lambda key, letter: send_back(self, key, letter), owner=id)
    end_forgetting(self, id)


def on_bare_parcel(self: Self, goods: dict[str, int]):
    """It came back from a character who was erased before it reached them."""
    commit(transfer(self, None, goods))


def on_room(self: Self, sender: Entity, owner: str):
    return has_room(self, owner) or "inbox_full"


def on_list(self: Self, sender: Entity, limit: int):
    letters = self.letters.rows(order="ends_at", limit=limit, owner=sender.id)
    return [public(*pair) for pair in fitting(letters, MOST_LISTED_BYTES)]


def on_count(self: Self, sender: Entity):
    return len(self.letters.rows(owner=sender.id))


def on_letter(self: Self, sender: str, goods: dict[str, int], owner: str, writer: str, text: str):
    if not has_room(self, owner):
        tell(sender, kit_text("mail.inbox_full"), channel="mail")
        return "inbox_full"
    self.last_letter += 1
    send(self, "row_added")
    letter = {"owner": owner, "sender": sender, "writer": writer, "text": text, "stacks": entries(self, goods)}
    letter["ends_at"], letter["size"] = now() + kit_setting("mail.keep_ms"), size_of(public("", letter))
    if commit(put(self.letters, str(self.last_letter), letter)):
        send(owner, "mail_arrived", name=writer)


def on_take(self: Self, sender: Entity, id: str):
    letter = self.letters.get(id)
    if letter is None or letter["owner"] != sender.id:
        return "no_such_letter"
    return hand_over(self, id, letter, sender.id, "mail.taken").reason or True


def send_back(self: Self, id: str, letter: dict[str, Any]):
    return hand_over(self, id, letter, letter["sender"], "mail.returned")


def hand_over(self: Self, id: str, letter: dict[str, Any], to: str, text: str):
    """Ends a letter. With nobody left to go `to`, its goods end too."""
    goods, words = goods_in(letter["stacks"]), kit_text(text, goods=listed(by_name(current(letter["stacks"]))))
    step = post(self, to, goods, "mail_news", text=words) if to and goods else transfer(self, None, goods)
    return commit(put(self.letters, id, None, expect=letter), step)


def has_room(self: Self, owner: str) -> bool:
    return len(self.letters.rows(owner=owner)) < kit_setting("mail.most_letters")


def public(id: str, letter: dict[str, Any]) -> dict[str, Any]:
    stacks = current(letter["stacks"])
    unique = [stack for stack in stacks if "id" in stack]
    shown = {"id": id, "from": letter["writer"], "text": letter["text"], "items": by_name(stacks)}
    return {**shown, "unique": unique} if unique else shown
