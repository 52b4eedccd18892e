//! One client's place in a zone, and the clients that share a place.

use std::{cell::RefCell, sync::Arc};

use super::fanout::Fanout;
use crate::model::{Area, Id, Sink};

#[derive(Clone)]
pub struct Viewer {
    /// The player's entity, or a spectator's visit.
    pub id: Id,
    pub sink: Arc<dyn Sink>,
    pub chunks: Area,
}

/// The viewers that are filed under one chunk, and so see the same ones.
pub struct Group {
    pub chunks: Area,
    pub members: RefCell<Fanout>,
}
