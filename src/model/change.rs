//! The changes that the zones hand to the store.

use super::{HistoryEntry, Holding, Id, Name, Notification, Parcel, Placed, Record, Row, Snapshot, TableRow, Tile};

/// Lists each copy that is open, or is closed and kept.
pub const COPY_TABLE: &str = "dormouse_copy";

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

/// Moves the characters that are saved in a zone.
#[derive(Clone, Debug)]
pub struct Evacuation {
    pub zone: Name,
    pub to: (Name, Tile),
    /// Those on their way from another node are left as they are.
    pub in_cluster: bool,
}

/// Records that a copy is open, or that it is closed and kept.
pub fn list_copy(zone: &Name, open: bool) -> Change {
    Change::Row(Row::put(COPY_TABLE, [zone.clone().into()], [i64::from(open).into()]))
}
