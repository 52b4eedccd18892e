"""What the kit's modules share."""

MOST = 10**12
RETRY_MS = 1000
MOST_INVITATIONS = 5


def is_count(value: Any) -> bool:
    """Whether a client's value is fit to be a count or a price."""
    return isinstance(value, int) and not isinstance(value, bool) and 1 <= value <= MOST


def spoken(name: str) -> str:
    """An item's or a template's name, as a player reads it."""
    return kit_setting("common.names", name) or name.replace("_", " ")


def listed(goods: dict[str, int]) -> str:
    """Such as `2 log, 1 sword`."""
    parts = [kit_text("common.goods", count=count, item=spoken(item)) for item, count in goods.items()]
    return kit_text("common.comma").join(parts)


def chips(goods: dict[str, int]) -> list[dict[str, Any]]:
    """A panel's elements for some goods."""
    return [{"item": item, "count": count} for item, count in goods.items()]


def button(text: str, request: str, **args: Any) -> dict[str, Any]:
    """A panel's button, whose label is one of a module's texts."""
    return {"button": kit_text(text), "request": request, "args": args}


def dim(text: str, **values: Any) -> dict[str, Any]:
    """A quiet line of a panel, from one of a module's texts."""
    return {"text": kit_text(text, **values), "style": "dim"}


def is_goods(goods: dict[str, Any], holder: Self, most_kinds: int) -> bool:
    """Whether a client's dict names only what is in the bag, by name or by id, with sound counts."""
    held = [key for it in holder.items() if not it.equipped for key in [it.item, it.id]]
    return len(goods) <= most_kinds and all(key in held and is_count(count) for key, count in goods.items())


def entries(holder: Self, goods: dict[str, int]) -> list[dict[str, Any]]:
    """Goods that have just arrived, as a bag's entries: with their names, and a unique item's `id` and `data`."""
    return [{**item_entry(holder.items(key)[0]), "count": count} for key, count in goods.items()]


def goods_in(stacks: list[dict[str, Any]]) -> dict[str, int]:
    """The reverse of `entries`."""
    return {stack.get("id") or stack["item"]: stack["count"] for stack in stacks}


def by_name(stacks: list[dict[str, Any]]) -> dict[str, int]:
    counts = {}
    for stack in stacks:
        counts[stack["item"]] = counts.get(stack["item"], 0) + stack["count"]
    return counts


def cards(entries: list[Any], if_none: str, page: int = 5) -> dict[str, Any]:
    """A panel's list, or the text `if_none`."""
    return {"list": entries, "page": page} if entries else dim(if_none)


def tab(text: str, *body: Any) -> dict[str, Any]:
    return {"tab": kit_text(text), "body": list(body)}


def field(text: str, name: str, **keys: Any) -> dict[str, Any]:
    return {"input": name, "label": kit_text(text), **keys}


def ask_service(template: str, question: str, **args: Any) -> Any:
    """A service's answer. By the kit's custom a string is a refusal, so no answer is one too."""
    answer = call(service(template), question, **args)
    return "unavailable" if answer is None else answer


def expire_rows(table: Any, keep_ms: int, expire: Any):
    """For a service's `on_start`: hands each row to `expire` once its `ends_at` has come. That must delete it."""
    while True:
        first = table.rows(order="ends_at", limit=1)
        if not first or first[0][1]["ends_at"] > now():
            sleep(min(keep_ms, first[0][1]["ends_at"] - now()) if first else keep_ms)
        elif not expire(*first[0]):
            sleep(RETRY_MS)


def drain(table: Any, undo: Any, **equal: Any):
    """Hands each matching row to `undo`, which must delete it or make it match no more, and say whether it did."""
    while found := table.rows(limit=1, **equal):
        if not undo(*found[0]):
            sleep(RETRY_MS)


def ignores(player: Self, name: str) -> bool:
    return kit_setting("chat") is not None and name in player.ignored


def agrees(player: Self, topic: str, name: str, text: str) -> bool:
    """Asks a player about another's invitation. Each inviter has one open at a time, and one who is ignored none."""
    key = f"{topic} {name}"
    if ignores(player, name) or key in player.invitations or len(player.invitations) >= MOST_INVITATIONS:
        return False
    player.invitations.append(key)
    yes = kit_text("common.accept")
    answer = ask(player, topic, text=text, name=name, choices=[yes, kit_text("common.decline")])
    player.invitations.remove(key)
    return answer is True or answer == yes
