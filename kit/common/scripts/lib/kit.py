"""What the kit's modules share."""

import json

MOST = 10**12
MOST_INVITATIONS = 5


def is_count(value: Any) -> bool:
    """Whether a client's value is fit to be a count or a price."""
    return isinstance(value, int) and not isinstance(value, bool) and 1 <= value <= MOST


def is_storable(value: Any) -> bool:
    """A client's text may hold a NUL, which no message, row or panel can."""
    return not (isinstance(value, str) and "\0" in value)


def spoken(name: str) -> str:
    """An item's or a template's name, as a player reads it."""
    return kit_setting("common.names", name) or name.replace("_", " ")


def listed(goods: dict[str, int]) -> str:
    """Such as `2 log, 1 sword`."""
    parts = [kit_text("common.goods", count=count, item=spoken(item)) for item, count in goods.items()]
    return parts[0] if len(parts) == 1 else kit_text("common.comma").join(parts)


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
    return len(goods) <= most_kinds and all(
        key in held and is_count(count) and count <= holder.count(key) for key, count in goods.items()
    )


def entries(holder: Self, goods: dict[str, int]) -> list[dict[str, Any]]:
    """Goods that have just arrived, as a bag's entries: with their names, and a unique item's `id` and `data`."""
    return [{**item_entry(holder.items(key)[0]), "count": count} for key, count in goods.items()]


def current(stacks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Entries from a table, as they are now: an item may have been renamed, or removed, or be unique no more."""
    found = []
    for stack in stacks:
        if info := item_info(stack["item"]):
            found.append({**(stack if info["unique"] else {"count": stack["count"]}), "item": info["name"]})
    return found


def goods_in(stacks: list[dict[str, Any]]) -> dict[str, int]:
    """The reverse of `entries`."""
    goods = {}
    for stack in current(stacks):
        key = stack.get("id") or stack["item"]
        goods[key] = goods.get(key, 0) + stack["count"]
    return goods


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode())


def fitting(rows: list[Any], most_bytes: int) -> list[Any]:
    """The rows whose `size` fits. An answer or a panel has a limit, which players' texts must not make it pass."""
    kept = []
    for key, row in rows:
        if (size := row.get("size", 0)) <= most_bytes:
            kept.append((key, row))
            most_bytes -= size
    return kept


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
    if not all(is_storable(value) for value in args.values()):
        return "bad_request"
    answer = call(service(template), question, **args)
    return "unavailable" if answer is None else answer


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
