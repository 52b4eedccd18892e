"""On a player: building on their own plot. A piece, its price and its row only ever change in one commit."""

from lib.plots import owner_of

# No map is larger, and `nearby` sees no farther.
MOST_SIDE = 32_768
MOST_RANGE = 256


@hidden
def perform_plot_build(self: Self, player: Entity, piece: str, x: int | None = None, y: int | None = None):
    kind = kit_setting("plots.pieces", piece)
    if kind is None or not (kind["template"] or kind["layer"] and kind["tile"]):
        return "no_such_piece"
    x, y = chosen_tile(self, x, y)
    if refusal := check_builder(self) or check_site(x, y):
        return refusal
    key, layer = f"{x},{y}", None if kind["template"] else kind["layer"]
    row = self.plot_tiles.get(key)
    below = list(row["pieces"]) if row else []
    if not is_open(x, y) or any(it["layer"] == layer for it in below):
        return "occupied"
    if kind["on"] and all(it["piece"] != kind["on"] for it in below):
        return "needs_base"
    if row is None and len(self.plot_tiles) >= kit_setting("plots.most_tiles"):
        return "plot_full"
    built = {"piece": piece, "template": kind["template"], "layer": layer, "covers": layer and tile(layer, x, y)}
    done = commit(
        put(self.plot_tiles, key, {"pieces": [*below, built]}, expect=row),
        transfer(self, None, kind["cost"]),
        paint(layer, x, y, kind["tile"]) if layer else create(kind["template"], x, y),
    )
    if not done:
        return {"missing_items": "too_poor", "not_allowed": "occupied"}.get(done.reason or "", done.reason)
    play("build")


@hidden
def perform_plot_remove(self: Self, player: Entity, x: int | None = None, y: int | None = None):
    """Takes down the topmost piece."""
    if refusal := check_builder(self):
        return refusal
    x, y = chosen_tile(self, x, y)
    key = f"{x},{y}"
    row = self.plot_tiles.get(key)
    if row is None:
        return "nothing_built"
    *below, top = row["pieces"]
    steps = [paint(top["layer"], x, y, top["covers"])] if top["layer"] else []
    if top["template"]:
        distance = max(abs(x - self.x), abs(y - self.y))
        if distance > MOST_RANGE:
            return "too_far"
        there = [it for it in self.nearby(distance) if (it.x, it.y, it.template) == (x, y, top["template"])][:1]
        if any(it.items() for it in there):
            return "not_empty"
        steps = [remove(it) for it in there]
    # An entity that has ended by itself gives nothing back.
    refund = kit_setting("plots.pieces", top["piece"], "refund") if steps else None
    rest = {"pieces": below} if below else None
    done = commit(put(self.plot_tiles, key, rest, expect=row), *steps, transfer(None, self, refund or {}))
    if not done:
        return done.reason
    play("build")


def chosen_tile(self: Self, x: int | None, y: int | None) -> tuple[int, int]:
    """By default, the one that the player faces."""
    if x is not None and y is not None:
        return x, y
    facing = self.move.facing
    across = 1 if "east" in facing else -1 if "west" in facing else 0
    down = 1 if "south" in facing else -1 if "north" in facing else 0
    return self.x + across, self.y + down


def check_builder(self: Self):
    if owner_of(self.zone) != self.id:
        return "not_home"
    if self.player.state == "dead":
        return "unavailable"


def check_site(x: int, y: int):
    left, top, right, bottom = (kit_setting("plots.area") or [0, 0, MOST_SIDE, MOST_SIDE])[:4]
    entrance = kit_setting("plots.entrance")
    if not (left <= x <= right and top <= y <= bottom) or (x, y) == (entrance["x"], entrance["y"]):
        return "outside_plot"
