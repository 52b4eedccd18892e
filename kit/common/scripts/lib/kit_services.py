"""What the kit's services share."""

RETRY_MS = 1000
POSTPONE_MS = 3_600_000


def expire_rows(table: Table, expire: Any):
    """For `on_start`: hands each row to `expire` once its `ends_at` has come. Send `row_added` for each new one."""
    while True:
        first = table.rows(order="ends_at", limit=1)
        if not first or first[0][1]["ends_at"] > now():
            wait_for("row_added", timeout=first[0][1]["ends_at"] - now() if first else None)
        elif not expire(*first[0]):
            # Its owner may have too many parcels waiting, which must hold up nobody else's rows.
            key, row = first[0]
            commit(put(table, key, {**row, "ends_at": now() + POSTPONE_MS}, expect=row))
            sleep(RETRY_MS)


def drain(table: Table, undo: Any, **equal: Any):
    """Hands each matching row to `undo`, which must delete it or make it match no more, and say whether it did."""
    while found := table.rows(limit=1, **equal):
        if not undo(*found[0]):
            sleep(RETRY_MS)


def begin_forgetting(self: Self, id: str):
    """For `on_erased`, where that takes many commits. `on_forget` does the work, and ends with `end_forgetting`."""
    self.forgetting.append(id)
    send(self, "forget", id=id)


def resume_forgetting(self: Self):
    """For `on_start`: a restart may have cut the work short."""
    for id in self.forgetting:
        send(self, "forget", id=id)


def end_forgetting(self: Self, id: str):
    self.forgetting = [other for other in self.forgetting if other != id]
