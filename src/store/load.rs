//! Reads entities back.

use std::mem;

use rustc_hash::FxHashMap;

use super::{
    batch::Entry,
    error::{Error, Result},
    format::{MAP_OBJECT, NOT_A_CHARACTER},
    goods,
    layout::Layout,
    link::{Access, DbConnection},
    occupancy,
    sql::{Cell, Db},
    table_rows,
};
use crate::model::{Holding, Id, Name, Placed, Record, TableRow};

const RECORDS_AT_ONCE: usize = 4096;

pub fn zone(db: &mut Db, layout: &Layout, zone: &Name, mut deliver: impl FnMut(Vec<Record>)) -> Result<Vec<Placed>> {
    let parameters = [Cell::from(&**zone)];
    let mut records = Vec::new();
    for table in occupancy::templates_in(db, zone)?.iter().filter_map(|template| layout.tables.get(template)) {
        let mut items = FxHashMap::<Id, Vec<Holding>>::default();
        let owners = format!("SELECT id FROM {} AS entity WHERE zone = $1 AND {NOT_A_CHARACTER}", table.shape.table);
        let is_here = format!("owner IN ({owners})");
        goods::each(db, &is_here, &parameters, |id, held| items.entry(id).or_default().push(held))?;
        let mut rows = FxHashMap::<Id, Vec<TableRow>>::default();
        table_rows::read(db, &is_here, &parameters, |owner, row| rows.entry(owner).or_default().push(row))?;

        let order = format!("{}, length(id), id", db.dialect().boot_of_id);
        let sql = format!("{} AS entity WHERE zone = $1 AND {NOT_A_CHARACTER} ORDER BY {order}", table.shape.select());
        db.each(&sql, &parameters, |row| {
            let snapshot = table.snapshot(row, zone)?;
            let mut items = items.remove(&snapshot.id).unwrap_or_default();
            items.sort_unstable_by(|a, b| (&a.place, &a.item).cmp(&(&b.place, &b.item)));
            records.push(Record { rows: rows.remove(&snapshot.id).unwrap_or_default(), snapshot, items });
            if records.len() == RECORDS_AT_ONCE {
                deliver(mem::take(&mut records));
            }
            Ok(())
        })?;
    }
    if !records.is_empty() {
        deliver(records);
    }
    db.all(&format!("{} WHERE zone = $1 ORDER BY object", MAP_OBJECT.select()), &parameters, placed)
}

pub fn placed(row: &[Cell]) -> Result<Placed> {
    let entity = row[2].id()?;
    let damaged = |fault| Error::failed(format!("the row of {entity} in map_object is damaged: {fault}"));
    Ok(Placed {
        zone: row[0].text()?.into(),
        entity,
        placement: serde_json::from_str(row[3].text()?).map_err(damaged)?,
    })
}

/// An entity as it will be once `waiting` is written. The database is not asked when that says it all.
pub fn character(link: &mut DbConnection, layout: &Layout, id: Id, waiting: Entry) -> Result<Option<Record>> {
    let mut entry = Entry::default();
    let settled = !waiting.deleted_from.is_empty() || waiting.clears_items && waiting.row.is_some();
    if !settled {
        entry = link.transaction(Access::Read, |db| saved(db, layout, id))?;
    }
    entry.absorb(waiting);
    let Some(row) = entry.row.take() else { return Ok(None) };
    let table = layout.tables.get(&row.template);
    let snapshot =
        table.ok_or_else(|| Error::failed(format!("there is no template `{}`", row.template)))?.as_loaded(&row)?;
    Ok(Some(Record { snapshot, rows: entry.take_rows(), items: entry.holdings() }))
}

fn saved(db: &mut Db, layout: &Layout, id: Id) -> Result<Entry> {
    let (mut row, parameters) = (None, [id.into()]);
    for table in layout.players.iter().filter_map(|template| layout.tables.get(template)) {
        let sql = format!("{} WHERE id = $1", table.shape.select());
        row = db.one(&sql, &parameters, |row| table.snapshot(row, &Name::default()))?;
        if row.is_some() {
            break;
        }
    }
    let mut entry = Entry { row, ..Entry::default() };
    goods::each(db, "owner = $1", &parameters, |_, held| entry.hold(held))?;
    table_rows::read(db, "owner = $1", &parameters, |_, row| entry.set_row(row))?;
    Ok(entry)
}
