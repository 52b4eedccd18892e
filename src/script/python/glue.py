# What rewritten code calls. A program gets only the functions that it names.
# `_dm_held` and the names that are not defined here are served by run.rs, and program.rs fills in `_dm_classes`.


# Ends the run if a copy of the value, with every repeat of its parts, would not fit in a script's memory.
# It goes a level at a time, inside built-ins, so that its steps do not grow with the value's length.
def _dm_weigh_all(value, indent=0, gap=0):
    from collections import deque
    from itertools import batched, chain, compress, repeat

    def pick(kinds):
        return list(compress(items, map(isinstance, items, repeat(kinds))))

    items, size, seen = [value], 0, set()
    views = type({}.keys()), type({}.values()), type({}.items())
    # A copy goes no deeper.
    for at in range(100):
        # Measuring a long string or number takes a while, so this stops as soon as it can.
        for new in chain(batched(pick((str, bytes)), 100), batched(pick(int), 100)):
            if isinstance(new[0], int):
                size += len(hex(max(max(new), -min(new)))) // 32 * 16 * len(new)
            else:
                size += sum(map(len, new))
            if size > 16 << 20:
                _dm_too_large()
        new = pick((list, tuple, dict, set, frozenset, deque, views)) + [item.values() for item in pick(dict)]
        if _dm_classes[0]:
            # Objects often refer back to each other, so each is followed from one level only.
            kinds = tuple([kind for kind in set(map(type, items)) if kind.__name__ in _dm_classes[0]])
            items = [item for item in pick(kinds) if id(item) not in seen]
            seen.update(map(id, items))
            new += [[getattr(item, name) for name in _dm_classes[1] if hasattr(item, name)] for item in items]
        size += 256 * len(new) + sum(map(len, new)) * (32 + gap + indent * at)
        if size > 16 << 20:
            _dm_too_large()
        items = list(chain(*new))
        if not items:
            break
    return value


# The same, and quick for the usual small value.
def _dm_weigh(value):
    if isinstance(value, (str, int, float)) or type(value) is type(int) or value is None:
        return value
    items = [value]
    for item in items:
        if isinstance(item, (list, tuple, dict)) and len(items) + len(item) < 64:
            items.extend(item)
            if isinstance(item, dict):
                items.extend(item.values())
        elif not (
            (isinstance(item, str) and len(item) < 1 << 16)
            or (isinstance(item, (int, float)) and abs(item) < 1e300)
            or type(item) is type(int)
            or item is None
        ):
            return _dm_weigh_all(value)
    return value


def _dm_dumps(call):
    def dumps(*args, **named):
        indent, gaps = named.get("indent"), named.get("separators")
        indent = len(indent) if isinstance(indent, str) else max(indent, 0) if isinstance(indent, int) else 0
        gap = sum([len(item) for item in gaps if isinstance(item, str)]) if isinstance(gaps, (list, tuple)) else 0
        _dm_weigh_all([args, named.get("obj")], indent, gap)
        return call(*args, **named)

    return dumps


# A program whose values are all known to be small goes without the weighing, which is most of what a run copies.
def _dm_set_light(target, name, value):
    if type(target) is not type(int) or not _dm_assign(target, name, value):
        setattr(target, name, value)


def _dm_set(target, name, value):
    _dm_set_light(target, name, _dm_weigh(value) if type(target) is type(int) else value)


def _dm_put(target, name, value):
    key = type(target) is type(int) and _dm_assign(target, name, _dm_weigh(value))
    if not key:
        setattr(target, name, value)
    elif key is not True:
        _dm_held[key] = value if isinstance(value, (list, dict)) else list(value)


# A list or map of the entity's own arrives as `(..., key)`, so that every read gives one object.
def _dm_hold(value):
    if type(value) is not tuple or len(value) != 2 or value[0] is not ...:
        return value
    if value[1] not in _dm_held:
        _dm_held[value[1]] = _dm_fetch(value[1])
    return _dm_held[value[1]]


