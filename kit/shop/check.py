def check(settings: dict[str, Any], world: dict[str, Any]):
    found, shops = [], settings["shops"]
    for name, template in world["templates"].items():
        if "shop" in template["behaviors"] and name not in shops:
            found.append(([], f"`{name}` is a merchant with no prices; give it `[kit_settings.shop.shops.{name}]`"))
    for name, shop in shops.items():
        if "merchant" not in world["templates"].get(name, {}).get("extends", []):
            found.append((["shops", name], f'`{name}` has prices but cannot trade; give it `extends = "merchant"`'))
        for item in shop["stock"]:
            if item not in shop["sells"]:
                found.append(
                    (["shops", name, "stock", item], f"`{name}` has a stock of `{item}`, but does not sell it")
                )
        for item, paid in shop["buys"].items():
            for other, seller in shops.items():
                if seller["sells"].get(item, paid) < paid and item not in seller["stock"]:
                    why = f"`{name}` pays {paid} for `{item}`, which `{other}` sells for less without limit"
                    found.append((["shops", name, "buys", item], why))
    return found
