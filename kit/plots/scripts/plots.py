"""On a player: going to plots, and the guests of their own."""

from lib.kit import ask_service, button, cards, chips, dim, field, ignores, spoken, tab
from lib.plots import owner_of, plot_of

SERVICE = "plots_service"


def perform_plot(self: Self, player: Entity):
    pieces = [{"piece": name, "cost": piece["cost"]} for name, piece in kit_setting("plots.pieces").items()]
    return show_plot(self) or pieces


@hidden
def perform_plot_visit(self: Self, player: Entity, to: str = ""):
    """With no name, their own."""
    owner = self.id
    if to:
        who = character(to)
        if who is None:
            return "no_such_player"
        owner = who.id
    if owner != self.id and ask_service(SERVICE, "admits", owner=owner) is not True:
        return "not_invited"
    zone, starts = plot_of(owner), kit_setting("plots.reached_from")
    if zone is None or kit_setting("plots.exit") is None:
        return "no_plots"
    if starts and self.zone.partition(":")[0] not in starts and not owner_of(self.zone):
        return "not_from_here"
    if self.player.state == "dead":
        return "unavailable"
    try:
        teleport(self, zone, kit_setting("plots.entrance", "x"), kit_setting("plots.entrance", "y"))
    except ValueError:
        # Too many copies are open.
        return "unavailable"
    send(self, "plot_arrived")


@hidden
def perform_plot_leave(self: Self, player: Entity):
    way_out = kit_setting("plots.exit")
    if not owner_of(self.zone) or way_out is None:
        return "not_on_a_plot"
    teleport(self, way_out["zone"], way_out["x"], way_out["y"])
    hide(self, "plot")


@hidden
def perform_plot_invite(self: Self, player: Entity, to: str):
    return change_guests(self, "invite", to)


@hidden
def perform_plot_dismiss(self: Self, player: Entity, to: str):
    return change_guests(self, "dismiss", to)


def change_guests(self: Self, how: str, to: str):
    who = character(to)
    if who is None or who.id == self.id:
        return "no_such_player"
    done = ask_service(SERVICE, how, guest=who.id, guest_name=who.name, owner_name=self.player.name)
    return show_plot(self) if done is True else done


def on_plot_arrived(self: Self, sender: Entity):
    if owner_of(self.zone) == self.id:
        show_plot(self)
    else:
        hide(self, "plot")
        # They may have been struck off the list while on their way.
        on_plot_check(self, self)


def on_join(self: Self):
    on_plot_check(self, self)


def on_plot_check(self: Self, sender: Entity):
    owner = owner_of(self.zone)
    is_unwelcome = owner and owner != self.id and ask_service(SERVICE, "admits", owner=owner) is False
    if is_unwelcome and owner == owner_of(self.zone):
        perform_plot_leave(self, self)
        tell(self, kit_text("plots.sent_away"), channel="plots")


def on_plot_invited(self: Self, sender: Entity, name: str):
    if not ignores(self, name):
        tell(self, kit_text("plots.invited", name=name), channel="plots")


def show_plot(self: Self):
    lists = ask_service(SERVICE, "lists")
    if isinstance(lists, str):
        return lists
    owner = owner_of(self.zone)
    is_home = owner == self.id
    take_down = {**button("plots.remove", "plot_remove"), "on_tile": kit_text("plots.what_to_remove")}
    ways = [
        take_down if is_home else button("plots.go_home", "plot_visit"),
        button("plots.leave", "plot_leave") if owner else None,
    ]
    cheapest_first = sorted(kit_setting("plots.pieces").items(), key=lambda pair: sum(pair[1]["cost"].values()))
    pieces = [piece_row(name, piece, is_home) for name, piece in cheapest_first]
    guests = [{"row": [name, button("plots.dismiss", "plot_dismiss", to=name)]} for name in lists["guests"]]
    invite = {"row": [field("common.name", "to", min=1), button("plots.invite", "plot_invite")]}
    hosts = [{"row": [name, button("plots.visit", "plot_visit", to=name)]} for name in lists["hosts"]]
    tabs = [
        tab("plots.build", cards(pieces, "plots.nothing_to_build", 4)),
        tab("plots.guests", cards(guests, "plots.no_guests"), invite),
        tab("plots.visit", cards(hosts, "plots.no_hosts")),
    ]
    show(self, "plot", title=kit_text("plots.plot"), body=[{"row": ways}, {"tabs": tabs}])


def piece_row(name: str, piece: dict[str, Any], is_home: bool) -> dict[str, Any]:
    picture, label = piece["picture"] or piece["template"], spoken(name).capitalize()
    base = piece["on"] and dim("plots.goes_on", piece=spoken(piece["on"]))
    build = {
        **button("plots.build", "plot_build", piece=name),
        "on_tile": kit_text("plots.where_to_build", piece=spoken(name)),
        "disabled": not is_home,
    }
    about = {"column": [label, base, *chips(piece["cost"])]}
    return {"row": [picture and {"picture": picture, "label": label}, about, build]}
