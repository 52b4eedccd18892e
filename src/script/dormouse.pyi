"""What Dormouse gives to scripts and tests, for editors and type checkers.

Annotate a handler as `def perform_open(self: Self, player: Entity)`, or a test as
`def test_it(world: World)`, to have these completed. Times are milliseconds, places are tiles.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any as Any
from typing import TypeAlias, TypeVar

_Handler = TypeVar("_Handler", bound=Callable[..., Any])

class Item:
    """A stack or a unique item, as it was when read. A unique item's properties read as attributes."""

    @property
    def id(self) -> str | None: ...
    @property
    def item(self) -> str: ...
    @property
    def count(self) -> int: ...
    @property
    def equipped(self) -> bool: ...
    def __getattr__(self, name: str) -> Any: ...

class NewItem:
    """A unique item that a commit is to make."""

Goods: TypeAlias = Mapping[str, int] | Sequence[Item | NewItem]

class Step:
    """One step of a commit."""

class Done:
    """How a commit went. It is true if it was done."""

    @property
    def reason(self) -> str | None: ...
    @property
    def made(self) -> list[Any]:
        """The entities and unique items that it made."""
    def __bool__(self) -> bool: ...

class Character:
    """A player's character, online or not."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def online(self) -> bool: ...
    @property
    def zone(self) -> str | None: ...

class Table:
    """A saved map from strings to dicts, stored row by row."""

    def __getitem__(self, key: str) -> dict[str, Any]: ...
    def __setitem__(self, key: str, row: dict[str, Any]) -> None: ...
    def __delitem__(self, key: str) -> None: ...
    def __contains__(self, key: str) -> bool: ...
    def __len__(self) -> int: ...
    def get(self, key: str, default: Any = None) -> Any: ...
    def pop(self, key: str, default: Any = ...) -> Any: ...
    def rows(
        self, order: str | None = None, reverse: bool = False, limit: int = 100, offset: int = 0, **equal: Any
    ) -> list[tuple[str, dict[str, Any]]]: ...
    def rank(self, key: str, order: str, reverse: bool = False) -> int | None:
        """The row's place in that order, from 1."""

class Entity:
    """Another entity. Its public properties and behaviors' states read as attributes."""

    @property
    def id(self) -> str: ...
    @property
    def template(self) -> str: ...
    @property
    def zone(self) -> str: ...
    @property
    def x(self) -> int: ...
    @property
    def y(self) -> int: ...
    @property
    def area(self) -> tuple[int, int, int, int]:
        """(left, top, right, bottom) of its map object, all included; or else of the tile that it is on."""
    def __getattr__(self, name: str) -> Any: ...
    def distance_to(self, other: Entity | str) -> int:
        """The larger of the two axis distances."""
    def nearby(self, range: int, template: str | None = None) -> list[Entity]:
        """The others within `range`, nearest first; with `template`, only those that are or extend it."""
    def count(self, item: Item | str) -> int:
        """How many are in the bag."""
    def items(self, name: str | None = None) -> list[Item]:
        """What is in the bag, and then what is equipped."""
    def equipped(self, item: Item | str) -> bool:
        """Whether that item, or a tool of that kind, is in use."""
    def level(self, skill: str) -> int: ...
    def xp(self, skill: str) -> int: ...
    def stat(self, path: str) -> Any:
        """The value in effect of a numeric property or setting, such as "armour" or "health.max"."""
    @property
    def effects(self) -> dict[str, dict[str, Any]]:
        """Each effect on it, with its `until` and `stacks`."""

class Self(Entity):
    """The entity that the script is on. Its properties and behaviors' settings can be assigned."""

    def __setattr__(self, name: str, value: Any) -> None: ...
    def interrupt(self) -> None:
        """Ends this script's other waiting handlers on this entity."""
    def after(self, ms: float, name: str, /, **args: Any) -> None:
        """Calls `on_NAME(self, self, **args)` once, later. The timer is saved."""
    def walk(self, x: int, y: int) -> bool:
        """Waits for the walk to end, and says whether it arrived."""
    def say(self, text: str) -> None: ...
    def despawn(self) -> None: ...
    def equip(self, item: Item | str) -> Done: ...
    def unequip(self, item: Item | str) -> Done: ...
    def every(self, when: str | None, name: str, /, tz: str = "UTC", **args: Any) -> None:
        """Calls `on_NAME(self, self, **args)` at the times of a cron pattern. None ends that."""
    def may_chat(self, text: str) -> str | None:
        """Spends the player's chat allowance, or gives the word for why it cannot."""

def public(handler: _Handler) -> _Handler:
    """Lets other players ask for a `perform_` of a player's entity."""

