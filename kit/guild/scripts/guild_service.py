"""Knows every guild, and holds all their banks in its bag. A bank's row and its goods only ever change in one write."""

from lib.kit import by_name, current, entries, goods_in, listed, size_of

LOG_LINES = 40
MOST_MEMBERS = 200
# So that a bank fits in its row, and in its panel, whatever data its items have.
MOST_BANK_BYTES = 16_000
ALL_RIGHTS = ["invite", "kick", "rank", "withdraw"]


def on_hello(self: Self, sender: Entity):
    sync(self, self.members.get(sender.id, {}).get("guild", ""), [sender.id])


def on_describe(self: Self, sender: Entity):
    if sender.id not in self.members:
        return "no_guild"
    id = self.members[sender.id]["guild"]
    guild, names = self.guilds[id], {member: row["name"] for member, row in roster(self, id)}
    return {
        "name": guild["name"],
        "rank": rank_of(self, sender.id),
        "may": rights(self, sender.id),
        "members": [{"name": name, "rank": rank_of(self, member)} for member, name in names.items()],
        "bank": current(guild["bank"]),
        "log": [sentence(self, line) for line in list(guild["log"])],
    }


def on_found(self: Self, sender: Entity, name: str, founder: str):
    if sender.id in self.members:
        return "in_guild"
    if self.guilds.rows(limit=1, folded=name.lower()):
        return "name_taken"
    self.last_guild += 1
    id, guild = f"guild-{self.last_guild}", {"name": name, "folded": name.lower(), "bank": [], "log": []}
    return save(self, id, guild, ["joined", sender.id], {sender.id: {"guild": id, "name": founder, "rank": 0}})


def on_may_join(self: Self, sender: Entity, inviter: str, joiner: str):
    if joiner in self.members:
        return "in_guild"
    if "invite" not in rights(self, inviter):
        return "no_right"
    return len(roster(self, self.members[inviter]["guild"])) < kit_setting("guild.most_members") or "guild_full"


def on_enter(self: Self, sender: Entity, id: str, inviter: str, name: str):
    if on_may_join(self, sender, inviter, sender.id) is not True or self.members[inviter]["guild"] != id:
        return "too_late"
    row = {"guild": id, "name": name, "rank": len(kit_setting("guild.ranks")) - 1}
    return save(self, id, self.guilds[id], ["joined", sender.id], {sender.id: row})


def on_quit(self: Self, sender: Entity):
    id = self.members.get(sender.id, {}).get("guild")
    if id and len(roster(self, id)) == 1 and current(self.guilds[id]["bank"]):
        return "bank_not_empty"
    return drop(self, sender.id)


def on_erased(self: Self, id: str):
    drop(self, id)


def on_bare_parcel(self: Self, goods: dict[str, int]):
    """It came back from a character who was erased before it reached them."""
    commit(transfer(self, None, goods))


def on_kick(self: Self, sender: Entity, name: str):
    junior = junior_named(self, sender.id, "kick", name)
    return junior if isinstance(junior, str) else drop(self, junior[0])


def on_rank(self: Self, sender: Entity, name: str, rank: int):
    junior = junior_named(self, sender.id, "rank", name)
    if isinstance(junior, str):
        return junior
    own = rank_of(self, sender.id)
    if own and rank <= own:
        return "no_right"
    member, row = junior
    # A leader who names another steps down.
    changes = {member: {**row, "rank": rank}, **({} if rank else {sender.id: {**self.members[sender.id], "rank": 1}})}
    line = ["ranked", member, kit_setting("guild.ranks")[rank]["name"]]
    return save(self, row["guild"], self.guilds[row["guild"]], line, changes)


def on_deposit(self: Self, sender: str, goods: dict[str, int], id: str):
    if self.members.get(sender, {}).get("guild") != id:
        return "no_guild"
    stacks, bank = entries(self, goods), {}
    for stack in [*current(self.guilds[id]["bank"]), *stacks]:
        key = stack.get("id") or stack["item"]
        bank[key] = {**stack, "count": stack["count"] + bank.get(key, {"count": 0})["count"]}
    most_stacks = max(kit_setting("guild.bank_stacks"), len(self.guilds[id]["bank"]))
    if len(bank) > most_stacks or size_of(list(bank.values())) > MOST_BANK_BYTES:
        tell(sender, kit_text("guild.bank_full"), channel="guild_news")
        return "bank_full"
    guild = {**self.guilds[id], "bank": list(bank.values())}
    if save(self, id, guild, ["deposited", sender, listed(by_name(stacks))], {}) is True:
        send(sender, "guild_deposited")


