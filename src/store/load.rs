//! Reads entities back.

use super::{
    batch::Entry,
    error::{Error, Result},
    format::{ITEM, MAP_OBJECT, NOT_A_CHARACTER},
    goods,
    layout::Layout,
    link::{Access, DbConnection},
    occupancy,
    sql::{Cell, Db},
    table_rows::{self, TABLE_ROW},
    uniques::UNIQUE_ITEM,
};
use crate::model::{Id, Name, Placed, Record};

/// With more entities than this in a table, it pays to ask whether the world's goods and rows are fewer still.
const MANY: usize = 4096;

pub fn zone(db: &mut Db, layout: &Layout, zone: &Name, mut deliver: impl FnMut(Vec<Record>)) -> Result<Vec<Placed>> {
    let parameters = [Cell::from(&**zone)];
    for table in occupancy::templates_in(db, zone)?.iter().filter_map(|template| layout.tables.get(template)) {
        let here = format!("AS entity WHERE zone = $1 AND {NOT_A_CHARACTER}");
        let read =
            |row: &[Cell]| Ok(Record { snapshot: table.snapshot(row, zone)?, items: Vec::new(), rows: Vec::new() });
        let mut records = db.all(&format!("{} {here}", table.shape.select()), &parameters, read)?;
        records.sort_by_cached_key(|record| record.snapshot.id);

        let (owners, parameters) = match records.len() > MANY && count_belongings(db, records.len())? < records.len() {
            true => ("TRUE".into(), &[][..]),
            false => (format!("owner IN (SELECT id FROM {} {here})", table.shape.table), &parameters[..]),
        };
        goods::each(db, &owners, parameters, |id, held| _ = find(&mut records, id).map(|it| it.items.push(held)))?;
        table_rows::read(db, &owners, parameters, |id, row| _ = find(&mut records, id).map(|it| it.rows.push(row)))?;
        for record in &mut records {
            record.items.sort_unstable_by(|a, b| (&a.place, &a.item).cmp(&(&b.place, &b.item)));
        }
        deliver(records);
    }
    db.all(&format!("{} WHERE zone = $1 ORDER BY object", MAP_OBJECT.select()), &parameters, placed)
}

fn find(sorted: &mut [Record], id: Id) -> Option<&mut Record> {
    sorted.binary_search_by_key(&id, |record| record.snapshot.id).ok().map(|at| &mut sorted[at])
}

/// Stacks, unique items and rows of tables, in all zones. It stops counting at `most`.
fn count_belongings(db: &mut Db, most: usize) -> Result<usize> {
    let all = [&*ITEM, &*UNIQUE_ITEM, &*TABLE_ROW].map(|shape| format!("SELECT 1 FROM {}", shape.table));
    let sql = format!("SELECT count(*) FROM ({} LIMIT {most}) AS belongings", all.join(" UNION ALL "));
    Ok(db.one(&sql, &[], |row| row[0].int())?.unwrap_or(most))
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
