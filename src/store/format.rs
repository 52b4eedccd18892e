//! The stored format: the tables that every world has, its stamp, and the record of what the others mean.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};

use super::{
    error::{Error, Result},
    sql::{
        Db, Shape,
        Storage::{self, Int, Json, Text},
    },
};
use crate::model::{Name, Property, PropertyType, Tile};

/// Goes up whenever an older server could misread what a newer one wrote.
pub const FORMAT: u32 = 2;

/// An id has 24 bits for it, and the last number marks the end of the one before.
const MAX_BOOT: u32 = (1 << 24) - 2;

pub static META: LazyLock<Shape> = LazyLock::new(|| Shape::new("dormouse_meta", 1, [("key", Text), ("value", Text)]));

pub static ITEM: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("item", 3, [("owner", Text), ("place", Text), ("item", Text), ("count", Int)]));

pub static MAP_OBJECT: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new("map_object", 2, [("zone", Text), ("object", Int), ("entity", Text), ("placement", Json)])
});

/// The columns that it had in format 1.
pub static ACCOUNT: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("account", 1, [("id", Text), ("name", Text), ("name_key", Text), ("password", Text)]));

/// The columns that it had in format 1.
pub static TOKEN: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("token", 1, [("hash", Text), ("account", Text), ("serial", Int)]));

pub static MIGRATION: LazyLock<Shape> = LazyLock::new(|| Shape::new("migration", 1, [("name", Text)]));

/// Entities on their way between the nodes of a cluster. It exists only while there is one.
pub static ARRIVAL: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_arrival", 1, [("id", Text), ("zone", Text), ("traveller", Text)]));

pub static OCCUPANCY: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_occupancy", 2, [("zone", Text), ("template", Text)]));

/// The columns that every entity's table begins with.
pub const ENTITY_COLUMNS: [(&str, Storage); 5] =
    [("id", Text), ("zone", Text), ("x", Int), ("y", Int), ("_inner", Json)];

/// True of the rows in an entity's table that are not players' characters.
pub const NOT_A_CHARACTER: &str = "NOT EXISTS (SELECT 1 FROM account WHERE account.id = entity.id)";

pub fn put(db: &mut Db, key: &str, value: impl ToString) -> Result<()> {
    db.upsert(&META, [key.into(), value.to_string().into()])
}

pub fn get<T: serde::de::DeserializeOwned>(db: &mut Db, key: &str) -> Result<T> {
    let sql = format!("{} WHERE key = $1", META.select());
    let value = db.one(&sql, &[key.into()], |row| Ok(serde_json::from_str(row[1].text()?).ok()))?;
    value.flatten().ok_or_else(|| Error::failed(format!("`{key}` in its table dormouse_meta is missing or damaged")))
}

/// The names of the tables that are really there, each with those of its columns.
pub type Tables = BTreeMap<String, BTreeSet<String>>;

/// Refuses a database that this server must not touch. Says what tables it has, and its format: 0 if no world is in it.
pub fn inspect(db: &mut Db) -> Result<(Tables, u32)> {
    let mut tables = Tables::new();
    db.each(db.dialect().all_columns, &[], |row| {
        tables.entry(row[0].text()?.into()).or_default().insert(row[1].text()?.into());
        Ok(())
    })?;
    if !tables.contains_key("dormouse_meta") {
        let ours = |name: &str| ["item", "map_object", "account", "token", "migration"].contains(&name);
        return match tables.keys().find(|name| !db.dialect().shared || ours(name)) {
            Some(name) => Err(Error::failed(format!("it is not a Dormouse database, and has a table `{name}`"))),
            None => Ok((tables, 0)),
        };
    }
    match get(db, "format")? {
        0 => Err(Error::failed("`format` in its table dormouse_meta is missing or damaged")),
        format @ ..=FORMAT => Ok((tables, format)),
        newer => Err(Error::failed(format!(
            "it has format {newer}, from a newer Dormouse; this one reads up to format {FORMAT}, so upgrade it"
        ))),
    }
}

/// Which start of a server, and which version of the tables, the database belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    pub boot: u32,
    pub revision: u64,
}

impl Claim {
    pub fn read(db: &mut Db) -> Result<Self> {
        Ok(Self { boot: get(db, "boot")?, revision: get(db, "revision")? })
    }

    pub fn write(self, db: &mut Db) -> Result<()> {
        put(db, "boot", self.boot)?;
        put(db, "revision", self.revision)
    }

    pub fn next_boot(db: &mut Db) -> Result<Self> {
        let last = Self::read(db)?;
        if last.boot >= MAX_BOOT {
            return Err(Error::failed(format!("it has been started {MAX_BOOT} times, and has no ids left")));
        }
        let claim = Self { boot: last.boot + 1, ..last };
        claim.write(db).map(|()| claim)
    }
}

/// What the content meant when it was last fitted to the database.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub templates: BTreeMap<Name, Table>,
    /// Every template that has been the player's. A character keeps its own when the world names another.
    pub players: BTreeSet<Name>,
    pub items: BTreeSet<Name>,
    pub zones: BTreeSet<Name>,
    /// By zone. Format 1 has none.
    #[serde(default)]
    pub grounds: BTreeMap<Name, Ground>,
    /// Of the items that have any.
    #[serde(default)]
    pub item_properties: BTreeMap<Name, BTreeMap<Name, Property>>,
    /// The properties of the type `table`, of the templates that have any.
    #[serde(default)]
    pub entity_tables: BTreeMap<Name, BTreeSet<Name>>,
    /// How many ids have been given to items that became unique.
    #[serde(default)]
    pub minted: u64,
}

/// Where a zone's map lay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    /// Tiled's own coordinates of the tile (0, 0).
    pub origin: Tile,
    pub size: (u32, u32),
    pub has_copies: bool,
    /// A hash of its objects.
    pub objects: u64,
    /// The tiles that the world's files send players to, by a description of what does.
    pub entrances: BTreeMap<String, Tile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    /// By the name of the property.
    pub columns: BTreeMap<Name, Column>,
}

impl Table {
    /// An entity's table as only its key.
    pub fn ids(name: &str) -> Shape {
        Shape::new(name, 1, [ENTITY_COLUMNS[0]])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The property's name, unless a database could not take that.
    pub name: String,
    #[serde(flatten)]
    pub kind: PropertyType,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub was: Option<Name>,
    pub status: Status,
}

/// What has become of a column's property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Saved,
    Unsaved,
    Gone,
}

impl Schema {
    /// Leaves out the tables and columns that an operator has dropped.
    pub fn read(db: &mut Db, tables: &Tables) -> Result<Self> {
        let mut schema: Self = get(db, "schema")?;
        schema.templates.retain(|_, table| {
            let Some(columns) = tables.get(&table.name) else { return false };
            table.columns.retain(|_, column| columns.contains(&column.name));
            true
        });
        Ok(schema)
    }

    pub fn write(&self, db: &mut Db) -> Result<()> {
        put(db, "schema", json(self))
    }
}

/// The stored types have only strings for keys, so this cannot fail.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data is JSON")
}
