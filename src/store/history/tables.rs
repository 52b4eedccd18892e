//! The history's tables, and how entries get into them.

use std::{
    collections::BTreeMap,
    sync::LazyLock,
    time::{SystemTime, UNIX_EPOCH},
};

use crate::{
    model::{HistoryEntry, Id, Millis},
    store::{
        error::Result,
        format,
        sql::{
            Cell, Db, Shape,
            Storage::{Float, Int, Text},
        },
    },
};

pub static HISTORY: LazyLock<Shape> = LazyLock::new(|| {
    let what = [("giver", Text), ("taker", Text), ("item", Text), ("count", Int), ("id", Text), ("cause", Text)];
    Shape::new("dormouse_history", 1, [("serial", Int), ("block", Int), ("at", Int)].into_iter().chain(what))
});

/// What the entries that were pruned add up to. A stack's `id` is empty.
pub static OPENING: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new("dormouse_opening", 3, [("owner", Text), ("item", Text), ("id", Text), ("count", Int), ("at", Int)])
});

/// Each writer has rows of its own, so that no node waits for another. They are floats, which cannot overflow.
pub static FLOW: LazyLock<Shape> = LazyLock::new(|| {
    let key = [("step", Int), ("at", Int), ("item", Text), ("cause", Text), ("boot", Int)];
    Shape::new("dormouse_flow", key.len(), key.into_iter().chain([("made", Float), ("destroyed", Float)]))
});

/// The number of the last entry that each start of a server has committed.
pub static WRITTEN: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_history_written", 1, [("boot", Int), ("number", Int)]));

/// Each index begins with the block, so a commit changes only its last few pages, however many owners it is about.
/// A search then looks into each block.
pub const ENTRIES_IN_A_BLOCK: i64 = 1 << 14;

pub const MINUTE: Millis = 60_000;
pub const HOUR: Millis = 60 * MINUTE;

/// The cause of the entries that account for what was held before there was a history of it.
pub const OPENING_BALANCE: &str = "opening balance";

const SWITCH: &str = "history";

pub fn create_indexes(db: &mut Db) -> Result<()> {
    for column in ["giver", "taker", "id"] {
        let on = format!("dormouse_history (block, {column}, serial) WHERE {column} IS NOT NULL");
        db.execute(&format!("CREATE INDEX dormouse_history_by_{column} ON {on}"), &[])?;
    }
    if db.dialect().has_sequences {
        db.execute("CREATE SEQUENCE dormouse_history_serial OWNED BY dormouse_history.serial", &[])?;
    }
    format::put(db, SWITCH, false)
}

pub fn is_on(db: &mut Db) -> Result<bool> {
    format::get(db, SWITCH)
}

/// Says whether that changed it. Of several nodes that do this at once, only one is told so.
pub fn switch(db: &mut Db, on: bool) -> Result<bool> {
    let sql = "UPDATE dormouse_meta SET value = $2 WHERE key = $1 AND value <> $2 RETURNING key";
    Ok(db.one(sql, &[SWITCH.into(), on.to_string().into()], |_| Ok(()))?.is_some())
}

/// For what the store does by itself, outside any zone's time.
pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

pub fn int(number: u64) -> Cell<'static> {
    Cell::Int(number.try_into().unwrap_or(i64::MAX))
}

/// Adds those of a writer's numbered entries that no earlier try has committed.
pub fn append_once(db: &mut Db, boot: u32, entries: &[(u64, HistoryEntry)]) -> Result<()> {
    let (Some((last, _)), key) = (entries.last(), int(boot.into())) else { return Ok(()) };
    let sql = format!("{} WHERE boot = $1", WRITTEN.select());
    let written = db.one(&sql, std::slice::from_ref(&key), |row| row[1].int())?.unwrap_or(0u64);
    db.upsert(&WRITTEN, [key, int(*last)])?;
    let new = entries.iter().filter(|(number, _)| *number > written).map(|(_, entry)| entry);
    append(db, boot, &new.collect::<Vec<_>>())
}

/// `boot` is 0 for the store's own entries.
pub fn append(db: &mut Db, boot: u32, entries: &[&HistoryEntry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let id = |id: Option<Id>| id.map_or(Cell::Null, Cell::from);
    let rows = serials(db, entries.len())?.into_iter().zip(entries).flat_map(|(serial, entry)| {
        let (block, item, cause) =
            (Cell::Int(serial / ENTRIES_IN_A_BLOCK), (*entry.item).into(), (*entry.cause).into());
        [
            Cell::Int(serial),
            block,
            int(entry.at),
            id(entry.from),
            id(entry.to),
            item,
            int(entry.count),
            id(entry.id),
            cause,
        ]
    });
    db.upsert(&HISTORY, rows)?;

    let mut flows = BTreeMap::<_, [f64; 2]>::new();
    for entry in entries.iter().filter(|entry| entry.from.is_none() || entry.to.is_none()) {
        for step in [MINUTE, HOUR] {
            let sums = flows.entry((step, entry.at - entry.at % step, &*entry.item, &*entry.cause)).or_default();
            sums[usize::from(entry.to.is_none())] += entry.count as f64;
        }
    }
    let rows = flows.into_iter().flat_map(|((step, at, item, cause), [made, destroyed])| {
        [int(step), int(at), item.into(), cause.into(), int(boot.into()), Cell::Float(made), Cell::Float(destroyed)]
    });
    db.accumulate(&FLOW, &["made", "destroyed"], rows)
}

fn serials(db: &mut Db, count: usize) -> Result<Vec<i64>> {
    if db.dialect().has_sequences {
        let sql = "SELECT nextval('dormouse_history_serial') FROM generate_series(1, $1) ORDER BY 1";
        return db.all(sql, &[int(count as u64)], |row| row[0].int());
    }
    let last: Option<i64> = db.one("SELECT coalesce(max(serial), 0) FROM dormouse_history", &[], |row| row[0].int())?;
    Ok((last.unwrap_or(0) + 1..).take(count).collect())
}

/// A row of [`HISTORY`], with its serial.
pub fn read(row: &[Cell]) -> Result<(i64, HistoryEntry)> {
    let id = |cell: &Cell| (*cell != Cell::Null).then(|| cell.id()).transpose();
    let entry = HistoryEntry {
        at: row[2].int()?,
        from: id(&row[3])?,
        to: id(&row[4])?,
        item: row[5].text()?.into(),
        count: row[6].int()?,
        id: id(&row[7])?,
        cause: row[8].text()?.into(),
    };
    Ok((row[0].int()?, entry))
}

/// A row of [`OPENING`], as the entry that it stands for.
pub fn read_opening(row: &[Cell]) -> Result<HistoryEntry> {
    let (owner, count) = (row[0].id()?, row[3].int::<i64>()?);
    Ok(HistoryEntry {
        at: row[4].int()?,
        from: (count < 0).then_some(owner),
        to: (count >= 0).then_some(owner),
        item: row[1].text()?.into(),
        count: count.unsigned_abs(),
        id: (!row[2].text()?.is_empty()).then(|| row[2].id()).transpose()?,
        cause: OPENING_BALANCE.into(),
    })
}
