//! The history of items: its entries, and what staff ask of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Holding, Id, Lot, Millis, Name};

/// Goods that were made, handed over or destroyed.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HistoryEntry {
    pub at: Millis,
    /// Null for what was made.
    pub from: Option<Id>,
    /// Null for what was destroyed.
    pub to: Option<Id>,
    pub item: Name,
    pub count: u64,
    /// A unique item's.
    pub id: Option<Id>,
    /// A script's line, such as `scripts/shop.py:12`, or a template's behavior, such as `oak.resource`.
    pub cause: Name,
}

impl HistoryEntry {
    pub fn of(at: Millis, from: Option<Id>, to: Option<Id>, lot: &Lot, cause: Name) -> Box<Self> {
        let (item, id) = (lot.item.clone(), lot.unique.as_ref().map(|unique| unique.id));
        Box::new(Self { at, from, to, item, count: lot.count, id, cause })
    }

    pub fn destroyed(at: Millis, owner: Id, held: &Holding, cause: Name) -> Box<Self> {
        Self::of(at, Some(owner), None, &held.lot(), cause)
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryQuery {
    /// Who gave or got the goods: an id, or a character's name.
    pub owner: Option<String>,
    pub item: Option<String>,
    /// A unique item's.
    pub id: Option<Id>,
    pub cause: Option<String>,
    pub since: Option<Millis>,
    pub until: Option<Millis>,
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlowQuery {
    pub item: Option<String>,
    /// By default, an hour before `until`.
    pub since: Option<Millis>,
    /// By default, now.
    pub until: Option<Millis>,
    /// How long each sum is for. It is rounded up to whole minutes, or for a long or old span to whole hours.
    pub step: Option<Millis>,
}

/// How much of an item one cause made and destroyed, in the step that begins at `at`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Flow {
    pub at: Millis,
    pub item: Name,
    pub cause: Name,
    pub made: u64,
    pub destroyed: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    pub cause: String,
    pub since: Option<Millis>,
    pub until: Option<Millis>,
    /// Only this item is taken back.
    pub item: Option<String>,
    /// Only report what would be taken.
    #[serde(default)]
    pub dry_run: bool,
    /// The `fingerprint` from a dry run. If the plan differs from that one, the answer is `changed`.
    pub expect: Option<String>,
}

/// So many of an item, or one unique item, that are or were someone's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Share {
    pub owner: Id,
    pub item: Name,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct UndoReport {
    pub take: Vec<Share>,
    /// What was gained and cannot be reached: spent, handed on, or on its way.
    pub spent: Vec<Share>,
    pub fingerprint: String,
}
