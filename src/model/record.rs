//! What is saved of entities.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ActiveEffect, Facing, Holding, Id, Map, Name, Placement, Sanction, TableRow, Tile, Value, Values};

/// An entity at the end of a turn, less its items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub id: Id,
    pub template: Name,
    pub zone: Name,
    pub tile: Tile,
    /// May hold unsaved properties too, which the store passes over.
    pub properties: Option<Arc<Values>>,
    pub inner: Inner,
}

/// What is saved beside an entity's properties, as JSON in one column. This is a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inner {
    #[serde(skip_serializing_if = "is_default")]
    pub facing: Facing,
    /// Where it began, if it has left there.
    #[serde(skip_serializing_if = "is_default")]
    pub home: Option<Tile>,
    /// The entity that spawned it.
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<Id>,
    /// Only those with something to save.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub behaviors: Vec<SavedBehavior>,
    /// The template's behaviors that were taken from this entity.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Name>,
    /// The values that unsaved properties start with on this entity.
    #[serde(skip_serializing_if = "Values::is_empty")]
    pub kept: Values,
    /// A copy of its account's, for its travels and for while the database fails.
    #[serde(skip_serializing_if = "is_default")]
    pub mute: Option<Box<Sanction>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<ActiveEffect>,
    /// The scripts that it has through an effect or an item.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lent: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedBehavior {
    pub name: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub version: u32,
    /// Put on this entity, whatever its template says.
    #[serde(skip_serializing_if = "is_default")]
    pub added: bool,
    /// The settings that differ from the template's.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Option<Arc<Map>>,
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<Arc<Value>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A whole entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub snapshot: Snapshot,
    pub items: Vec<Holding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<TableRow>,
}

/// A map object as it was last seen, and the entity made from it.
/// With no such entity, it is the tombstone that keeps a deleted object deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub zone: Name,
    pub entity: Id,
    pub placement: Placement,
}

/// Who a token names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Character {
    /// The id of the player's entity, which is made when they first join.
    pub id: Id,
    pub name: String,
}
