def check(settings: dict[str, Any], world: dict[str, Any]):
    found = []
    for name, table in settings["tables"].items():
        at = ["tables", name, "entries"]
        for entry in table["entries"]:
            if entry["item"] and entry["table"]:
                found.append((at, f"an entry of `{name}` has both an `item` and a `table`; only the table is used"))
            for rolled in entry["roll"]:
                if rolled not in world["items"].get(entry["item"], {}).get("properties", []):
                    found.append((at, f"`{name}` rolls `{rolled}`, which is no property of `{entry['item']}`"))
    for placed in world["placed"]:
        template = world["templates"][placed["template"]]
        spawns = placed["set"].get("spawns", template["properties"].get("spawns"))
        if "spawn_area" in template["behaviors"] and spawns not in world["templates"]:
            found.append(
                ([], f"a `{placed['template']}` in `{placed['zone']}` spawns `{spawns}`, which is no template")
            )
    return found