# Changes `old` in place, as deep as it can, so that names bound before a wait stay true after it.
def _dm_merge(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        new = {key: _dm_merge(old.get(key), value) for key, value in new.items()}
        old.clear()
        old.update(new)
    elif isinstance(old, list) and isinstance(new, list):
        spare = [item for item in old if isinstance(item, (list, dict))]
        for at, item in enumerate(new):
            if item in spare:
                new[at] = spare.pop(spare.index(item))
            elif len(old) == len(new) and old[at] in spare and old[at] not in new:
                new[at] = _dm_merge(spare.pop(spare.index(old[at])), item)
        old.clear()
        old.extend(new)
    else:
        return new
    return old


def _dm_waiting(call):
    def wait(*args, **named):
        _dm_store(_dm_weigh(_dm_held))
        result = call(*args, **named)
        for key, value in _dm_changed():
            if value is None:
                _dm_held.pop(key, None)
            else:
                _dm_held[key] = _dm_merge(_dm_held.get(key), value)
        return result

    return wait


# Lets a behavior's entry be read with a computed key, as in `player.skills[name]`.
def _dm_item(owner, key):
    return getattr(owner, key) if type(owner) is type(int) and isinstance(key, str) else owner[key]


def _dm_is_table(value):
    return type(value) is type(int) and value.__name__.startswith("<table ")


def _dm_key(key):
    if not isinstance(key, str):
        raise TypeError(f"a table's keys are strings, not {type(key).__name__}")
    return key


# A table's `get` and `pop`.
class _dm_Rows:
    def __init__(self, table):
        self.table = table

    def get(self, key, default=None):
        row = _dm_row(self.table, _dm_key(key), True)
        return default if row is None else _dm_hold((..., row)) if type(row) is int else row

    def pop(self, key, *default):
        row = _dm_row(self.table, _dm_key(key), False)
        if row is None and not default:
            raise KeyError(key)
        if row is None:
            return default[0]
        value = _dm_hold((..., row)) if type(row) is int else row
        _dm_assign(self.table, key, None)
        if type(row) is int:
            _dm_held.pop(row)
        return value


def _dm_rows(value):
    return _dm_Rows(value) if _dm_is_table(value) else value


def _dm_entry(owner, key):
    if not _dm_is_table(owner):
        return _dm_hold(_dm_item(owner, key))
    row = _dm_Rows(owner).get(key)
    if row is None:
        raise KeyError(key)
    return row


def _dm_set_entry(owner, key, value):
    if not _dm_is_table(owner):
        owner[key] = value
    elif isinstance(value, dict):
        _dm_put(owner, _dm_key(key), value)
    else:
        raise TypeError(f"a table's rows are dicts, not {type(value).__name__}")


def _dm_has(key, owner):
    return _dm_row(owner, _dm_key(key), False) is not None if _dm_is_table(owner) else key in owner


def _dm_len(value):
    return _dm_method(value, "__len__") if _dm_is_table(value) else len(value)


# A failure has to be false, and so has no fields. Its reason is in the name of its class.
def _dm_failure(value):
    if not isinstance(value, tuple) or value or not repr(value).startswith("<failed: "):
        return value
    from collections import namedtuple

    return namedtuple("Failure", "reason made")(repr(value)[9:-3], [])


# The host's objects in a `with`.
class _dm_With:
    def __init__(self, target):
        self.target = target

    def __enter__(self):
        return _dm_method(self.target, "__enter__")

    def __exit__(self, kind, error, trace):
        _dm_method(self.target, "__exit__")


def _dm_context(value):
    return _dm_With(value) if type(value) is type(int) else value


def _dm_dated(owner, name):
    from datetime import date, datetime

    def make(timestamp, tz=None):
        return _dm_date(owner is date, _dm_weigh(timestamp), _dm_weigh(tz))

    if owner is not date and owner is not datetime:
        return getattr(owner, name)
    return (lambda: datetime.now()) if name == "utcnow" else make


def _dm_id(value):
    return getattr(value, "id", value) if type(value) is type(int) else value


# The interpreter makes a list of a generator expression.
def _dm_next(items, *default):
    return next(iter(items), *default)


# The interpreter's `join` takes memory without asking. `bytes` asks.
def _dm_join(between):
    def join(items):
        if isinstance(between, (str, bytes)):
            items = list(items)
            try:
                size = sum(map(len, items))
            except TypeError:  # `join` names the item at fault.
                size = 0
            bytes(size + len(between) * len(items))
        return between.join(items)

    return join


def _dm_splice(items, start, stop, middle):
    start = len(items[: start or 0])
    tail = list(middle) + items[max(start, len(items[:stop])) :]
    while len(items) > start:
        items.pop()
    items.extend(tail)


# The interpreter cannot ask the host anything from inside a built-in, so these call the function themselves.
def _dm_sorted(items, key=None, reverse=False):
    items = list(items)
    keys = [key(item) for item in items] if key else items
    return [items[at] for at in sorted(range(len(items)), key=lambda at: keys[at], reverse=reverse)]


def _dm_sort(items):
    def sort(**named):
        ordered = _dm_sorted(items, **named)
        items.clear()
        items.extend(ordered)

    return sort if isinstance(items, list) else items.sort


def _dm_pick(pick):
    def best(*items, key=None, **named):
        items = list(items[0] if len(items) == 1 else items)
        if not items or not key:
            return pick(items, **named)
        keys = [key(item) for item in items]
        return items[pick(range(len(items)), key=lambda at: keys[at])]

    return best


def _dm_map(call, *columns):
    return iter([call(*row) for row in zip(*columns)])


def _dm_filter(keep, items):
    return iter([item for item in items if (keep(item) if keep else item)])
