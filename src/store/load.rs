//! Reads entities back.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use tokio::sync::mpsc::UnboundedSender;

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
use crate::model::{Holding, Id, Name, Placed, Record, TableRow};

/// With more entities than this in a table, it pays to ask whether the world's goods and rows are fewer still.
const MANY: usize = 4096;

/// The most entities in a [`ZonePart`] that is handed over early.
const PART: usize = 4096;

/// Some of a zone's entities, in id order within a template. The first part has all of its map's objects.
#[derive(Debug, Default)]
pub struct ZonePart {
    pub records: Vec<Record>,
    pub placed: Vec<Placed>,
}

type Belongings = FxHashMap<Id, (Vec<Holding>, Vec<TableRow>)>;

/// Sends each full part to `early`, if there is one, and gives the rest.
pub fn zone(db: &mut Db, layout: &Layout, zone: &Name, early: Option<UnboundedSender<ZonePart>>) -> Result<ZonePart> {
    let parameters = [Cell::from(&**zone)];
    let placed = db.all(&format!("{} WHERE zone = $1 ORDER BY object", MAP_OBJECT.select()), &parameters, placed)?;
    let mut part = ZonePart { records: Vec::new(), placed };
    let sort = |records: &mut [Record]| records.sort_by_cached_key(|record| record.snapshot.id);
    for table in occupancy::templates_in(db, zone)?.iter().filter_map(|template| layout.tables.get(template)) {
        let only = if layout.players.contains(&table.template) { NOT_A_CHARACTER } else { "TRUE" };
        let here = format!("AS entity WHERE zone = $1 AND {only}");
        let mut belongings = belongings(db, &format!("{} {here}", table.shape.table), &parameters)?;
        let mut unsorted = part.records.len();
        db.each(&format!("{} {here}", table.shape.select()), &parameters, |row| {
            if let Some(early) = early.as_ref().filter(|_| part.records.len() == PART) {
                sort(&mut part.records[take(&mut unsorted)..]);
                let next = ZonePart { records: Vec::with_capacity(PART), placed: Vec::new() };
                early.send(replace(&mut part, next)).map_err(|_| Error::failed("it is no longer wanted"))?;
            }
            let snapshot = table.snapshot(row, zone)?;
            let (mut items, rows) = belongings.remove(&snapshot.id).unwrap_or_default();
            items.sort_unstable_by(|a, b| (&a.place, &a.item).cmp(&(&b.place, &b.item)));
            part.records.push(Record { snapshot, items, rows });
            Ok(())
        })?;
        sort(&mut part.records[unsorted..]);
    }
    Ok(part)
}

/// Those of the entities in `source`, which follows `FROM`, and perhaps of others.
fn belongings(db: &mut Db, source: &str, parameters: &[Cell]) -> Result<Belongings> {
    let entities = db.one(&format!("SELECT count(*) FROM {source}"), parameters, |row| row[0].int())?.unwrap_or(0);
    let (owners, parameters) = match entities > MANY && count_belongings(db, entities)? < entities {
        true => ("TRUE".into(), &[][..]),
        false => (format!("owner IN (SELECT id FROM {source})"), parameters),
    };
    let mut all = Belongings::default();
    goods::each(db, &owners, parameters, |id, held| all.entry(id).or_default().0.push(held))?;
    table_rows::read(db, &owners, parameters, |id, row| all.entry(id).or_default().1.push(row))?;
    Ok(all)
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
