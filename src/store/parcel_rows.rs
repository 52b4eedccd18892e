//! The parcels that wait. Their goods are in the items' tables, with the parcel as their owner.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{
    error::{Error, Result},
    format::json,
    goods, history,
    layout::Layout,
    sql::{
        Cell, Db, Shape,
        Storage::{Int, Text},
    },
};
use crate::model::{Field, Id, Lot, Parcel, Row};

pub const PARCEL_TABLE: &str = "dormouse_parcel";

pub static PARCEL: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new(
        PARCEL_TABLE,
        2,
        [("recipient", Text), ("id", Text), ("giver", Text), ("posted_at", Int), ("letter", Text)],
    )
});

pub fn parcel_row(Parcel { id, to, giver, posted_at, letter, .. }: &Parcel) -> Box<Row> {
    let rest: [Field; 3] = [(*giver).into(), (*posted_at as i64).into(), letter.as_ref().map(json).into()];
    Row::put(PARCEL_TABLE, [(*to).into(), (*id).into()], rest)
}

/// In the order posted.
pub fn waiting_for(db: &mut Db, to: Id) -> Result<Vec<Parcel>> {
    let (mut parcels, parameters) = (BTreeMap::new(), [to.into()]);
    db.each(&format!("{} WHERE recipient = $1", PARCEL.select()), &parameters, |row| {
        let (id, is_set) = (row[1].id()?, |at: usize| !matches!(row[at], Cell::Null));
        let damaged = |fault| Error::failed(format!("the row of the parcel {id} is damaged: {fault}"));
        let letter = is_set(4).then(|| serde_json::from_str(row[4].text()?).map_err(damaged)).transpose()?;
        let giver = is_set(2).then(|| row[2].id()).transpose()?;
        parcels.insert(id, Parcel { id, to, giver, posted_at: row[3].int()?, letter, goods: Vec::new() });
        Ok(())
    })?;
    if parcels.is_empty() {
        return Ok(Vec::new());
    }
    let is_theirs = format!("owner IN (SELECT id FROM {PARCEL_TABLE} WHERE recipient = $1)");
    let mut add = |parcel: Id, lot: Lot| parcels.get_mut(&parcel).into_iter().for_each(|it| it.goods.push(lot.clone()));
    goods::each(db, &is_theirs, &parameters, |parcel, held| add(parcel, held.lot()))?;
    let mut parcels: Vec<_> = parcels.into_values().collect();
    parcels.sort_by_key(|parcel| parcel.posted_at);
    Ok(parcels)
}

/// An entity that parcels wait for.
pub struct Recipient {
    pub id: Id,
    pub parcels: u32,
    pub is_character: bool,
}

/// All of them, or just one.
pub fn recipients(db: &mut Db, only: Option<Id>) -> Result<Vec<Recipient>> {
    let (condition, parameters) = only.map_or(("", Vec::new()), |id| ("WHERE recipient = $1", vec![id.into()]));
    let accounts = "SELECT count(*) FROM account WHERE account.id = recipient";
    let sql = format!(
        "SELECT recipient, count(*), ({accounts}) FROM {PARCEL_TABLE} {condition} GROUP BY recipient ORDER BY 1"
    );
    db.all(&sql, &parameters, |row| {
        Ok(Recipient { id: row[0].id()?, parcels: row[1].int()?, is_character: row[2].int::<i64>()? > 0 })
    })
}

/// Whether an entity is saved, or is a character.
pub fn exists(db: &mut Db, layout: &Layout, id: Id) -> Result<bool> {
    for table in layout.tables.values().map(|table| &*table.shape.table).chain(["account"]) {
        if db.one(&format!("SELECT 1 FROM {table} WHERE id = $1"), &[id.into()], |_| Ok(()))?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sends back the parcels of an entity that is gone for good, and destroys those with no giver. Gives the givers.
pub fn send_back(db: &mut Db, gone: Id) -> Result<Vec<Id>> {
    let parameters = [gone.into()];
    let is_lost = "recipient = $1 AND (giver IS NULL OR giver = recipient)";
    let lost = format!("SELECT id FROM {PARCEL_TABLE} WHERE {is_lost}");
    history::balances::destroy(db, &lost, &parameters, "undeliverable parcel")?;
    db.execute(&format!("DELETE FROM {PARCEL_TABLE} WHERE {is_lost}"), &parameters)?;
    let givers =
        db.all(&format!("SELECT DISTINCT giver FROM {PARCEL_TABLE} WHERE recipient = $1"), &parameters, |row| {
            row[0].id()
        })?;
    let back = "recipient = giver, giver = NULL, letter = NULL";
    db.execute(&format!("UPDATE {PARCEL_TABLE} SET {back} WHERE recipient = $1"), &parameters)?;
    Ok(givers)
}
