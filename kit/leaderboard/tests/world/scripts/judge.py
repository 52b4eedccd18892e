from lib.leaderboard import record


def perform_score(self, player, board, points):
    record(player, board, points)
