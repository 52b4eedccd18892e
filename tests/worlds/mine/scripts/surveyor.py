# fault: for a holder of a chart, the deepest level indexes one past the end of the list.
SEAMS = ["clay", "coal", "iron", "silver"]


def perform_buy_chart(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    return commit(transfer(player, None, {"coin": 15}), transfer(None, player, {"chart": 1})).reason


def perform_consult(self, player):
    if self.distance_to(player) > 2:
        return "too_far"
    show(player, "survey", title="Survey", body=[
        {"row": [{"input": "depth", "type": "int", "value": 1, "min": 1, "max": len(SEAMS)},
                 {"button": "Read", "request": "read"}]},
    ])


@hidden
def perform_read(self, player, depth: int):
    if self.distance_to(player) > 2:
        return "too_far"
    if not player.count("chart"):
        return "no_chart"
    if not 1 <= depth <= len(SEAMS):
        return "bad_request"
    return {"seam": SEAMS[depth]}
