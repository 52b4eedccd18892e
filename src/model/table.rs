//! Saved maps that are stored row by row.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Map, Name};

/// A template's property of the type `table`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableDefinition {
    /// The fields that its rows can be sorted and ranked by.
    pub order: Vec<Name>,
    pub was: Option<Name>,
}

/// One row of one of an entity's tables. In a change, no fields means that it is deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub table: Name,
    pub key: Name,
    pub fields: Option<Arc<Map>>,
}
