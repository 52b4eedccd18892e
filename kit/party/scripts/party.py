"""On a player: their side of a party. The service decides; `party_id` and `party_members` only follow it."""

from lib.kit import agrees, ask_service, button, cards, field

SERVICE = "party_service"


def perform_party(self: Self, player: Entity):
    members = ask_service(SERVICE, "members")
    if isinstance(members, str):
        return members
    leads, rows = not members or members[0][0] == self.id, []
    for at, (id, name) in enumerate(members):
        acts = [button("party.promote", "party_promote", to=name), button("party.kick", "party_kick", to=name)]
        rows.append(
            {"row": [name if at else kit_text("party.leader", name=name), *(acts if leads and id != self.id else [])]}
        )
    invite = {"row": [field("common.name", "to", min=1), button("party.invite", "party_invite")]}
    body = [
        cards(rows, "party.alone", 6),
        invite if leads else None,
        button("party.leave", "party_leave") if members else None,
    ]
    show(self, "party", title=kit_text("party.party"), body=body)


@hidden
def perform_party_list(self: Self, player: Entity):
    members = ask_service(SERVICE, "members")
    return members if isinstance(members, str) else [name for _, name in members]


@hidden
def perform_party_invite(self: Self, player: Entity, to: str):
    who = character(to)
    if who is None or not who.online or who.id == self.id:
        return "not_online"
    allowed = ask_service(SERVICE, "may_join", leader=self.id, joiner=who.id)
    if allowed is not True:
        return allowed
    send(who.id, "party_invited", name=self.player.name)
    # It would not show the newcomer.
    hide(self, "party")
    tell(self, kit_text("party.invited", name=who.name), channel="party_news")


@hidden
def perform_party_leave(self: Self, player: Entity):
    return change_party(self, "leave_party")


@hidden
def perform_party_kick(self: Self, player: Entity, to: str):
    return change_party(self, "kick", name=to[:100])


@hidden
def perform_party_promote(self: Self, player: Entity, to: str):
    return change_party(self, "promote", name=to[:100])


def change_party(self: Self, how: str, **args: Any):
    done = ask_service(SERVICE, how, **args)
    return perform_party(self, self) if done is True else done


def on_party_invited(self: Self, sender: Entity, name: str):
    if not agrees(self, "party_invite", name, kit_text("party.invitation", name=name)):
        return tell(sender.id, kit_text("party.declined", name=self.player.name), channel="party_news")
    inviter = character(sender.id)
    done = inviter and ask_service(SERVICE, "enter", leader=[inviter.id, inviter.name], name=self.player.name)
    if done is not True:
        tell(self, kit_text("party.party_full" if done == "party_full" else "party.too_late"), channel="party_news")


def on_start(self: Self):
    send(service(SERVICE), "hello")


def on_party_changed(self: Self, sender: Entity, id: str, members: list[str]):
    self.party_id, self.party_members = id, members


def on_kill(self: Self, victim: Entity):
    xp = max([0] + [xp for kind, xp in kit_setting("party.shared_xp").items() if is_a(victim, kind)])
    for id in self.party_members:
        if id != self.id and entity(id) and self.distance_to(id) <= kit_setting("party.share_range"):
            send(id, "party_kill", victim=victim)
            if xp:
                grant_xp(id, kit_setting("party.skill"), xp)
