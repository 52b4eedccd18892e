//! Which templates a zone may have rows of, so that loading it does not ask every table.
//!
//! It may list too many, but never too few: each commit adds to it, and each start makes it anew from the rows.

use std::collections::BTreeSet;

use super::{
    error::Result,
    format::{OCCUPANCY, Schema},
    sql::{Cell, Db, quote},
};
use crate::model::{Name, Snapshot};

pub fn rebuild(db: &mut Db, schema: &Schema) -> Result<()> {
    db.execute(&format!("DELETE FROM {}", OCCUPANCY.table), &[])?;
    for (template, table) in &schema.templates {
        let sql = format!("INSERT INTO {} SELECT DISTINCT zone, $1 FROM {}", OCCUPANCY.table, quote(&table.name));
        db.execute(&sql.replace("$1", "CAST($1 AS text)"), &[(**template).into()])?;
    }
    Ok(())
}

pub fn add<'a>(db: &mut Db, rows: impl Iterator<Item = &'a Snapshot>) -> Result<()> {
    let pairs: BTreeSet<[&str; 2]> = rows.map(|row| [&*row.zone, &*row.template]).collect();
    db.upsert(&OCCUPANCY, pairs.into_iter().flatten().map(Cell::from))
}

pub fn templates_in(db: &mut Db, zone: &str) -> Result<Vec<Name>> {
    let sql = format!("{} WHERE zone = $1 ORDER BY template", OCCUPANCY.select());
    db.all(&sql, &[zone.into()], |row| row[1].text().map(Name::from))
}
