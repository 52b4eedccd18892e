"""Holds every lot's goods in its bag, and a row for each. A row and its goods only ever change in one write."""

from lib.kit import by_name, current, entries, fitting, goods_in, listed, size_of, spoken
from lib.kit_services import begin_forgetting, drain, end_forgetting, expire_rows, resume_forgetting

MOST_LISTED = 100
MOST_SHOWN = 25
MOST_KINDS_SEARCHED = 10
MOST_LISTED_BYTES = 50_000
MOST_SHOWN_BYTES = 16_000
FIELD_NAMES_BYTES = 70


def on_start(self: Self):
    resume_forgetting(self)
    expire_rows(self.lots, lambda id, lot: give_back(self, id, lot))


def on_erased(self: Self, id: str):
    begin_forgetting(self, id)


def on_forget(self: Self, sender: Entity, id: str):
    def destroy(key: str, lot: dict[str, Any]):
        return commit(put(self.lots, key, None, expect=lot), transfer(self, None, goods_in([lot["stack"]])))

    drain(self.lots, destroy, owner=id)
    end_forgetting(self, id)


def on_bare_parcel(self: Self, goods: dict[str, int]):
    """It came back from a character who was erased before it reached them."""
    commit(transfer(self, None, goods))


def on_room(self: Self, sender: Entity):
    return has_room(self, sender.id) or "too_many_lots"


def on_list(self: Self, sender: Entity, item: str):
    info = item_info(item)
    # A lot is filed under the name that its item had when it was offered.
    names = [name for name in [info["name"], info["was"]] if name] if info else [item]
    return public(cheapest(self, names, MOST_LISTED), MOST_LISTED_BYTES)


def on_browse(self: Self, sender: Entity, search: str):
    if search:
        infos = {kind: item_info(kind) for kind, _ in self.kinds.rows(limit=10_000)}
        kinds = [kind for kind, info in infos.items() if info and search in spoken(info["name"]).lower()]
        found = cheapest(self, sorted(kinds, key=len)[:MOST_KINDS_SEARCHED], MOST_SHOWN)
    else:
        found = self.lots.rows(order="ends_at", reverse=True, limit=MOST_SHOWN)
    others, mine = [pair for pair in found if pair[1]["owner"] != sender.id], self.lots.rows(owner=sender.id)
    return {"lots": public(others, MOST_SHOWN_BYTES), "mine": public(mine, MOST_SHOWN_BYTES)}


def on_cost(self: Self, sender: Entity, id: str):
    lot = self.lots.get(id)
    if lot is None or not is_for_sale(lot):
        return "lot_gone"
    return "own_lot" if lot["owner"] == sender.id else price_of(lot)


def on_cancel(self: Self, sender: Entity, id: str):
    lot = self.lots.get(id)
    if lot is None or lot["owner"] != sender.id:
        return "lot_gone"
    return give_back(self, id, lot).reason or True


def on_sell(self: Self, sender: str, goods: dict[str, int], price: int, seller: str):
    if not has_room(self, sender):
        tell(sender, kit_text("market.too_many_lots"), channel="market")
        return "too_many_lots"
    (stack,) = entries(self, goods)
    self.last_lot += 1
    send(self, "row_added")
    lot = {
        "stack": stack,
        "item": stack["item"],
        "money": kit_setting("market.money"),
        "price": price,
        "each": price / stack["count"],
        "owner": sender,
        "seller": seller,
        "ends_at": now() + kit_setting("market.keep_ms"),
        "size": size_of([stack, price, seller]) + FIELD_NAMES_BYTES,
    }
    if commit(put(self.lots, str(self.last_lot), lot), put(self.kinds, stack["item"], {})):
        tell(sender, news("listed", lot), channel="market")
        send(sender, "market_done")


def on_buy(self: Self, sender: str, goods: dict[str, int], id: str):
    lot = self.lots.get(id)
    if lot is None or not is_for_sale(lot) or goods != price_of(lot):
        tell(sender, kit_text("market.refunded"), channel="market")
        return "lot_gone"
    (money,), fee = goods, lot["price"] * kit_setting("market.fee_percent") // 100
    if commit(
        put(self.lots, id, None, expect=lot),
        post(self, sender, goods_in([lot["stack"]]), "market_news", text=news("bought", lot)),
        post(self, lot["owner"], {money: lot["price"] - fee}, "market_news", text=news("sold", lot)),
        transfer(self, None, {money: fee}),
    ):
        send(sender, "market_done")


def give_back(self: Self, id: str, lot: dict[str, Any]):
    parcel = post(self, lot["owner"], goods_in([lot["stack"]]), "market_news", text=news("returned", lot))
    return commit(put(self.lots, id, None, expect=lot), parcel)


def has_room(self: Self, owner: str) -> bool:
    return len(self.lots.rows(owner=owner)) < kit_setting("market.most_lots")


def price_of(lot: dict[str, Any]) -> dict[str, int]:
    return goods_in([{"item": lot["money"], "count": lot["price"]}])


def is_for_sale(lot: dict[str, Any]) -> bool:
    """It is not, once the world has lost its item or its money."""
    return bool(current([lot["stack"]]) and price_of(lot))


def cheapest(self: Self, items: list[str], limit: int) -> list[Any]:
    """An empty name stands for every item."""
    each = [self.lots.rows(order="each", limit=limit, **({"item": item} if item else {})) for item in items]
    return sorted([pair for rows in each for pair in rows], key=lambda pair: pair[1]["each"])[:limit]


def news(text: str, lot: dict[str, Any]) -> str:
    return kit_text(f"market.{text}", goods=listed(by_name(current([lot["stack"]]))), price=listed(price_of(lot)))


def public(lots: list[Any], most_bytes: int) -> list[dict[str, Any]]:
    shown, infos = [], {name: item_info(name) for name in {lot[key] for _, lot in lots for key in ["item", "money"]}}
    for id, lot in fitting(lots, most_bytes):
        stack, item, money = lot["stack"], infos[lot["item"]], infos[lot["money"]]
        if item and money:
            unique = {"unique": {"id": stack["id"], "data": stack["data"]}} if item["unique"] and "id" in stack else {}
            terms = {"price": lot["price"], "money": money["name"], "seller": lot["seller"]}
            shown.append({"id": id, "item": item["name"], "count": stack["count"], **terms, **unique})
    return shown
