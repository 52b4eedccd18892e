//! What the admin routes take and give.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Holding, Id, Map, Millis, Name, Refusal, Values};

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

/// How many entries a page holds, from a query's `limit`.
pub fn page_size(limit: Option<usize>) -> Result<usize, Refusal> {
    let size = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|size| (1..=MAX_PAGE).contains(size));
    size.ok_or_else(|| Refusal::bad_request(format!("`limit` must be from 1 to {MAX_PAGE}")))
}

/// A page and its `next`, from entries with their cursors. One more than it holds shows that there is another page.
pub fn split_page<T>(mut found: Vec<(T, String)>, size: usize) -> (Vec<T>, Option<String>) {
    let more = found.len() > size;
    found.truncate(size);
    let (entries, mut cursors): (_, Vec<_>) = found.into_iter().unzip();
    (entries, cursors.pop().filter(|_| more))
}

/// An entity to make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEntity {
    pub template: Name,
    pub zone: Name,
    pub x: i32,
    pub y: i32,
    /// Values by path, such as `mood` or `health.max`.
    #[serde(default)]
    pub set: Map,
    /// Makes those values the instance's own, so that they outlast a restart without `save`.
    #[serde(default)]
    pub keep: bool,
}

/// Changes to an entity, made all together or not at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    pub zone: Option<Name>,
    pub x: Option<i32>,
    pub y: Option<i32>,
    /// Values by path, such as `mood` or `health.max`.
    #[serde(default)]
    pub set: Map,
    /// Makes those values the instance's own, so that they outlast a restart without `save`.
    #[serde(default)]
    pub keep: bool,
    /// Properties whose kept values are to be dropped.
    #[serde(default)]
    pub forget: Vec<Name>,
    /// Unless all of this holds, the answer is `changed`.
    #[serde(default)]
    pub expect: Expected,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub home: Option<Location>,
    /// Values by path.
    #[serde(default)]
    pub set: Map,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Location {
    pub zone: Name,
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListQuery {
    pub zone: Option<Name>,
    pub template: Option<Name>,
    /// Text to find in an entity's id, template, map name or public state, in any letter case.
    pub search: Option<String>,
    /// From 1 to 1000; 100 if absent.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    pub id: Id,
    pub template: Name,
    pub zone: Name,
    pub x: i32,
    pub y: i32,
    pub state: Map,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub entities: Vec<Listed>,
    pub total: usize,
    pub next: Option<Id>,
}

/// All about one entity, private and server-only state too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inspection {
    #[serde(flatten)]
    pub entity: Listed,
    pub behaviors: Vec<Name>,
    /// Each behavior's settings as they stand.
    pub settings: Map,
    /// The values, by path, that this instance sets. A `POST` with them makes its like.
    pub set: Map,
    /// The values that its unsaved properties have after a restart, by `keep`.
    pub kept: Values,
    /// Whether it is an account's.
    pub character: bool,
    /// Where it began, or was last put.
    pub home: Location,
    pub items: Vec<Holding>,
    pub waiting: Vec<Waiting>,
    /// Its last refusals and faults, oldest first.
    pub recent: Vec<Incident>,
    /// The world's clock, to read `until` and `at` against.
    pub now: Millis,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowsQuery {
    /// What the keys begin with.
    pub prefix: Option<String>,
    /// From 1 to 1000; 100 if absent.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rows {
    /// In order of key.
    pub rows: Vec<KeyedRow>,
    pub next: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeyedRow {
    pub key: Name,
    pub row: Arc<Map>,
}

/// An active state, a timer or a sleeping script handler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    pub behavior: Name,
    pub what: String,
    pub until: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Incident {
    pub at: Millis,
    pub kind: IncidentKind,
    pub message: String,
    /// The script that refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Who was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub player: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IncidentKind {
    Refusal,
    Fault,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ZoneInfo {
    pub name: Name,
    pub width: u32,
    pub height: u32,
    pub entities: usize,
    pub players: usize,
    pub node: String,
    /// The side of a chunk, in tiles.
    pub chunk: u32,
    /// Clients and entities that listen to their surroundings.
    pub subscriptions: usize,
}
