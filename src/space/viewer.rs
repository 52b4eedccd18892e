//! One client's place in a zone.

use std::{cell::Cell, sync::Arc};

use super::seen::Seen;
use crate::model::{Area, Id, Sink};

pub struct Viewer {
    /// The player's entity, or a spectator's visit.
    pub id: Id,
    pub sink: Arc<dyn Sink>,
    pub chunks: Cell<Area>,
    /// The tiles that a spectator asked for.
    pub spectating: Option<Area>,
}

impl Viewer {
    /// Players hear of global entities from the world, wherever they are.
    pub fn cares_for(&self, seen: &Seen) -> bool {
        !seen.template.global || self.spectating.is_some()
    }
}
