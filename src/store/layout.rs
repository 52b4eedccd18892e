//! How today's templates lie in their tables: entities to cells, and back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    error::{Error, Result},
    format::{ENTITY_COLUMNS, Schema, Status, Table, json},
    overflow,
    sql::{Cell, Db, Shape, Storage},
};
use crate::model::{Definitions, Inner, Name, Property, PropertyType, Snapshot, Template, Tile, Value, Values};

#[derive(Default)]
pub struct Layout {
    /// The templates that a character may have.
    pub players: BTreeSet<Name>,
    pub tables: BTreeMap<Name, EntityTable>,
}

impl Layout {
    /// `schema` has been fitted to `definitions`.
    pub fn new(schema: &Schema, definitions: &Definitions) -> Self {
        let table =
            |(name, template): (&Name, _)| (name.clone(), EntityTable::new(name, template, &schema.templates[name]));
        Self { players: schema.players.clone(), tables: definitions.templates.iter().map(table).collect() }
    }
}

pub struct EntityTable {
    pub template: Name,
    pub shape: Shape,
    /// The saved ones, in the order of their columns.
    pub properties: Vec<(Name, Property)>,
}

impl EntityTable {
    pub fn new(name: &Name, template: &Template, table: &Table) -> Self {
        let saved = || table.columns.iter().filter(|(_, column)| column.status == Status::Saved);
        let columns = saved().map(|(_, column)| (&*column.name, storage(&column.kind)));
        Self {
            template: name.clone(),
            shape: Shape::new(&table.name, 1, ENTITY_COLUMNS.into_iter().chain(columns)),
            properties: saved().map(|(name, _)| (name.clone(), template.properties[name].clone())).collect(),
        }
    }

    pub fn cells<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Cell<'a>> {
        let Snapshot { id, zone, tile, properties, inner, .. } = snapshot;
        let fixed =
            [(*id).into(), (**zone).into(), Cell::Int(tile.x.into()), Cell::Int(tile.y.into()), json(inner).into()];
        fixed.into_iter().chain(self.properties.iter().map(move |(name, property)| {
            let value = properties.as_ref().and_then(|values| values.get(name)).unwrap_or(&property.default);
            encode(&property.kind, value).unwrap_or_else(|| {
                // Refusing it would hold up every other entity's save for ever.
                log::error!("`{name}` of the {} {id} has the wrong type, and is saved as its default", self.template);
                Cell::Null
            })
        }))
    }

    /// Without `carefully`, one row that the database rejects fails them all.
    pub fn save(&self, db: &mut Db, rows: &[&Snapshot], carefully: bool) -> Result<()> {
        let cells = rows.iter().flat_map(|row| self.cells(row));
        if !carefully {
            return db.upsert(&self.shape, cells);
        }
        for (id, cause) in overflow::save(db, &self.shape, &cells.collect::<Vec<_>>())? {
            log::error!("a change to the {} {id} is not saved, as the database rejects it: {cause}", self.template);
        }
        Ok(())
    }

    /// `zone` is shared with the snapshot when the row is in it.
    pub fn snapshot(&self, row: &[Cell], zone: &Name) -> Result<Snapshot> {
        let id = row[0].id()?;
        let read = || {
            let (row, mut values) = (overflow::unpack(&self.shape, row)?, Values::new());
            for ((name, property), cell) in self.properties.iter().zip(&row[ENTITY_COLUMNS.len()..]) {
                if let Some(value) = decode(&property.kind, cell).filter(|value| *value != property.default) {
                    let value = property.admit(value).map_err(|fault| Error::failed(format!("`{name}` {fault}")))?;
                    values.insert(name.clone(), value);
                }
            }
            let inner = match row[4].text()? {
                "{}" => Inner::default(),
                text => serde_json::from_str(text).map_err(|fault| Error::failed(format!("`_inner`: {fault}")))?,
            };
            Ok(Snapshot {
                id,
                template: self.template.clone(),
                zone: if row[1].text()? == &**zone { zone.clone() } else { row[1].text()?.into() },
                tile: Tile::new(row[2].int()?, row[3].int()?),
                properties: (!values.is_empty()).then(|| Arc::new(values)),
                inner,
            })
        };
        read()
            .map_err(|fault: Error| Error::failed(format!("the row {id} of {} is damaged: {fault}", self.shape.table)))
    }

    /// The snapshot as saving and loading it would leave it.
    pub fn as_loaded(&self, snapshot: &Snapshot) -> Result<Snapshot> {
        self.snapshot(&self.cells(snapshot).collect::<Vec<_>>(), &snapshot.zone)
    }
}

/// A table with every column that it has, saved to or not.
pub fn stored_shape(table: &Table) -> Shape {
    let stored = table.columns.values().map(|column| (&*column.name, storage(&column.kind)));
    Shape::new(&table.name, 1, ENTITY_COLUMNS.into_iter().chain(stored))
}

pub fn storage(kind: &PropertyType) -> Storage {
    match kind {
        PropertyType::Int => Storage::Int,
        PropertyType::Float => Storage::Float,
        PropertyType::Bool => Storage::Bool,
        PropertyType::String | PropertyType::Enum { .. } | PropertyType::Ref { .. } => Storage::Text,
        PropertyType::List | PropertyType::Map => Storage::Json,
    }
}

/// `None` for a value that the column cannot hold.
pub fn encode<'a>(kind: &PropertyType, value: &'a Value) -> Option<Cell<'a>> {
    match (storage(kind), value) {
        (_, Value::Null) => Some(Cell::Null),
        (Storage::Int, _) => value.as_i64().map(Cell::Int),
        (Storage::Float, _) => value.as_f64().map(Cell::Float),
        (Storage::Bool, _) => value.as_bool().map(Cell::Bool),
        (Storage::Text, _) => value.as_str().map(Cell::from),
        (Storage::Json, _) => Some(json(value).into()),
    }
}

/// `None` for an empty cell, which stands for the default. The value is not checked.
pub fn decode(kind: &PropertyType, cell: &Cell) -> Option<Value> {
    Some(match (storage(kind), cell) {
        (_, Cell::Null) => return None,
        (Storage::Bool, Cell::Int(number @ (0 | 1))) => (*number == 1).into(),
        (Storage::Json, Cell::Text(text)) => serde_json::from_str(text).unwrap_or_else(|_| (**text).into()),
        (_, Cell::Int(number)) => (*number).into(),
        (_, Cell::Float(number)) => (*number).into(),
        (_, Cell::Bool(truth)) => (*truth).into(),
        (_, Cell::Text(text)) => (**text).into(),
    })
}
