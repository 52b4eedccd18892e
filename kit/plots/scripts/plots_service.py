"""Knows every plot's guests, so that one can come while its owner is offline."""

from lib.kit_services import begin_forgetting, drain, end_forgetting, resume_forgetting


def on_start(self: Self):
    resume_forgetting(self)


def on_admits(self: Self, sender: Entity, owner: str):
    return f"{owner}/{sender.id}" in self.guests


def on_lists(self: Self, sender: Entity):
    return {
        "guests": sorted(row["guest_name"] for _, row in self.guests.rows(owner=sender.id)),
        "hosts": sorted(row["owner_name"] for _, row in self.guests.rows(guest=sender.id)),
    }


def on_invite(self: Self, sender: Entity, guest: str, guest_name: str, owner_name: str):
    key = f"{sender.id}/{guest}"
    if key in self.guests:
        return True
    if len(self.guests.rows(owner=sender.id)) >= kit_setting("plots.most_guests"):
        return "too_many_guests"
    row = {"owner": sender.id, "guest": guest, "owner_name": owner_name, "guest_name": guest_name}
    if not commit(put(self.guests, key, row)):
        return "unavailable"
    send(guest, "plot_invited", name=owner_name)
    return True


def on_dismiss(self: Self, sender: Entity, guest: str, guest_name: str, owner_name: str):
    return strike_off(self, f"{sender.id}/{guest}", guest) or "unavailable"


def on_erased(self: Self, id: str):
    begin_forgetting(self, id)


def on_forget(self: Self, sender: Entity, id: str):
    for side in ["owner", "guest"]:
        drain(self.guests, lambda key, row: strike_off(self, key, row["guest"]), **{side: id})
    end_forgetting(self, id)


def strike_off(self: Self, key: str, guest: str) -> bool:
    done = commit(put(self.guests, key, None))
    send(guest, "plot_check")
    return bool(done)
