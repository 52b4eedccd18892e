def validate_use(self, player, item):
    if "haste" in self.effects:
        return "too_soon"


def perform_use(self, player, item, effect: str = "vigour"):
    if commit(transfer(self, None, {item.item: 1})):
        affect(self, effect)
        self.after(3000, "burp")


def on_burp(self, sender):
    self.log.append("burp")


def on_start(self):
    self.log.append("a tonic is never worn")
