//! Items with data of their own. The id is the key, so "exactly one place" is the database's rule too.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use super::{
    error::{Error, Result},
    format::json,
    sql::{
        Cell, Db, Shape,
        Storage::{Json, Text},
    },
};
use crate::model::{Holding, Id, Unique};

pub static UNIQUE_ITEM: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new(
        "dormouse_unique_item",
        1,
        [("id", Text), ("owner", Text), ("place", Text), ("item", Text), ("data", Json)],
    )
});

const OWNERS_AT_ONCE: usize = 256;

/// Takes each owner, with whether it loses all that it had, and its changes. Gives how many rows changed.
pub fn write<'a>(db: &mut Db, owners: impl Iterator<Item = (Id, bool, &'a BTreeMap<Id, Holding>)>) -> Result<usize> {
    let (mut cleared, mut gone, mut held) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (owner, clears, items) in owners {
        cleared.extend(clears.then_some(owner));
        for (id, holding) in items {
            match &holding.unique {
                Some(unique) if holding.count > 0 => drop(held.insert(*id, (owner, holding, unique))),
                _ => gone.push(*id),
            }
        }
    }
    for owners in cleared.chunks(OWNERS_AT_ONCE) {
        // Padded, so that there are few statements to prepare.
        let owners = owners.iter().cycle().take(owners.len().next_power_of_two()).map(|id| Cell::from(*id));
        let owners: Vec<_> = owners.collect();
        let marks: Vec<_> = (1..=owners.len()).map(|n| format!("${n}")).collect();
        db.execute(&format!("DELETE FROM {} WHERE owner IN ({})", UNIQUE_ITEM.table, marks.join(", ")), &owners)?;
    }
    gone.retain(|id| !held.contains_key(id));
    db.delete(&UNIQUE_ITEM, 1, gone.iter().map(|id| Cell::from(*id)))?;
    let rows = held.iter().flat_map(|(id, (owner, Holding { place, item, .. }, unique))| {
        [(*id).into(), (*owner).into(), (**place).into(), (**item).into(), json(&unique.data).into()]
    });
    db.upsert(&UNIQUE_ITEM, rows)?;
    Ok(gone.len() + held.len())
}

/// Gives each unique item, with its owner, whose row meets a condition.
pub fn read(db: &mut Db, condition: &str, parameters: &[Cell], mut each: impl FnMut(Id, Holding)) -> Result<()> {
    db.each(&format!("{} WHERE {condition}", UNIQUE_ITEM.select()), parameters, |row| {
        let id = row[0].id()?;
        let damaged = |fault| Error::failed(format!("the row of the item {id} is damaged: {fault}"));
        let unique = Some(Unique { id, data: Arc::new(serde_json::from_str(row[4].text()?).map_err(damaged)?) });
        each(row[1].id()?, Holding { place: row[2].text()?.into(), item: row[3].text()?.into(), count: 1, unique });
        Ok(())
    })
}
