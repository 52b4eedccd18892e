//! What is stored of an entity whose delete can be undone.

use serde::{Deserialize, Serialize};

use super::{Change, Field, Id, Millis, Record, Row};

/// This is a stored format, for [`Deleted::KEPT_MS`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deleted {
    pub record: Record,
    /// Whether the entity went into the database.
    pub saved: bool,
    /// How many the world had. A later one would pass this record by.
    pub migrations: usize,
}

impl Deleted {
    pub const TABLE: &str = "dormouse_deleted";
    pub const KEPT_MS: Millis = 7 * 24 * 3_600_000;

    pub fn store(&self, now: Millis) -> Change {
        let json = serde_json::to_string(self).expect("every key is a string");
        Change::Row(Row::put(Self::TABLE, [self.record.snapshot.id.into()], [Field::Int(now as i64), json.into()]))
    }

    pub fn forget(id: Id) -> Change {
        Change::Row(Row::delete(Self::TABLE, [id.into()]))
    }
}
