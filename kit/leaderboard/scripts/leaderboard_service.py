"""Keeps every board in one ordered table."""

from lib.kit import MOST
from lib.kit_services import begin_forgetting, drain, end_forgetting, resume_forgetting

TOP = 10
NEAR = 2


def on_start(self: Self):
    resume_forgetting(self)
    for name in kit_setting("leaderboard.boards"):
        schedule(self, name)
    for name, season in list(self.seasons.items()):
        sweep(self, f"{name}/{season - 1}")


def on_score(self: Self, sender: Entity, id: str, name: str, board: str, points: int):
    rules, season = kit_setting("leaderboard.boards", board), season_of(self, board)
    old, sign = self.scores.get(f"{season}/{id}"), 1 if rules["lowest_first"] else -1
    if old is None:
        schedule(self, board)
    elif rules["keep"] == "sum":
        points = max(-MOST, min(MOST, points + old["points"]))
    elif rules["keep"] == "best" and sign * points >= sign * old["points"]:
        return
    place = f"{season}/{MOST + sign * points:013d}/{now():015d}"
    self.scores[f"{season}/{id}"] = {"season": season, "owner": id, "name": name, "points": points, "place": place}


def on_list(self: Self, sender: Entity, board: str):
    season = season_of(self, board)
    top, near = self.scores.rows(order="place", limit=TOP, season=season), []
    if f"{season}/{sender.id}" in self.scores:
        above = self.scores.rank(top[0][0], "place") - 1
        first = max(1, self.scores.rank(f"{season}/{sender.id}", "place") - above - NEAR)
        around = self.scores.rows(order="place", limit=2 * NEAR + 1, offset=above + first - 1)
        near = ranked([pair for pair in around if pair[1]["season"] == season], first)
    return {"top": ranked(top, 1), "near": near}


def on_erased(self: Self, id: str):
    begin_forgetting(self, id)


def on_forget(self: Self, sender: Entity, id: str):
    drain(self.scores, lambda key, _: commit(put(self.scores, key, None)), owner=id)
    end_forgetting(self, id)


def on_daily(self: Self, sender: Entity):
    reset(self, "daily")


def on_weekly(self: Self, sender: Entity):
    reset(self, "weekly")


def on_monthly(self: Self, sender: Entity):
    reset(self, "monthly")


def reset(self: Self, period: str):
    boards = [name for name, board in kit_setting("leaderboard.boards").items() if board["reset"] == period]
    ended = [season_of(self, board) for board in boards]
    for board in boards:
        self.seasons[board] = self.seasons.get(board, 0) + 1
    for season in ended:
        sweep(self, season)


def schedule(self: Self, board: str):
    if period := kit_setting("leaderboard.boards", board, "reset"):
        self.every(kit_setting(f"leaderboard.{period}"), period, tz=kit_setting("leaderboard.tz"))


def sweep(self: Self, season: str):
    while rows := self.scores.rows(season=season):
        if not commit(*[put(self.scores, key, None) for key, _ in rows]):
            sleep(1000)


def season_of(self: Self, board: str) -> str:
    return f"{board}/{self.seasons.get(board, 0)}"


def ranked(rows: list[Any], first: int) -> list[dict[str, Any]]:
    return [{"rank": first + at, "name": row["name"], "points": row["points"]} for at, (_, row) in enumerate(rows)]
