# fault: the mineral's name is looked up unchecked, so an unknown one raises KeyError.
GRADES = {"ore": "fair", "coal": "poor", "nugget": "rich"}


def perform_assay(self, player, mineral: str):
    if self.distance_to(player) > 2:
        return "too_far"
    return {"grade": GRADES[mineral]}
