//! What the history adds up to, and how it is kept equal to the holdings when the store itself changes either.

use std::collections::{BTreeMap, btree_map::Entry};

use super::tables::{self, FLOW, HISTORY, HOUR, MINUTE, OPENING, OPENING_BALANCE, int};
use crate::{
    model::{HistoryEntry, Holding, Id, Millis, Name},
    store::{
        error::Result,
        goods,
        sql::{Cell, Db},
    },
};

/// Sums by the minute are kept for this long, and those by the hour as long as the entries.
pub const MINUTES_KEPT: Millis = 72 * HOUR;

/// By owner, item and unique id. None is zero.
#[derive(Default)]
pub struct Balances(pub BTreeMap<(Id, Name, Option<Id>), i128>);

impl Balances {
    pub fn add(&mut self, owner: Id, item: &Name, id: Option<Id>, count: i128) {
        match self.0.entry((owner, item.clone(), id)) {
            Entry::Occupied(sum) if *sum.get() == -count => _ = sum.remove(),
            Entry::Occupied(sum) => *sum.into_mut() += count,
            Entry::Vacant(place) if count != 0 => _ = place.insert(count),
            Entry::Vacant(_) => {}
        }
    }

    /// `sign` is 1 or -1.
    pub fn hold(&mut self, owner: Id, held: &Holding, sign: i128) {
        self.add(owner, &held.item, held.unique.as_ref().map(|unique| unique.id), sign * i128::from(held.count));
    }

    pub fn enter(&mut self, entry: &HistoryEntry, sign: i128) {
        for (owner, sign) in [(entry.to, sign), (entry.from, -sign)] {
            owner.into_iter().for_each(|owner| self.add(owner, &entry.item, entry.id, sign * i128::from(entry.count)));
        }
    }

    /// Writes each as goods made or destroyed, if there is a history.
    pub fn record(&self, db: &mut Db, cause: &str) -> Result<()> {
        if self.0.is_empty() || !tables::is_on(db)? {
            return Ok(());
        }
        let (at, cause) = (tables::now(), Name::from(cause));
        let entries = self.0.iter().map(|((owner, item, id), count)| HistoryEntry {
            at,
            from: (*count < 0).then_some(*owner),
            to: (*count > 0).then_some(*owner),
            item: item.clone(),
            count: count.unsigned_abs().try_into().unwrap_or(u64::MAX),
            id: *id,
            cause: cause.clone(),
        });
        tables::append(db, 0, &entries.collect::<Vec<_>>().iter().collect::<Vec<_>>())
    }
}

/// What is held beyond what the history accounts for, and how many entries that has.
fn discrepancies(db: &mut Db) -> Result<(Balances, u64)> {
    let (mut balances, mut entries) = (Balances::default(), 0);
    db.each(&OPENING.select(), &[], |row| tables::read_opening(row).map(|entry| balances.enter(&entry, -1)))?;
    db.each(&HISTORY.select(), &[], |row| {
        entries += 1;
        tables::read(row).map(|(_, entry)| balances.enter(&entry, -1))
    })?;
    goods::each(db, "TRUE", &[], |owner, held| balances.hold(owner, &held, 1))?;
    Ok((balances, entries))
}

/// Whether the history adds up to what is held.
pub struct Audit {
    pub entries: u64,
    /// In words. There are none if it does.
    pub discrepancies: Vec<String>,
}

impl Audit {
    pub fn of(db: &mut Db) -> Result<Self> {
        let (balances, entries) = discrepancies(db)?;
        let describe = |((owner, item, id), count): ((Id, _, Option<Id>), i128)| {
            let (which, way) = (id.map(|id| format!(" ({id})")), if count > 0 { "more" } else { "fewer" });
            format!("{owner} holds {} {way} {item}{} than its history gives it", count.abs(), which.unwrap_or_default())
        };
        Ok(Self { entries, discrepancies: balances.0.into_iter().map(describe).collect() })
    }
}

/// Switches the history on. If it was off, it accounts for all that happened meanwhile with opening balances.
pub fn open(db: &mut Db) -> Result<()> {
    if tables::switch(db, true)? { discrepancies(db)?.0.record(db, OPENING_BALANCE) } else { Ok(()) }
}

/// Deletes all that is held by the entities whose ids a query gives. None of them may be running.
pub fn destroy(db: &mut Db, owners: &str, parameters: &[Cell], cause: &str) -> Result<()> {
    let mut lost = Balances::default();
    goods::each(db, &format!("owner IN ({owners})"), parameters, |owner, held| lost.hold(owner, &held, -1))?;
    goods::clear_all(db, owners, parameters)?;
    lost.record(db, cause)
}

/// Folds into opening balances those of the oldest `most` entries that are from before `cutoff`.
/// Gives the time of the oldest entry that is left.
pub fn prune(db: &mut Db, cutoff: Millis, now: Millis, most: usize) -> Result<Option<Millis>> {
    let oldest = format!("SELECT serial FROM dormouse_history ORDER BY serial LIMIT {most}");
    let sql = format!("DELETE FROM dormouse_history WHERE serial IN ({oldest}) AND at < $1 RETURNING *");
    let (mut folded, mut at) = (Balances::default(), 0);
    db.each(&sql, &[int(cutoff)], |row| {
        let (_, entry) = tables::read(row)?;
        at = at.max(entry.at);
        folded.enter(&entry, 1);
        Ok(())
    })?;
    let key = |(owner, item, id): &(Id, Name, Option<Id>)| -> [Cell<'static>; 3] {
        [(*owner).into(), item.to_string().into(), id.map_or("".into(), Cell::from)]
    };
    let count = |count: i128| Cell::Int(count.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    let rows = folded.0.iter().flat_map(|(it, sum)| key(it).into_iter().chain([count(*sum), int(at)]));
    db.accumulate(&OPENING, &["count"], rows)?;
    db.delete_if(&OPENING, 3, "count = 0", folded.0.keys().flat_map(key))?;
    let expired = format!("DELETE FROM {} WHERE step = $1 AND at < $2", FLOW.table);
    for (step, before) in [(MINUTE, cutoff.max(now.saturating_sub(MINUTES_KEPT))), (HOUR, cutoff)] {
        db.execute(&expired, &[int(step), int(before.saturating_sub(step))])?;
    }
    db.one("SELECT at FROM dormouse_history ORDER BY serial LIMIT 1", &[], |row| row[0].int())
}
