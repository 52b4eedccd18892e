"""On a player: shows the rankings, and scores their kills."""

from lib.kit import ask_service, cards, dim
from lib.leaderboard import record


def perform_leaderboard(self: Self, player: Entity):
    tabs = []
    for name, board in kit_setting("leaderboard.boards").items():
        found = perform_leaderboard_list(self, self, name)
        if isinstance(found, str):
            return found
        body = [cards([row(self, it) for it in found["top"]], "leaderboard.empty", 10)]
        if near := [row(self, it) for it in found["near"] if it["rank"] > len(found["top"])]:
            body += [{"text": kit_text("leaderboard.near"), "style": "heading"}, {"list": near}]
        tabs.append({"tab": board["title"], "body": body})
    shown = {"tabs": tabs} if tabs else dim("leaderboard.empty")
    show(self, "leaderboard", title=kit_text("leaderboard.leaderboard"), body=[shown])


@hidden
def perform_leaderboard_list(self: Self, player: Entity, board: str):
    if kit_setting("leaderboard.boards", board, "title") is None:
        return "no_such_board"
    return ask_service("leaderboard_service", "list", board=board)


def on_kill(self: Self, victim: Entity):
    for name, board in kit_setting("leaderboard.boards").items():
        if points := max([0] + [points for kind, points in board["kills"].items() if is_a(victim, kind)]):
            record(self, name, points)


def row(self: Self, entry: dict[str, Any]) -> dict[str, Any]:
    style = "good" if entry["name"] == self.player.name else None
    line = kit_text("leaderboard.line", rank=entry["rank"], name=entry["name"])
    return {"row": [{"column": [{"text": line, "style": style}]}, {"text": str(entry["points"]), "style": style}]}
