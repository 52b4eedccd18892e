"""Each step of the quest is one commit that expects the step before, so none can be done twice."""


def advance(player: Entity, was: str, becomes: str, take: dict[str, int], give: dict[str, int]):
    return commit(
        change(player, expect={"quest": was}, set={"quest": becomes}),
        transfer(player, None, take),
        transfer(None, player, give),
    )
