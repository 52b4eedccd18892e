//! What scripts send to each other, and to their later selves.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{python::Data, schedule::Schedule};
use crate::{
    entity::Cx,
    model::{Id, Map, Millis, Name, Ticket, Tile, Value},
};

/// Marks an entity among a message's arguments. Saved timers hold these, so it is a stored format.
const ENTITY: &str = "$entity";

/// A script's `send`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub name: String,
    pub args: Map,
    pub sender: Whereabouts,
}

/// A script's `call`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Called {
    pub ticket: Ticket,
    pub message: Message,
    /// One of the entity's scripts has taken it on.
    #[serde(skip)]
    pub taken: AtomicBool,
}

/// What a call or a lookup gives.
#[derive(Debug, Serialize, Deserialize)]
pub struct Returned {
    pub ticket: Ticket,
    pub value: Value,
}

/// What is known of an entity that may be in another zone, or gone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Whereabouts {
    pub template: Name,
    pub zone: Name,
    pub tile: Tile,
}

impl Whereabouts {
    pub fn of<S>(cx: &Cx<S>) -> Self {
        Self { template: cx.template().clone(), zone: cx.zone().clone(), tile: cx.tile() }
    }
}

/// A script's `after`. This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timer {
    pub at: Millis,
    pub name: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map,
    /// The player whose request set it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<Id>,
    /// It is set again each time that it fires.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Box<Schedule>>,
}

/// An argument as JSON, from which an entity comes back as an entity.
pub fn encode(argument: Data) -> Result<Value, String> {
    argument.encode(&|id, template| Ok(json!({ ENTITY: [id, template] })))
}

pub fn decode(args: &Map) -> Vec<(String, Data)> {
    args.iter().map(|(name, value)| (name.clone(), decode_one(value))).collect()
}

pub fn decode_one(value: &Value) -> Data {
    Data::decode(value, &|map| {
        let (id, template) = Deserialize::deserialize(map.get(ENTITY)?).ok()?;
        Some(Data::Entity { id, template })
    })
}
