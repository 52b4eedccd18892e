"""Finds quests that cannot be started or finished. Whatever the world names anywhere else may have a source there."""


def check(settings: dict[str, Any], world: dict[str, Any]):
    quests, found = settings["quests"], []
    named = set(world["quoted"]) | {placed["template"] for placed in world["placed"]}
    sources = [
        [[template["behaviors"], template["properties"]] for template in world["templates"].values()],
        [placed["set"] for placed in world["placed"]],
        [recipe["makes"] for recipe in world["recipes"].values()],
        [quest["reward"] for quest in quests.values()],
        [other.get("tables", other) for module, other in world["kit"].items() if module != "quests"],
    ]
    gather_names(sources, named)
    stuck = set()
    for name, quest in quests.items():
        for key, verb, why in faults(quest, named, world):
            stuck.add(name)
            found.append((["quests", name, key], f"the quest `{name}` cannot be {verb}: {why}"))

    possible, grew = set(), True
    while grew:
        more = {name for name, quest in quests.items() if name not in stuck and possible.issuperset(quest["after"])}
        possible, grew = more, len(more) > len(possible)
    for name, quest in quests.items():
        for other in [other for other in quest["after"] if other not in possible][:1]:
            why = f"it comes after `{other}`, which can never be finished"
            found.append((["quests", name, "after"], f"the quest `{name}` cannot be started: {why}"))
    return found


def gather_names(value: Any, into: set[str]):
    if isinstance(value, str):
        into.add(value)
    elif isinstance(value, dict):
        gather_names([list(value), list(value.values())], into)
    elif isinstance(value, list):
        for inner in value:
            gather_names(inner, into)


def faults(quest: dict[str, Any], named: set[str], world: dict[str, Any]) -> list[tuple[str, str, str]]:
    found = []
    parts = [("giver", quest["giver"]), ("taker", quest["taker"])]
    parts += [(key, kind) for key in ["talk", "kill"] for kind in quest[key]]
    for key, kind in parts:
        verb = "started" if key == "giver" else "finished"
        all_of_kind = {
            name: it["behaviors"] for name, it in world["templates"].items() if kind in [name, *it["extends"]]
        }
        present = [behaviors for name, behaviors in all_of_kind.items() if name in named]
        if kind and not present:
            found.append((key, verb, f"no `{kind}` is on a map, and nothing spawns one"))
        elif key == "kill" and not any(behaviors.get("health", {}).get("attackable") for behaviors in present):
            found.append((key, verb, f"`{kind}` cannot be attacked"))
        elif kind and key != "kill" and not any("quest_giver" in behaviors for behaviors in present):
            found.append((key, verb, f"`{kind}` needs `behaviors.quest_giver = {{}}`"))
    found += [("gather", "finished", f"nothing gives `{item}`") for item in quest["gather"] if item not in named]
    for label, place in quest["reach"].items():
        size = world["zones"][place["zone"]]
        if any((place[axis] or 0) - place["range"] >= size[side] for axis, side in [("x", "width"), ("y", "height")]):
            found.append(("reach", "finished", f"`{label}` is outside the zone `{place['zone']}`"))
    return found
