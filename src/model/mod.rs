//! Plain data that every other folder shares.

mod admin;
mod change;
mod copies;
mod definitions;
mod deleted;
mod dense;
mod event;
mod folder;
mod goods;
mod history;
mod hook;
mod id;
mod kit;
mod map_changes;
mod modifier;
mod notice;
mod paint;
mod parcel;
mod place;
mod plain;
mod problem;
mod property;
mod record;
mod refusal;
mod row;
mod sanction;
mod staff;
mod table;
mod wire;

pub use admin::*;
pub use change::*;
pub use copies::{is_copy, map_of};
pub use definitions::*;
pub use deleted::*;
pub use dense::DenseMap;
pub use event::*;
pub use folder::*;
pub use goods::*;
pub use history::*;
pub use hook::*;
pub use id::*;
pub use kit::*;
pub use map_changes::*;
pub use modifier::*;
pub use notice::*;
pub use paint::*;
pub use parcel::*;
pub use place::*;
pub use plain::*;
pub use problem::*;
pub use property::*;
pub use record::*;
pub use refusal::*;
pub use row::*;
pub use sanction::*;
pub use staff::*;
pub use table::*;
pub use wire::*;

pub use serde_json::Value;

/// A JSON object.
pub type Map = serde_json::Map<String, Value>;

/// The name of a template, zone, behavior, property or item. Cheap to clone.
pub type Name = std::sync::Arc<str>;

/// Milliseconds: a length of time, or an instant counted from the Unix epoch.
pub type Millis = u64;

/// The longest time that a setting or a script may name: about 100 years.
pub const MAX_DURATION: Millis = 100 * 365 * 24 * 3_600_000;
