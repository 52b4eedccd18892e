"""The elder's quest was once a property of its own. Each stage of it is now a state of two of the kit's quests."""

# By stage: the quest that is under way, and those that are done.
STAGES = {
    "gathering": ("lighthouse", []),
    "searching": ("moon_gem", ["lighthouse"]),
    "returning": ("moon_gem", ["lighthouse"]),
    "done": (None, ["lighthouse", "moon_gem"]),
}


def migrate_hero(row: dict[str, Any]):
    stage = row.pop("quest", None)
    if stage in STAGES:
        active, done = STAGES[stage]
        row["quests_active"] = {active: {}} if active else {}
        row["quests_done"] = dict.fromkeys(done, 0)
        row["has_had_gem"] = stage in ["returning", "done"]
