//! Saves entities' rows that the database will not take as they are, so that one of them cannot stop all saving.
//!
//! PostgreSQL needs a row's short values to fit one page, but moves a long value elsewhere. So a row that is refused
//! is written with empty columns, and their values inside `_inner`.

use std::borrow::Cow;

use super::{
    error::{Error, Result},
    format::{ENTITY_COLUMNS, json},
    sql::{Cell, Db, Shape},
};
use crate::model::{Map, Value};

const KEY: &str = "_overflow";
const INNER: usize = ENTITY_COLUMNS.len() - 1;

/// True of the rows that have overflowed.
pub const HAS_OVERFLOWED: &str = "CAST(_inner AS text) LIKE '%\"_overflow\":%'";

/// Writes the rows, and finds by halves those that are refused. Gives the id and the cause of any that cannot be saved.
pub fn save(db: &mut Db, shape: &Shape, cells: &[Cell]) -> Result<Vec<(String, String)>> {
    if cells.is_empty() || db.attempt(|db| db.upsert(shape, cells.iter().cloned()))?.is_ok() {
        return Ok(Vec::new());
    }
    let rows = cells.len() / shape.width();
    if rows > 1 {
        let (first, second) = cells.split_at(rows / 2 * shape.width());
        return Ok([save(db, shape, first)?, save(db, shape, second)?].concat());
    }
    let packed = pack(shape, cells)?;
    let refusal = db.attempt(|db| db.upsert(shape, packed))?.err();
    refusal.map(|cause| Ok((cells[0].text()?.into(), cause))).into_iter().collect()
}

fn pack<'a>(shape: &Shape, row: &[Cell<'a>]) -> Result<Vec<Cell<'a>>> {
    let mut row = row.to_vec();
    let values = shape.names().zip(&mut row).skip(ENTITY_COLUMNS.len()).map(|(name, cell)| {
        let value = match std::mem::replace(cell, Cell::Null) {
            Cell::Null => Value::Null,
            Cell::Int(number) => number.into(),
            Cell::Float(number) => number.into(),
            Cell::Bool(truth) => truth.into(),
            Cell::Text(text) => text.into(),
        };
        (name.to_owned(), value)
    });
    let values: Map = values.collect();
    let mut inner: Map = serde_json::from_str(row[INNER].text()?).map_err(Error::failed)?;
    inner.insert(KEY.into(), values.into());
    row[INNER] = json(&inner).into();
    Ok(row)
}

/// A row that was read in this shape, with its values in their columns.
pub fn unpack<'r, 'a>(shape: &Shape, row: &'r [Cell<'a>]) -> Result<Cow<'r, [Cell<'a>]>> {
    let inner = Some(row[INNER].text()?).filter(|text| text.contains(KEY));
    let Some(mut inner) = inner.and_then(|text| serde_json::from_str::<Map>(text).ok()) else { return Ok(row.into()) };
    let Some(Value::Object(mut values)) = inner.remove(KEY) else { return Ok(row.into()) };
    let mut row = row.to_vec();
    row[INNER] = json(&inner).into();
    for (name, cell) in shape.names().zip(&mut row) {
        *cell = match values.remove(name) {
            Some(Value::Number(n)) => n.as_i64().map(Cell::Int).or(n.as_f64().map(Cell::Float)).unwrap_or(Cell::Null),
            Some(Value::Bool(truth)) => Cell::Bool(truth),
            Some(Value::String(text)) => text.into(),
            _ => continue,
        };
    }
    Ok(row.into())
}
