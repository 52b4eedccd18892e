def adjust_damage(self, amount, by):
    self.saw = [amount, self.health.current]
    return amount - self.stat("armour")