def on_withdraw(self: Self, sender: Entity, item: str, count: int, slots: int):
    if "withdraw" not in rights(self, sender.id):
        return "no_right"
    id = self.members[sender.id]["guild"]
    bank = current(self.guilds[id]["bank"])
    found = [stack for stack in bank if item in [stack["item"], stack.get("id")] and stack["count"] >= count]
    if not found:
        return "missing_items"
    # A parcel that no bag could hold would wait for ever.
    if count > slots * (item_info(found[0]["item"]) or {})["stack"]:
        return "inventory_full"
    taken = {**found[0], "count": count}
    found[0]["count"] -= count
    guild = {**self.guilds[id], "bank": [stack for stack in bank if stack["count"]]}
    line = ["withdrew", sender.id, listed(by_name([taken]))]
    return save(self, id, guild, line, {}, post(self, sender.id, goods_in([taken])))


def roster(self: Self, id: str) -> list[Any]:
    return self.members.rows(order="rank", limit=MOST_MEMBERS, guild=id)


def rank_of(self: Self, member: str) -> int:
    """A rank that the settings no longer have counts as the lowest."""
    return min(self.members[member]["rank"], len(kit_setting("guild.ranks")) - 1)


def rights(self: Self, player: str) -> list[str]:
    if player not in self.members:
        return []
    rank = rank_of(self, player)
    return kit_setting("guild.ranks")[rank]["may"] if rank else ALL_RIGHTS


def junior_named(self: Self, senior: str, right: str, name: str) -> Any:
    """The id and row of a member of lower rank, or the word to refuse with."""
    if right not in rights(self, senior):
        return "no_right"
    for member, row in roster(self, self.members[senior]["guild"]):
        if row["name"].lower() == name.strip().lower():
            return (member, row) if rank_of(self, member) > rank_of(self, senior) else "no_right"
    return "not_member"


def drop(self: Self, member: str):
    """A leader's place goes to the next in rank. The last to go ends the guild, with its bank."""
    if member not in self.members:
        return "no_guild"
    id = self.members[member]["guild"]
    rest = [pair for pair in roster(self, id) if pair[0] != member]
    if rest:
        changes = {member: None, rest[0][0]: {**rest[0][1], "rank": 0}}
        return save(self, id, self.guilds[id], ["left", member], changes)
    return save(self, id, None, [], {member: None}, transfer(self, None, goods_in(self.guilds[id]["bank"])))


def sentence(self: Self, line: list[str]) -> str:
    """The log keeps ids, so that it forgets the name of one who is erased."""
    who = self.members.get(line[1]) or character(line[1])
    name = kit_text("guild.someone") if who is None else who["name"] if isinstance(who, dict) else who.name
    return kit_text(f"guild.{line[0]}", name=name, rank=line[-1], goods=line[-1])


def save(self: Self, id: str, guild: Any, line: list[str], members: dict[str, Any], *steps: Any):
    row = guild and {**guild, "log": [line, *guild["log"]][:LOG_LINES]}
    if not commit(put(self.guilds, id, row), *[put(self.members, *pair) for pair in members.items()], *steps):
        return "unavailable"
    if members:
        sync(self, id, [member for member, _ in roster(self, id)])
        sync(self, "", [member for member in members if member not in self.members])
        if row:
            tell(list({**members, **dict(roster(self, id))}), sentence(self, line), channel="guild_news")
    return True


def sync(self: Self, id: str, players: list[str]):
    guild = self.guilds.get(id)
    ids = [member for member, _ in roster(self, id)] if guild else []
    for player in players:
        send(player, "guild_changed", id=id if guild else "", name=guild["name"] if guild else "", members=ids)
