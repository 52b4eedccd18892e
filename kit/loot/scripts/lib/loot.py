"""Rolls loot tables. A world's own scripts can use it too, as for a chest."""

# Tables may lead to each other, so one drop stops after this many rolls.
MOST_ROLLS = 100


def roll(name: str) -> list[dict[str, Any]]:
    """One drop from a table, as finds: each has `item`, `count` and the `data` that was rolled for it."""
    finds, waiting, rolls = [], [name], 0
    while waiting and rolls < MOST_ROLLS:
        table = kit_setting("loot.tables", waiting.pop())
        finds += [{"item": item, "count": count, "data": {}} for item, count in table["always"].items()]
        rolls += 1
        for _ in range(table["rolls"] if table["entries"] else 0):
            entry = pick(table["entries"])
            count = random_int(*entry["count"])
            if entry["table"]:
                waiting += [entry["table"]] * min(count, MOST_ROLLS)
            elif entry["item"] and entry["roll"]:
                finds += [rolled(entry) for _ in range(min(count, MOST_ROLLS))]
            elif entry["item"]:
                finds.append({"item": entry["item"], "count": count, "data": {}})
    return finds


def goods_of(find: dict[str, Any]) -> Any:
    """A find, as goods for a `transfer` that makes them."""
    return [new_item(find["item"], **find["data"])] if find["data"] else {find["item"]: find["count"]}


def claims_of(player: Entity) -> list[str]:
    """What a player can claim loot by: their own id, and their party's."""
    party = kit_setting("party") is not None and player.party_id
    return [player.id, party] if party else [player.id]


def pick(entries: list[dict[str, Any]]) -> dict[str, Any]:
    left = random_int(1, sum(entry["weight"] for entry in entries))
    for entry in entries[:-1]:
        left -= entry["weight"]
        if left <= 0:
            return entry
    return entries[-1]


def rolled(entry: dict[str, Any]) -> dict[str, Any]:
    data = {name: random_int(*bounds) for name, bounds in entry["roll"].items()}
    return {"item": entry["item"], "count": 1, "data": data}
