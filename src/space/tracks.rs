//! Numbers a zone's moving entities, so that a step is the same few bytes for all who see it.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use crate::model::{Id, Notice, ServerMessage, Tile, Track};

/// Only an entity that moves in a player's view takes a slot, and the lowest is taken first, so slots stay short.
#[derive(Default)]
pub struct Tracks {
    by_entity: FxHashMap<Id, Track>,
    free: BinaryHeap<Reverse<u32>>,
}

impl Tracks {
    /// What goes with an entity's `spawn` or `appear`.
    pub fn of(&self, id: Id) -> Option<Track> {
        self.by_entity.get(&id).copied()
    }

    /// Gives a move its track, and moves `at` along with it. All who see the entity must then be told of it.
    pub fn stamp(&mut self, notice: &mut Notice, at: &mut Tile) {
        let ServerMessage::Move { id, x, y, ms } = notice.message else { return };
        let (in_use, mut is_new) = (self.by_entity.len() as u32, false);
        let track = self.by_entity.entry(id).or_insert_with(|| {
            is_new = true;
            Track { slot: self.free.pop().map_or(in_use, |slot| slot.0), pace: [0; 2], direction: None, is_new }
        });
        let from = std::mem::replace(at, Tile::new(x, y));
        let step = Track::direction(from, *at).zip(u32::try_from(ms).ok().filter(|ms| *ms > 0));
        if let Some((direction, ms)) = step {
            is_new |= std::mem::replace(&mut track.pace[usize::from(direction % 2)], ms) != ms;
        }
        notice.track = Some(Track { direction: step.map(|(direction, _)| direction), is_new, ..*track });
    }

    /// No player may still see the entity.
    pub fn release(&mut self, id: Id) {
        if !self.by_entity.is_empty() {
            self.free.extend(self.by_entity.remove(&id).map(|track| Reverse(track.slot)));
        }
    }
}
