//! The rows that say who holds what.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{
    error::Result,
    format::ITEM,
    sql::{Cell, Db},
    table_rows::TABLE_ROW,
    uniques::{self, UNIQUE_ITEM},
};
use crate::model::{Holding, Id, Name};

/// Lets a million holdings of one item share its name.
#[derive(Default)]
struct Names(FxHashSet<Name>);

impl Names {
    fn share(&mut self, name: &str) -> Name {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Name::from(name);
            self.0.insert(name.clone());
            name
        })
    }
}

/// Gives each holding that meets a condition in SQL, with its owner.
pub fn each(db: &mut Db, condition: &str, parameters: &[Cell], mut each: impl FnMut(Id, Holding)) -> Result<()> {
    each_stack(db, condition, parameters, &mut each)?;
    uniques::read(db, condition, parameters, each)
}

/// The same without unique items, for which format 1 has no table.
pub fn each_stack(db: &mut Db, condition: &str, parameters: &[Cell], mut each: impl FnMut(Id, Holding)) -> Result<()> {
    let mut names = Names::default();
    db.each(&format!("{} WHERE {condition}", ITEM.select()), parameters, |row| {
        let (place, item) = (names.share(row[1].text()?), names.share(row[2].text()?));
        each(row[0].id()?, Holding { place, item, count: row[3].int()?, unique: None });
        Ok(())
    })
}

pub fn cells<'a>(owner: Id, place: &'a str, item: &'a str, count: u64) -> [Cell<'a>; 4] {
    [owner.into(), place.into(), item.into(), Cell::Int(count.try_into().unwrap_or(i64::MAX))]
}

/// Adds to what is held.
pub fn add(db: &mut Db, holdings: Vec<(Id, Holding)>) -> Result<()> {
    let (mut stacks, mut unique) = (BTreeMap::<_, u64>::new(), BTreeMap::<Id, BTreeMap<Id, Holding>>::new());
    for (owner, held) in holdings {
        match &held.unique {
            Some(it) => drop(unique.entry(owner).or_default().insert(it.id, held)),
            None => {
                let count = stacks.entry((owner, held.place, held.item)).or_default();
                *count = count.saturating_add(held.count);
            }
        }
    }
    let rows = stacks.iter().flat_map(|((owner, place, item), count)| cells(*owner, place, item, *count));
    db.accumulate(&ITEM, &["count"], rows)?;
    uniques::write(db, unique.iter().map(|(owner, items)| (*owner, false, items))).map(drop)
}

/// Deletes these items from every bag.
pub fn discard(db: &mut Db, items: &[Name]) -> Result<()> {
    for table in [&ITEM.table, &UNIQUE_ITEM.table] {
        let sql = format!("DELETE FROM {table} WHERE item = $1");
        items.iter().try_for_each(|item| db.execute(&sql, &[(**item).into()]))?;
    }
    Ok(())
}

/// Deletes all that these entities hold.
pub fn clear(db: &mut Db, owners: &[Id]) -> Result<()> {
    owners.iter().try_for_each(|owner| clear_all(db, "$1", &[(*owner).into()]))
}

/// Deletes the goods and the tables' rows of the entities whose ids a query gives.
pub fn clear_all(db: &mut Db, owners: &str, parameters: &[Cell]) -> Result<()> {
    let delete = |table| format!("DELETE FROM {table} WHERE owner IN ({owners})");
    [&ITEM.table, &UNIQUE_ITEM.table, &TABLE_ROW.table]
        .into_iter()
        .try_for_each(|table| db.execute(&delete(table), parameters))
}

/// Moves all that one entity holds to the same places of another.
pub fn merge(db: &mut Db, giver: Id, taker: Id) -> Result<()> {
    let sql = "INSERT INTO item SELECT $2, place, item, count FROM item WHERE owner = $1 \
               ON CONFLICT (owner, place, item) DO UPDATE SET count = item.count + excluded.count";
    db.execute(sql, &[giver.into(), taker.into()])?;
    db.execute(
        &format!("UPDATE {} SET owner = $2 WHERE owner = $1", UNIQUE_ITEM.table),
        &[giver.into(), taker.into()],
    )?;
    clear(db, &[giver])
}
