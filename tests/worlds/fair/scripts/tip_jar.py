"""fault: with no one else near, it divides by zero."""


def perform_treat(self, player):
    others = [one for one in self.nearby(3, "hero") if one != player]
    each = 12 // len(others)
    commit(*[transfer(player, one, {"coin": each}) for one in others])
