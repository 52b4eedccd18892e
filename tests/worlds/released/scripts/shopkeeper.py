"""Buys and sells at the prices in its `buys` and `sells` properties."""

LEAVE = "Nothing, thanks"


def validate_talk(self: Self, player: Entity):
    if self.distance_to(player) > 2:
        return "too_far"


def perform_talk(self: Self, player: Entity):
    deals = {}
    for item, price in self.sells.items():
        deals[f"Buy {spoken(item)} ({price} coins)"] = ({"coin": price}, {item: 1})
    for item, price in self.buys.items():
        if count := player.count(item):
            deals[f"Sell {count} {spoken(item)} ({price * count} coins)"] = ({item: count}, {"coin": price * count})

    choice = ask(player, "dialogue", text="What will it be?", choices=[*deals, LEAVE])
    # The answer comes from a client, so it could be anything.
    if not isinstance(choice, str) or choice not in deals:
        return
    take, give = deals[choice]
    if exchange(player, take=take, give=give):
        tell(player, "A pleasure.")
    else:
        tell(player, "You are short of that, or of room in your bag.")


def spoken(item: str):
    return item.replace("_", " ")
