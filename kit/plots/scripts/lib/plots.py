"""Whose plot is where. A world's own scripts can use it too, as for a door that only its owner opens."""


def plot_of(owner: str) -> str | None:
    """The zone of a character's plot, by their id."""
    zone = kit_setting("plots.entrance", "zone")
    return zone and f"{zone}:{owner}"


def owner_of(zone: str) -> str | None:
    """The id of the character whose plot this is, if it is one."""
    map, _, key = zone.partition(":")
    return key if map == kit_setting("plots.entrance", "zone") else None
