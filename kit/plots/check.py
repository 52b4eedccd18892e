def check(settings: dict[str, Any], world: dict[str, Any]):
    if not settings["entrance"] or not settings["exit"]:
        return [([], "nobody can go to a plot until `[kit_settings.plots]` has an `entrance` and an `exit`")]
    found, name, way_out = [], settings["entrance"]["zone"], settings["exit"]["zone"]
    zone = world["zones"][name]
    if not (zone["copies"] and zone["copies"]["keep"]):
        found.append((["entrance"], f"the zone `{name}` needs `copies = {{ keep = true }}`, to be each player's own"))
    if world["zones"][way_out]["copies"]:
        found.append((["exit"], f"the exit cannot be in `{way_out}`, which has copies"))
    for piece, kind in settings["pieces"].items():
        found += [(["pieces", piece], f"the piece `{piece}` {fault}") for fault in faults(kind, zone, world)]
    return found


def faults(kind: dict[str, Any], zone: dict[str, Any], world: dict[str, Any]) -> list[str]:
    more = [item for item, count in kind["refund"].items() if count > kind["cost"].get(item, 0)]
    found = [f"gives back more `{item}` than it costs" for item in more]
    if not kind["template"]:
        for key, known in [("layer", zone["layers"]), ("tile", zone["tiles"])]:
            if not kind[key]:
                return [*found, "needs a `template`, or a `layer` and a `tile`"]
            if kind[key].lower() not in [name.lower() for name in known]:
                found.append(f"names the {key} `{kind[key]}`, which the plots' map lacks")
        return found
    if kind["template"] not in world["templates"]:
        return [*found, "has an abstract template"]
    behaviors = world["templates"][kind["template"]]["behaviors"]
    bag = behaviors.get("inventories", {})
    if "move" in behaviors:
        found.append("can walk away from its tile, and then cannot be taken down")
    if bag.get("per_player"):
        found.append("is a bank, whose deposits would be lost when it is taken down")
    if bag.get("start"):
        found.append("comes with items, which each building makes anew")
    return found