def when_dead(handler: _Handler) -> _Handler:
    """Lets players ask for a `perform_` while its entity is dead."""

def commit(*steps: Step) -> Done:
    """Does all of the steps or none, in one durable write, and waits for it."""

def transfer(giver: Entity | str | None, taker: Entity | str | None, goods: Goods) -> Step:
    """Moves goods. None as the giver makes them, and as the taker destroys them."""

def change(
    target: Entity | Item | str, expect: dict[str, Any] = ..., set: dict[str, Any] = ..., add: dict[str, Any] = ...
) -> Step:
    """Changes an entity's properties or settings, or a unique item's properties, if they are as expected."""

def create(template: str, x: int, y: int, set: dict[str, Any] = ..., goods: Goods = ...) -> Step: ...
def remove(entity: Entity | str) -> Step: ...
def put(table: Table | str, key: str, row: dict[str, Any] | None, expect: dict[str, Any] | None = ...) -> Step:
    """Sets a row of one of `self`'s tables, or with None deletes it, if it is still `expect`."""

def post(
    giver: Entity | str | None, to: Entity | Character | str, goods: Goods, message: str | None = None, /, **args: Any
) -> Step:
    """Sends a parcel, which arrives once. Then `on_MESSAGE(self, sender, goods, **args)` runs."""

def new_item(item: str, /, **data: Any) -> NewItem: ...
def service(name: str) -> Entity: ...
def call(target: Entity | Character | str, name: str, /, **args: Any) -> Any:
    """Waits for `on_NAME(self, sender, **args)` on an entity anywhere. Gives what it returns, or None."""

def character(name_or_id: Entity | str) -> Character | None:
    """Waits, and gives the character with this name or id."""

def entity(id: str | None) -> Entity | None:
    """The entity with this id, if it is in this zone."""

def find(name: str) -> Entity | None:
    """The entity made from this zone's map object of this name."""

def sleep(ms: float) -> None:
    """Waits, while the entity's other handlers run."""

def wait_for(name: str, timeout: float | None = None) -> dict[str, Any] | None:
    """Waits for the message `name`. Gives its arguments and `sender`, or None on a timeout."""

def send(target: Entity | str, name: str, /, **args: Any) -> None:
    """Calls the target's `on_NAME(self, sender, **args)`."""

def spawn(template: str, x: int, y: int, set: dict[str, Any] | None = None, save: bool = True) -> Entity:
    """Makes an entity in this zone. `on_child_gone` tells of its end."""

def affect(target: Entity | str, name: str, ms: float | None = None) -> None:
    """Starts an effect, or starts its time again and adds a stack."""

def cure(target: Entity | str, name: str) -> None:
    """Ends an effect, with all its stacks."""

def hurt(target: Entity | str, n: int, by: Entity | str | None = None) -> None:
    """With `by`, that entity is blamed in place of this one."""

def heal(target: Entity | str, n: int) -> None: ...
def teleport(target: Entity | str, zone: str, x: int, y: int) -> None: ...
def ban(who: Entity | str, reason: str, ms: int | None = None) -> None: ...
def mute(who: Entity | str, reason: str, ms: int | None = None) -> None: ...
def population(zone: str) -> int: ...
def grant_xp(target: Entity | str, skill: str, n: int) -> None: ...
def tell(
    players: Entity | Character | str | Sequence[Entity | Character | str] | None,
    text: str,
    channel: str | None = None,
    sender: Entity | Character | str | None = None,
) -> None:
    """A line of chat that only these players get, or with None all who are online."""

def exchange(
    player: Entity | str,
    take: dict[str, int] = ...,
    give: dict[str, int] = ...,
    expect: dict[str, Any] = ...,
    set: dict[str, Any] = ...,
) -> bool:
    """Changes a player's items and properties, all or nothing and durably. Waits, and says whether it did."""

def ask(player: Entity | str, name: str, /, **args: Any) -> Any:
    """Waits for the player's client: None if it refuses or is silent, else its value, or True."""

def is_open(x: int, y: int) -> bool:
    """Whether one can stand there: it is on the map, and holds no wall and nothing solid."""

def random_tile(area: tuple[int, int, int, int] | list[int]) -> tuple[int, int] | None:
    """An open tile within (left, top, right, bottom), by the world's seed. None if there is none."""

def tile(layer: str, x: int, y: int) -> str | int:
    """The tile's class in its tileset, else its gid. 0 for none."""

def paint(layer: str, x: int, y: int, tile: str | int) -> Step:
    """A step that changes a cell of a tile layer to a class or a gid, or with 0 clears it."""

