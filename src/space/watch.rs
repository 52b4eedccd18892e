//! What an entity listens for around it, and what it hears.

use std::{
    any::{Any, TypeId},
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
};

use super::seen::Seen;
use crate::model::{Area, Event, Id, Name, Tile};

/// The greatest range of a watch.
pub const MAX_WATCH_RANGE: u32 = 256;

/// Which entities to listen to, and for what. [`Sighted`] and [`Lost`] always come.
#[derive(Clone, Debug)]
pub struct Watch {
    pub(super) range: u32,
    pub(super) of: Of,
    pub(super) hears: Vec<TypeId>,
}

/// The kinds of entity that a watch is for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Of {
    /// Players' entities.
    Players,
    /// Instances of these templates, and of those that extend them.
    Templates(Vec<Name>),
    /// One entity.
    One(Id),
}

impl Watch {
    /// For the living entities of a kind within `range`, which is at most 256. A range of 0 is the entity's own tile.
    pub fn new(range: u32, of: Of) -> Self {
        Self { range: range.min(MAX_WATCH_RANGE), of, hears: Vec::new() }
    }

    /// Also hears a type of event that they publish, or [`Shifted`] for their moves.
    #[must_use]
    pub fn hearing<T: Any>(mut self) -> Self {
        self.hears.push(TypeId::of::<T>());
        self
    }
}

/// The sender has come into the range of a watch, or was in it when the watch began.
#[derive(Clone)]
#[non_exhaustive]
pub struct Sighted {
    /// How it looked then.
    pub seen: Seen,
    /// It came by a step of its own.
    pub walked: bool,
}

/// The sender has left the range of a watch, or the zone, or has died.
#[derive(Clone)]
#[non_exhaustive]
pub struct Lost {
    /// How it looked at the last.
    pub last: Option<Seen>,
}

/// The sender has moved within the range of a watch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shifted;

/// A client has come to see this entity, which was dozing.
#[derive(Clone, Copy, Debug)]
pub struct Observed;

pub struct Watcher {
    pub entity: Id,
    pub behavior: Name,
    pub watch: Watch,
    pub tile: Cell<Tile>,
    pub chunks: Cell<Area>,
    pub near: RefCell<BTreeSet<Id>>,
    /// The entity's next watch.
    pub next: RefCell<Option<Rc<Watcher>>>,
}

impl Watcher {
    pub fn wants(&self, seen: &Seen) -> bool {
        seen.tile.distance(self.tile.get()) <= self.watch.range
            && seen.flags.alive
            && seen.id != self.entity
            && match &self.watch.of {
                Of::Players => seen.flags.character,
                Of::Templates(kinds) => kinds.iter().any(|kind| seen.is_a(kind)),
                Of::One(id) => seen.id == *id,
            }
    }

    pub fn sense(&self, event: Event) -> Sensed {
        Sensed { entity: self.entity, behavior: self.behavior.clone(), event }
    }
}

/// An event for one behavior of one entity, from its watch.
pub struct Sensed {
    pub entity: Id,
    pub behavior: Name,
    pub event: Event,
}
