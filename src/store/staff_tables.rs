//! The tables and indexes behind what staff do.

use std::{collections::BTreeMap, sync::LazyLock};

use parking_lot::Mutex;

use super::{
    error::Result,
    sql::{
        Db, Shape,
        Storage::{Int, Text},
    },
};
use crate::model::{Deleted, Sanction, StaffEntry, StaffMember};

pub static MEMBER: LazyLock<Shape> = LazyLock::new(|| {
    Shape::new(
        "dormouse_staff",
        1,
        [("name_key", Text), ("name", Text), ("role", Text), ("added", Int), ("hash", Text)],
    )
});

/// Who each token was when it was last used, by its hash. Staff are needed most while the database is down.
#[derive(Default)]
pub struct KnownStaff(pub Mutex<BTreeMap<String, StaffMember>>);

pub static LOG: LazyLock<Shape> = LazyLock::new(|| {
    let texts = ["member", "action", "target", "subject", "detail"].map(|name| (name, Text));
    Shape::new(StaffEntry::TABLE, 1, [("key", Text), ("at", Int)].into_iter().chain(texts))
});

pub static SANCTION: LazyLock<Shape> = LazyLock::new(|| {
    let texts = ["account", "kind", "source", "reason", "member"].map(|name| (name, Text));
    Shape::new(Sanction::TABLE, 3, texts.into_iter().chain([("at", Int), ("until", Int)]))
});

/// A deposit's place is its depositor's id. Those begin with a digit, so moves between bags never touch the index.
pub const IS_DEPOSIT: &str = "place < 'a'";

pub fn index_deposits(db: &mut Db) -> Result<()> {
    db.execute(&format!("CREATE INDEX dormouse_deposits ON item (place) WHERE {IS_DEPOSIT}"), &[])?;
    db.execute(
        &format!("CREATE INDEX dormouse_unique_deposits ON dormouse_unique_item (place) WHERE {IS_DEPOSIT}"),
        &[],
    )
}

pub static DELETED: LazyLock<Shape> =
    LazyLock::new(|| Shape::new(Deleted::TABLE, 1, [("id", Text), ("at", Int), ("record", Text)]));
