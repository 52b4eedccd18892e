"""On a player: their quests. Only this script changes them, and a reward is one commit with the quest's end."""

from lib.kit import button, chips, dim, spoken

HOUR = 3_600_000


def perform_quests(self: Self, player: Entity):
    show_log(self)
    return [{"name": name, "goals": goals(self, name)} for name in active(self)]


@hidden
def perform_quest_accept(self: Self, player: Entity, name: str):
    if quest(name) is None:
        return "no_such_quest"
    if not is_offered(self, name):
        return "not_offered"
    if not self.nearby(kit_setting("quests.reach"), quest(name, "giver")):
        return "too_far"
    if len(active(self)) >= kit_setting("quests.most_active"):
        return "log_full"
    self.quests_active[name] = {}
    on_move(self)
    hide(self, "quest_giver")
    show_log(self)


@hidden
def perform_quest_finish(self: Self, player: Entity, name: str):
    if name not in active(self):
        return "no_such_quest"
    takers = self.nearby(kit_setting("quests.reach"), taker_of(name))
    if not takers:
        return "too_far"
    if not is_ready(self, name):
        return "not_finished"
    done = {**self.quests_done}
    rest = {other: {**counts} for other, counts in self.quests_active.items() if other != name}
    paid = commit(
        change(self, expect={"quests_done": done}, set={"quests_done": {**done, name: now()}, "quests_active": rest}),
        transfer(self, None, quest(name, "gather")),
        transfer(None, self, quest(name, "reward")),
    )
    if not paid:
        return "unavailable" if paid.reason == "changed" else paid.reason
    for skill, xp in quest(name, "xp").items():
        grant_xp(self, skill, xp)
    tell(self, kit_text("quests.finished", title=quest(name, "title")), channel="quests")
    play("quest", to=self)
    hide(self, "quests")
    show_giver(self, takers[0], [quest(name, "thanks") or kit_text("quests.finished", title=quest(name, "title"))])


@hidden
def perform_quest_abandon(self: Self, player: Entity, name: str):
    if name not in self.quests_active:
        return "no_such_quest"
    del self.quests_active[name]
    show_log(self)


def on_quest_talk(self: Self, sender: Entity):
    said = []
    for name in active(self):
        for kind, words in quest(name, "talk").items():
            if is_a(sender, kind):
                said.append(words)
                advance(self, name, "talk", kind, 1)
    show_giver(self, sender, said)


def on_kill(self: Self, victim: Entity):
    for name in active(self):
        for kind, need in quest(name, "kill").items():
            if is_a(victim, kind):
                advance(self, name, "kill", kind, need)


def on_party_kill(self: Self, sender: Entity, victim: Entity):
    on_kill(self, victim)


def on_move(self: Self):
    for name in self.quests_active:
        for label, place in (quest(name, "reach") or {}).items():
            gaps = [abs(at - place[axis]) for axis, at in [("x", self.x), ("y", self.y)] if place[axis] is not None]
            if self.zone.split(":")[0] == place["zone"] and all(gap <= place["range"] for gap in gaps):
                advance(self, name, "reach", label, 1)


def quest(name: str, *keys: str) -> Any:
    return kit_setting("quests.quests", name, *keys)


def taker_of(name: str) -> str:
    return quest(name, "taker") or quest(name, "giver")


def active(self: Self) -> list[str]:
    """A quest that the world no longer has is kept, in case it comes back."""
    return [name for name in self.quests_active if quest(name, "title") is not None]


def day_of(time: int) -> int:
    return (time // HOUR - kit_setting("quests.new_day_hour")) // 24


def is_offered(self: Self, name: str) -> bool:
    done = self.quests_done
    is_due = name not in done or (quest(name, "daily") and day_of(done[name]) < day_of(now()))
    return is_due and name not in self.quests_active and all(other in done for other in quest(name, "after"))


def advance(self: Self, name: str, kind: str, what: str, need: int):
    counts, key = self.quests_active[name], f"{kind} {what}"
    if counts.get(key, 0) < need:
        counts[key] = counts.get(key, 0) + 1
        goal = kit_text(f"quests.goal_{kind}", name=spoken(what))
        tell(
            self,
            kit_text("quests.progress", title=quest(name, "title"), goal=goal, have=counts[key], need=need),
            channel="quests",
        )


def goals(self: Self, name: str) -> list[dict[str, Any]]:
    found = []
    for kind in ["kill", "gather", "talk", "reach"]:
        for what, detail in quest(name, kind).items():
            need = detail if isinstance(detail, int) else 1
            have = self.count(what) if kind == "gather" else self.quests_active.get(name, {}).get(f"{kind} {what}", 0)
            found.append(
                {"goal": kit_text(f"quests.goal_{kind}", name=spoken(what)), "have": min(have, need), "need": need}
            )
    return found


def is_ready(self: Self, name: str) -> bool:
    return all(goal["have"] == goal["need"] for goal in goals(self, name))


def card(self: Self, name: str, words: str, last: Any) -> dict[str, Any]:
    bars = [{"bar": goal["goal"], "value": goal["have"], "max": goal["need"]} for goal in goals(self, name)]
    xp = [kit_text("quests.xp", count=count, skill=spoken(skill)) for skill, count in quest(name, "xp").items()]
    reward = chips(quest(name, "reward")) + xp
    title = {"text": quest(name, "title"), "style": "heading"}
    return {"column": [title, words or None, *bars, {"row": [dim("quests.reward"), *reward]} if reward else None, last]}


def show_giver(self: Self, giver: Entity, said: list[str]):
    cards = []
    for name in active(self):
        if is_a(giver, taker_of(name)):
            finish = {**button("quests.finish", "quest_finish", name=name), "disabled": not is_ready(self, name)}
            cards.append(card(self, name, quest(name, "reminder"), finish))
    for name, it in kit_setting("quests.quests").items():
        if is_a(giver, it["giver"]) and is_offered(self, name):
            cards.append(card(self, name, it["offer"], button("quests.accept", "quest_accept", name=name)))
    words = said if said or cards else [kit_text("quests.nothing_to_say")]
    body = [{"row": [{"picture": giver.template}, {"column": words}]} if words else None, {"list": cards, "page": 3}]
    show(self, "quest_giver", title=spoken(giver.template).capitalize(), body=body)


def show_log(self: Self):
    cards = []
    for name in active(self):
        words = (
            kit_text("quests.return_to", name=spoken(taker_of(name))) if is_ready(self, name) else quest(name, "offer")
        )
        sure = kit_text("quests.really_abandon", title=quest(name, "title"))
        cards.append(card(self, name, words, {**button("quests.abandon", "quest_abandon", name=name), "confirm": sure}))
    done = [quest(name, "title") for name in self.quests_done]
    tabs = [
        {
            "tab": kit_text("quests.active"),
            "body": [{"list": cards, "page": 3} if cards else dim("quests.none_active")],
        },
        {"tab": kit_text("quests.done"), "body": [{"list": done} if done else dim("quests.none_done")]},
    ]
    show(self, "quests", title=kit_text("quests.quests"), body=[{"tabs": tabs}])
