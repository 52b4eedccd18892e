//! What is saved of entities, and the changes that the zones hand to the store.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    ActiveEffect, Evacuation, Facing, HistoryEntry, Holding, Id, Map, Name, Notification, Parcel, Placement, Row,
    TableRow, Tile, Value,
};

/// Property values by name. One that is absent has its template's default.
pub type Values = BTreeMap<Name, Value>;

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
    pub mute: Option<Box<super::Sanction>>,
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

/// One step of the ordered stream that the store makes durable.
pub enum Change {
    /// Inserts or replaces an entity's row.
    Save(Snapshot),
    /// Says how many of an item an owner now has in a place. Zero removes the row.
    Hold(Id, Holding),
    /// Sets or deletes a row of one of an entity's tables.
    TableRow(Id, TableRow),
    /// Inserts a parcel, with its goods.
    Post(Box<Parcel>),
    /// Removes a parcel that waits for an entity, with its goods.
    Claim { parcel: Id, to: Id },
    /// Inserts or replaces an entity's row and all its items. A store that saves nothing
    /// still remembers these, so that a player who leaves comes back as they were.
    Keep(Box<Record>),
    /// Removes an entity's row and its items.
    Delete { id: Id, template: Name },
    /// Adds to the history of items.
    Moved(Box<HistoryEntry>),
    /// Inserts or replaces what is known of a map object.
    Place(Box<Placed>),
    /// Forgets a map object that has left its map.
    Unplace { zone: Name, object: u32 },
    /// Sets or deletes rows of another table. A store that saves nothing still remembers these.
    Row(Box<Row>),
    /// Queues a call to a hook.
    Notify(Box<Notification>),
    /// Moves the characters out of a copy that is deleted.
    Evacuate(Box<Evacuation>),
    /// Leaves an entity, as text, for the node that runs a zone.
    Hand(Box<(Id, Name, String)>),
    /// Asks for a commit now, and is called, on any thread, once all before it is durable.
    /// It is dropped uncalled if that will never be.
    Then(Box<dyn FnOnce() + Send>),
    /// Asks for a commit now.
    Hurry,
}

impl Change {
    /// Whether it asks for a commit now.
    pub fn hurries(&self) -> bool {
        matches!(self, Self::Then(_) | Self::Hurry)
    }
}

/// Who a token names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Character {
    /// The id of the player's entity, which is made when they first join.
    pub id: Id,
    pub name: String,
}
