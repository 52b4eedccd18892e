"""How a world's scripts score."""

from lib.kit import MOST


def record(player: Entity, board: str, points: int):
    if kit_setting("leaderboard.boards", board, "title") is None:
        raise ValueError(f"there is no board `{board}` in [kit_settings.leaderboard.boards]")
    if not isinstance(points, int) or abs(points) > MOST:
        raise ValueError(f"points must be a whole number, at most {MOST} from 0")
    send(service("leaderboard_service"), "score", id=player.id, name=player.player.name, board=board, points=points)
