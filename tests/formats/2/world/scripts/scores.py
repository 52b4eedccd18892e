def on_score(self, sender, goods, name):
    self.best[name] = {"points": goods["coin"], "notes": [1.5, None, {"by": sender}]}
    self.every("0 18 * * SAT", "reset", tz="Europe/Oslo")


def on_reset(self, sender):
    pass
