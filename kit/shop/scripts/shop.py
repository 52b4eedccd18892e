"""A merchant. Money and goods are made and destroyed, so one never runs out of either, but for a limited `stock`."""

from lib.kit import button, dim, is_count, listed, spoken

# Buyers who reach for one shelf at once each get a few tries.
TRIES = 5
MOST_LISTED = 100


def validate_shop(self: Self, player: Entity):
    if kit_setting("shop.shops", self.template) is None:
        return "unavailable"
    if self.distance_to(player) > kit_setting("shop.reach"):
        return "too_far"


def validate_buy(self: Self, player: Entity, item: str, count: int = 1):
    return validate_shop(self, player) or check_deal(wares(self, "sells").get(item), count)


def validate_sell(self: Self, player: Entity, item: str, count: int = 1):
    return validate_shop(self, player) or check_deal(wares(self, "buys").get(kind_of(player, item)), count)


def perform_shop(self: Self, player: Entity):
    show_shop(self, player, wares(self, "greeting") or kit_text("shop.greeting"))


@hidden
def perform_buy(self: Self, player: Entity, item: str, count: int = 1):
    cost = {kit_setting("shop.money"): wares(self, "sells")[item] * count}
    if not player_has(player, cost):
        return "too_poor"
    for _ in range(TRIES):
        steps = [transfer(player, None, cost), transfer(None, player, {item: count})]
        if item in wares(self, "stock"):
            if count > left(self, item):
                return "sold_out"
            before = dict(self.full_at)
            full_at = max(now(), before.get(item, 0)) + count * wares(self, "restock_ms")
            steps.append(change(self, expect={"full_at": before}, set={"full_at": {**before, item: full_at}}))
        done = commit(*steps)
        if done:
            play("deal", to=player)
            return show_shop(self, player, kit_text("shop.bought", goods=listed({item: count}), money=listed(cost)))
        if done.reason != "changed":
            return "too_poor" if done.reason == "missing_items" else done.reason
    return "unavailable"


@hidden
def perform_sell(self: Self, player: Entity, item: str, count: int = 1):
    kind = kind_of(player, item)
    if kind != item and count != 1:
        return "missing_items"
    pay = {kit_setting("shop.money"): wares(self, "buys")[kind] * count}
    done = commit(transfer(player, None, {item: count}), transfer(None, player, pay))
    if not done:
        return done.reason
    play("deal", to=player)
    show_shop(self, player, kit_text("shop.sold", goods=listed({kind: count}), money=listed(pay)))


def wares(self: Self, key: str) -> Any:
    return kit_setting("shop.shops", self.template, key)


def check_deal(price: int | None, count: int):
    if price is None:
        return "not_traded_here"
    if not is_count(count) or not is_count(price * count):
        return "bad_request"


def player_has(player: Entity, goods: dict[str, int]) -> bool:
    return all(player.count(item) >= count for item, count in goods.items())


def in_bag(player: Entity) -> list[Item]:
    return [held for held in player.items() if not held.equipped]


def kind_of(player: Entity, item: str) -> str:
    """The name of an item that may be given by its id."""
    return ([held.item for held in in_bag(player) if held.id == item] or [item])[0]


def left(self: Self, item: str) -> int:
    """Stock returns one at a time, so it follows from the clock and no timer runs."""
    missing = -(-max(0, self.full_at.get(item, 0) - now()) // wares(self, "restock_ms"))
    return max(0, wares(self, "stock")[item] - missing)


def show_shop(self: Self, player: Entity, words: str):
    money, sells, buys, stock = (
        kit_setting("shop.money"),
        wares(self, "sells"),
        wares(self, "buys"),
        wares(self, "stock"),
    )
    for_sale = []
    for item, price in sells.items():
        most = left(self, item) if item in stock else None
        terms = dim("shop.price" if most is None else "shop.price_left", price=listed({money: price}), left=most)
        for_sale.append(deal("buy", {"item": item}, terms, most))
    wanted, seen = [], set()
    for held in in_bag(player):
        if held.item in buys and (held.id or held.item) not in seen and len(wanted) < MOST_LISTED:
            seen.add(held.id or held.item)
            most = 1 if held.id else player.count(held.item)
            terms = dim("shop.price_held", price=listed({money: buys[held.item]}), held=most)
            wanted.append(deal("sell", {"item": held if held.id else held.item}, terms, most))
    nothing = dim("shop.wanted", items=kit_text("common.comma").join([spoken(item) for item in buys]))
    tabs = [
        sells and {"tab": kit_text("shop.buy"), "body": [{"list": for_sale, "page": 5}]},
        buys and {"tab": kit_text("shop.sell"), "body": [{"list": wanted, "page": 5} if wanted else nothing]},
    ]
    purse = dim("shop.purse", money=listed({money: player.count(money)}))
    body = [words, purse, {"tabs": [tab for tab in tabs if tab]} if sells or buys else None]
    show(player, "shop", title=wares(self, "title") or kit_text("shop.shop"), body=body)


def deal(request: str, shown: dict[str, Any], terms: dict[str, Any], most: int | None) -> dict[str, Any]:
    item = shown["item"] if isinstance(shown["item"], str) else shown["item"].id
    count = {"input": "count", "type": "int", "label": "", "value": 1, "min": 1, "max": most}
    act = {**button(f"shop.{request}", request, item=item), "disabled": most == 0}
    return {"row": [{"column": [shown, terms]}, None if most in (0, 1) else count, act]}
