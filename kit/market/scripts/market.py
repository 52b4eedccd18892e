"""On a player: their side of the market. Goods and money only ever travel as parcels."""

from lib.kit import ask_service, button, cards, dim, field, is_count, is_goods, listed, tab

SERVICE = "market_service"


def perform_market(self: Self, player: Entity, search: str = ""):
    found = ask_service(SERVICE, "browse", search=search.strip().lower()[:50])
    if isinstance(found, str):
        return found
    fee = kit_setting("market.fee_percent")
    finder = {"row": [{"input": "search", "label": "", "value": search[:50]}, button("market.search", "market")]}
    form = [
        field("market.item", "item", type="item"),
        field("market.count", "count", type="int", value=1, min=1),
        field("market.price", "price", type="int", min=1),
        dim("market.fee", percent=fee) if fee else None,
        button("market.sell", "market_sell"),
    ]
    tabs = [
        tab("market.buy", finder, cards([row(lot, False) for lot in found["lots"]], "market.none_found")),
        tab("market.sell", *form),
        tab("market.mine", cards([row(lot, True) for lot in found["mine"]], "market.none_mine")),
    ]
    show(self, "market", title=kit_text("market.market"), body=[{"tabs": tabs}])


@hidden
def perform_market_list(self: Self, player: Entity, item: str = ""):
    return ask_service(SERVICE, "list", item=item[:100])


@hidden
def perform_market_sell(self: Self, player: Entity, item: str, price: int, count: int = 1):
    if not is_count(count) or not is_count(price):
        return "bad_request"
    if not is_goods({item: count}, self, 1):
        return "missing_items"
    if count > 1 and self.items(item)[0].id:
        return "one_at_a_time"
    room = ask_service(SERVICE, "room")
    if room is not True:
        return room
    done = commit(post(self, service(SERVICE), {item: count}, "sell", price=price, seller=self.player.name))
    return None if done else done.reason


@hidden
def perform_market_buy(self: Self, player: Entity, id: str):
    cost = ask_service(SERVICE, "cost", id=id[:50])
    if isinstance(cost, str):
        return cost
    done = commit(post(self, service(SERVICE), cost, "buy", id=id))
    if not done:
        return "too_poor" if done.reason == "missing_items" else done.reason


@hidden
def perform_market_cancel(self: Self, player: Entity, id: str):
    done = ask_service(SERVICE, "cancel", id=id[:50])
    if done is not True:
        return done
    perform_market(self, self)


def on_market_news(self: Self, sender: str, goods: dict[str, int], text: str):
    tell(self, text, channel="market")
    play("deal", to=self)


def on_market_done(self: Self, sender: Entity):
    perform_market(self, self)


def row(lot: dict[str, Any], is_mine: bool) -> dict[str, Any]:
    price = listed({lot["money"]: lot["price"]})
    shown = {"item": lot["item"], "count": lot["count"], **lot.get("unique", {})}
    if is_mine:
        return {"row": [{"column": [shown, price]}, button("market.cancel", "market_cancel", id=lot["id"])]}
    sure = kit_text("market.really_buy", goods=listed({lot["item"]: lot["count"]}), price=price)
    buy = {**button("market.buy", "market_buy", id=lot["id"]), "confirm": sure}
    return {"row": [{"column": [shown, dim("market.offer", price=price, seller=lot["seller"])]}, buy]}
