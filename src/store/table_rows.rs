//! The rows of entities' tables.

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
use crate::model::{Id, Map, Name, TableRow};

pub static TABLE_ROW: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new("dormouse_table_row", 3, [("owner", Text), ("name", Text), ("key", Text), ("fields", Json)])
});

type Changes = BTreeMap<(Name, Name), Option<Arc<Map>>>;

/// Takes each owner, with whether it loses all that it had, and its changes. Gives how many rows changed.
pub fn write<'a>(db: &mut Db, owners: impl Iterator<Item = (Id, bool, &'a Changes)> + Clone) -> Result<usize> {
    let rows = owners.clone().flat_map(|(owner, _, rows)| rows.iter().map(move |(key, fields)| (owner, key, fields)));
    let key = |owner: Id, (table, key): &'a (Name, Name)| [owner.into(), Cell::from(&**table), Cell::from(&**key)];
    db.delete(&TABLE_ROW, 1, owners.filter(|(_, clears, _)| *clears).map(|(owner, ..)| owner.into()))?;
    db.delete(
        &TABLE_ROW,
        3,
        rows.clone().filter(|(.., fields)| fields.is_none()).flat_map(|(owner, at, _)| key(owner, at)),
    )?;
    let set = rows
        .clone()
        .filter_map(|(owner, at, fields)| Some(key(owner, at).into_iter().chain([json(fields.as_ref()?).into()])));
    db.upsert(&TABLE_ROW, set.flatten())?;
    Ok(rows.count())
}

/// Gives each row, with its owner, that meets a condition.
pub fn read(db: &mut Db, condition: &str, parameters: &[Cell], mut each: impl FnMut(Id, TableRow)) -> Result<()> {
    let mut table = Name::default();
    db.each(&format!("{} WHERE {condition}", TABLE_ROW.select()), parameters, |row| {
        let (owner, key) = (row[0].id()?, row[2].text()?);
        if row[1].text()? != &*table {
            table = row[1].text()?.into();
        }
        let damaged =
            |fault| Error::failed(format!("the row `{key}` of the table `{table}` of {owner} is damaged: {fault}"));
        let fields = Some(Arc::new(serde_json::from_str(row[3].text()?).map_err(damaged)?));
        each(owner, TableRow { table: table.clone(), key: key.into(), fields });
        Ok(())
    })
}
