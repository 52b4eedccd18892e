"""Holds every lot's goods in its bag, and a row for each. A row and its goods only ever change in one write."""

from lib.kit import drain, entries, expire_rows, goods_in, listed, spoken

MOST_LISTED = 100
MOST_SHOWN = 50
MOST_KINDS_SEARCHED = 10


def on_start(self: Self):
    expire_rows(self.lots, kit_setting("market.keep_ms"), lambda id, lot: give_back(self, id, lot))


def on_erased(self: Self, id: str):
    def destroy(key: str, lot: dict[str, Any]):
        return commit(put(self.lots, key, None, expect=lot), transfer(self, None, goods_in([lot["stack"]])))

    drain(self.lots, destroy, owner=id)


def on_room(self: Self, sender: Entity):
    return has_room(self, sender.id) or "too_many_lots"


def on_list(self: Self, sender: Entity, item: str):
    return [public(*pair) for pair in cheapest(self, item, MOST_LISTED)]


def on_browse(self: Self, sender: Entity, search: str):
    if search:
        kinds = [kind for kind, _ in self.kinds.rows(limit=1000) if search in spoken(kind).lower()]
        found = [
            pair for kind in sorted(kinds, key=len)[:MOST_KINDS_SEARCHED] for pair in cheapest(self, kind, MOST_SHOWN)
        ]
    else:
        found = self.lots.rows(order="ends_at", reverse=True, limit=MOST_SHOWN)
    others = [public(id, lot) for id, lot in found[:MOST_SHOWN] if lot["owner"] != sender.id]
    return {"lots": others, "mine": [public(*pair) for pair in self.lots.rows(owner=sender.id)]}


def on_cost(self: Self, sender: Entity, id: str):
    lot = self.lots.get(id)
    if lot is None:
        return "lot_gone"
    return "own_lot" if lot["owner"] == sender.id else {lot["money"]: lot["price"]}


def on_cancel(self: Self, sender: Entity, id: str):
    lot = self.lots.get(id)
    return True if lot and lot["owner"] == sender.id and give_back(self, id, lot) else "lot_gone"


def on_sell(self: Self, sender: str, goods: dict[str, int], price: int, seller: str):
    if not has_room(self, sender):
        tell(sender, kit_text("market.too_many_lots"), channel="market")
        return "too_many_lots"
    (stack,) = entries(self, goods)
    self.last_lot += 1
    lot = {
        "stack": stack,
        "item": stack["item"],
        "money": kit_setting("market.money"),
        "price": price,
        "each": price / stack["count"],
        "owner": sender,
        "seller": seller,
        "ends_at": now() + kit_setting("market.keep_ms"),
    }
    if commit(put(self.lots, str(self.last_lot), lot), put(self.kinds, stack["item"], {})):
        tell(sender, news("listed", lot), channel="market")
        send(sender, "market_done")


def on_buy(self: Self, sender: str, goods: dict[str, int], id: str):
    lot = self.lots.get(id)
    if lot is None or goods != {lot["money"]: lot["price"]}:
        tell(sender, kit_text("market.refunded"), channel="market")
        return "lot_gone"
    fee = lot["price"] * kit_setting("market.fee_percent") // 100
    if commit(
        put(self.lots, id, None, expect=lot),
        post(self, sender, goods_in([lot["stack"]]), "market_news", text=news("bought", lot)),
        post(self, lot["owner"], {lot["money"]: lot["price"] - fee}, "market_news", text=news("sold", lot)),
        transfer(self, None, {lot["money"]: fee}),
    ):
        send(sender, "market_done")


def give_back(self: Self, id: str, lot: dict[str, Any]):
    parcel = post(self, lot["owner"], goods_in([lot["stack"]]), "market_news", text=news("returned", lot))
    return commit(put(self.lots, id, None, expect=lot), parcel)


def has_room(self: Self, owner: str) -> bool:
    return len(self.lots.rows(owner=owner)) < kit_setting("market.most_lots")


def cheapest(self: Self, item: str, limit: int) -> list[Any]:
    return self.lots.rows(order="each", limit=limit, **({"item": item} if item else {}))


def news(text: str, lot: dict[str, Any]) -> str:
    goods, price = listed({lot["item"]: lot["stack"]["count"]}), listed({lot["money"]: lot["price"]})
    return kit_text(f"market.{text}", goods=goods, price=price)


def public(id: str, lot: dict[str, Any]) -> dict[str, Any]:
    stack = lot["stack"]
    unique = {"unique": {"id": stack["id"], "data": stack["data"]}} if "id" in stack else {}
    return {
        "id": id,
        "count": stack["count"],
        **{key: lot[key] for key in ["item", "price", "money", "seller"]},
        **unique,
    }
