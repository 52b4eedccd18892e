"""loop: three tickets are cheaper together, and each is refunded in full."""


def perform_talk(self, player):
    choice = ask(player, "dialogue", text="Tickets?", choices=["One", "Three", "A refund", "No"])
    if choice == "One":
        exchange(player, take={"coin": 10}, give={"ticket": 1})
    elif choice == "Three":
        exchange(player, take={"coin": 27}, give={"ticket": 3})
    elif choice == "A refund":
        exchange(player, take={"ticket": 1}, give={"coin": 10})
