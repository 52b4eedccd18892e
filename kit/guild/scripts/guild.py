"""On a player: their side of a guild. The service decides; the player's `guild_` properties only follow it."""

from lib.kit import agrees, ask_service, button, cards, field, is_count, is_goods, tab

SERVICE = "guild_service"
MOST_KINDS = 10


def perform_guild(self: Self, player: Entity):
    guild = ask_service(SERVICE, "describe")
    if guild == "no_guild":
        form = {"row": [field("common.name", "name", min=3, max=24), button("guild.found", "guild_create")]}
        return show(self, "guild", title=kit_text("guild.guild"), body=[kit_text("guild.alone"), form])
    if isinstance(guild, str):
        return guild
    invite = {"row": [field("common.name", "to", min=1), button("guild.invite", "guild_invite")]}
    leave = {**button("guild.leave", "guild_leave"), "confirm": kit_text("guild.really_leave", name=guild["name"])}
    ranks = [it["name"] for it in kit_setting("guild.ranks")]
    members = cards([{"row": [it["name"], ranks[it["rank"]]]} for it in guild["members"]], "guild.empty")
    stacks = cards([stack_row(guild, stack) for stack in guild["bank"]], "guild.empty", 4)
    tabs = [
        tab("guild.members", members, management(guild, ranks), invite if "invite" in guild["may"] else None, leave),
        tab(
            "guild.bank",
            stacks,
            field("guild.to_deposit", "items", type="items"),
            button("guild.deposit", "guild_deposit"),
        ),
        tab("guild.log", cards(guild["log"], "guild.empty", 8)),
    ]
    show(self, "guild", title=guild["name"], body=[{"tabs": tabs}])
    return guild


@hidden
def perform_guild_create(self: Self, player: Entity, name: str):
    name = " ".join(name[:100].split())
    if not 3 <= len(name) <= 24 or not name.replace(" ", "").replace("'", "").isalnum():
        return "bad_name"
    return self.may_chat(name) or change_guild(self, "found", name=name, founder=self.player.name)


@hidden
def perform_guild_invite(self: Self, player: Entity, to: str):
    who = character(to)
    if who is None or not who.online:
        return "not_online"
    allowed = ask_service(SERVICE, "may_join", inviter=self.id, joiner=who.id)
    if allowed is not True:
        return allowed
    send(who.id, "guild_invited", name=self.player.name, guild=self.guild_name, id=self.guild_id)
    # It would not show the newcomer.
    hide(self, "guild")
    tell(self, kit_text("guild.invited", name=who.name), channel="guild_news")


@hidden
def perform_guild_leave(self: Self, player: Entity):
    return change_guild(self, "quit")


@hidden
def perform_guild_kick(self: Self, player: Entity, to: str):
    return change_guild(self, "kick", name=to[:100])


@hidden
def perform_guild_rank(self: Self, player: Entity, to: str, rank: str):
    names = [it["name"] for it in kit_setting("guild.ranks")]
    return change_guild(self, "rank", name=to[:100], rank=names.index(rank)) if rank in names else "bad_request"


@hidden
def perform_guild_deposit(self: Self, player: Entity, items: dict):
    if not self.guild_id:
        return "no_guild"
    if not items or not is_goods(items, self, MOST_KINDS):
        return "missing_items"
    done = commit(post(self, service(SERVICE), items, "deposit", id=self.guild_id))
    return None if done else done.reason


@hidden
def perform_guild_withdraw(self: Self, player: Entity, item: str, count: int = 1):
    if not is_count(count):
        return "bad_request"
    return change_guild(self, "withdraw", item=item[:100], count=count, slots=self.stat("inventories.slots"))


def change_guild(self: Self, how: str, /, **args: Any):
    done = ask_service(SERVICE, how, **args)
    return perform_guild(self, self) if done is True else done


def on_guild_invited(self: Self, sender: Entity, name: str, guild: str, id: str):
    if agrees(self, "guild_invite", name, kit_text("guild.invitation", name=name, guild=guild)):
        done = ask_service(SERVICE, "enter", id=id, inviter=sender.id, name=self.player.name)
        if done is not True:
            tell(self, kit_text("guild.too_late"), channel="guild_news")


def on_start(self: Self):
    send(service(SERVICE), "hello")


def on_guild_changed(self: Self, sender: Entity, id: str, name: str, members: list[str]):
    self.guild_id, self.guild_name, self.guild_members = id, name, members


def on_guild_deposited(self: Self, sender: Entity):
    perform_guild(self, self)


def management(guild: dict[str, Any], ranks: list[str]) -> dict[str, Any] | None:
    """One form for all juniors. Buttons beside each would make a large guild's panel too large."""
    own, may = guild["rank"], guild["may"]
    juniors = [it["name"] for it in guild["members"] if it["rank"] > own]
    if not juniors or not ("rank" in may or "kick" in may):
        return None
    options = ranks[own + 1 if own else 0 :]
    rank = {"choice": "rank", "label": kit_text("guild.rank"), "options": options, "value": ranks[-1]}
    kick = {**button("guild.kick", "guild_kick"), "inputs": ["to"], "confirm": kit_text("guild.really_kick")}
    acts = [*([rank, button("guild.set_rank", "guild_rank")] if "rank" in may else []), kick if "kick" in may else None]
    return {"row": [{"choice": "to", "label": kit_text("guild.member"), "options": juniors}, *acts]}


def stack_row(guild: dict[str, Any], stack: dict[str, Any]) -> dict[str, Any]:
    if "withdraw" not in guild["may"]:
        return stack
    count = {"input": "count", "type": "int", "label": "", "value": 1, "min": 1, "max": stack["count"]}
    take = button("guild.withdraw", "guild_withdraw", item=stack.get("id") or stack["item"])
    return {
        "row": [stack, count if stack["count"] > 1 else None, take if stack["count"] > 1 else {**take, "inputs": []}]
    }