def notify(hook: str, /, **json: Any) -> None:
    """POSTs the keywords, as JSON, to a hook in the server's settings. It does not wait."""

def show(player: Entity | str, name: str, title: str | None = None, body: list[Any] = ...) -> None:
    """Opens a panel in the player's client, or replaces what the one of that name shows."""

def hide(player: Entity | str, name: str) -> None:
    """Closes a panel."""

def play(name: str, to: Entity | str | None = None) -> None:
    """Plays a sound of `art/sounds.json` for all who see this entity, or for one player."""

def hidden(handler: Any) -> Any:
    """Keeps a `perform_` out of the game page's menus and buttons. A client can still send it."""

def item_entry(item: Any) -> dict[str, Any]:
    """One of `entity.items()` as a dict, to keep or show: `item`, `count`, and if unique `id` and public `data`."""

def item_info(name: str) -> dict[str, Any] | None:
    """The `name`, `was`, `stack`, `bound` and `unique` of the item that has or had this name. None if there is none."""

def is_a(entity: Entity, template: str) -> bool:
    """Whether the entity's template is this one, or extends it."""

def kit_setting(path: str, *keys: str) -> Any:
    """The setting `MODULE.KEY`, or what `keys` lead to in it. None if they lead nowhere, or the module is off."""

def kit_text(path: str, /, **values: Any) -> str:
    """The text `MODULE.KEY`, with its placeholders filled."""

def random_int(a: int, b: int) -> int:
    """From `a` to `b`, both included, by the world's seed."""

def now() -> int:
    """The world's clock, counted from the Unix epoch."""

class Handle(Entity):
    """An entity in a test. Its private state reads too, and assigning to it is an admin's edit."""

    def __setattr__(self, name: str, value: Any) -> None: ...

class Player(Handle):
    """A player in a test, with a client."""

    @property
    def asked(self) -> Any:
        """The oldest open question, or None. It is a dict of `action`, `args` and `from`."""
    @property
    def panels(self) -> dict[str, Any]:
        """The open panels by name, each a dict of `title`, `body` and `from`."""
    @property
    def sounds(self) -> list[str]:
        """The name of every sound that reached this player."""
    @property
    def heard(self) -> list[str]:
        """Every line of chat that reached this player."""
    @property
    def value(self) -> Any:
        """The value of the last request that was accepted, or None."""
    def act(self, action: str, /, **args: Any) -> str:
        """Gives "accepted" or the refusal's word."""
    def interact(self, target: Entity | str, name: str, /, **args: Any) -> str:
        """Gives "accepted" or the refusal's word."""
    def answer(self, value: Any = True) -> None: ...
    def decline(self) -> None: ...
    def sees(self, entity: Entity | str) -> bool: ...
    def walk(self, x: int, y: int) -> bool:
        """Walks there while time passes, and says whether it arrived."""
    def approach(self, target: Entity | str) -> bool:
        """Walks to within a step of the target while time passes, and says whether it arrived."""
    def leave(self) -> None: ...

class World:
    """The fresh world that a test is given."""

    def spawn(
        self, template: str, x: int, y: int, zone: str | None = None, set: dict[str, Any] | None = None
    ) -> Handle: ...
    def join(self, name: str, x: int | None = None, y: int | None = None, zone: str | None = None) -> Player: ...
    def advance(self, ms: float) -> None:
        """Passes virtual time."""
    def find(self, name: str, zone: str | None = None) -> Handle | None:
        """The entity made from the map object of this name."""
    def all(self, template: str, zone: str | None = None) -> list[Handle]:
        """Every entity that is or extends the template."""
    def entity(self, id: Entity | str) -> Handle | None:
        """The entity, if it is still in the world."""
    def place(self, entity: Entity | str, x: int, y: int, zone: str | None = None) -> None: ...
    def give(self, player: Entity | str, item: str, count: int = 1) -> None: ...
    def erase(self, player: Entity | str) -> None:
        """Erases a player's account and character, as staff can."""
    def notified(self, hook: str) -> list[dict[str, Any]]:
        """What scripts have sent to a hook since the last start."""
    def together(self) -> AbstractContextManager[None]:
        """Inside this `with`, every request is delivered before any commit returns."""
    def save(self) -> None:
        """Makes everything durable. Inside `together`, it lets the commits that wait return."""
    def crash(self) -> None:
        """Restarts with only what was durable. Players must join again."""
    def set_date(self, date: str) -> None:
        """Sets the clock, as in "2027-01-02T17:59Z"."""
    def restart(self) -> None:
        """Saves, stops and starts the server. Players must join again."""
