"""What Dormouse gives to scripts and tests, for editors and type checkers.

Annotate a handler as `def perform_open(self: Self, player: Entity)`, or a test as
`def test_it(world: World)`, to have these completed. Times are milliseconds, places are tiles.
"""

from contextlib import AbstractContextManager
from typing import Any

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
    def __getattr__(self, name: str) -> Any: ...
    def distance_to(self, other: Entity | str) -> int:
        """The larger of the two axis distances."""
    def nearby(self, range: int, template: str | None = None) -> list[Entity]:
        """The others within `range`, nearest first; with `template`, only those that are or extend it."""
    def count(self, item: str) -> int:
        """How many are in the bag. Known for `self`, and for the player who asked."""
    def equipped(self, item: str) -> bool:
        """Whether that item, or a tool of that kind, is in use."""
    def level(self, skill: str) -> int: ...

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

def hurt(target: Entity | str, n: int) -> None: ...
def heal(target: Entity | str, n: int) -> None: ...
def teleport(target: Entity | str, zone: str, x: int, y: int) -> None: ...
def grant_xp(target: Entity | str, skill: str, n: int) -> None: ...
def tell(player: Entity | str, text: str) -> None:
    """A line of chat that only this player gets."""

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
