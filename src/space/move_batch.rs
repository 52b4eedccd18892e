//! Steps that wait while more reports do, so that a viewer is handed a crowd's steps together.
//!
//! Reaching a client's outbox costs several times what adding a step to it does. So the further a crowded zone falls
//! behind, the less each delivery costs, and a zone that keeps up holds nothing back.

use std::collections::BTreeMap;

use super::{board::Board, sight::ChunkAt, viewers::Viewers};
use crate::model::Notice;

/// The most steps that wait at once.
const MAX_STEPS: usize = 512;

/// `T` is kept for each step until the step has been delivered.
#[derive(Default)]
pub struct MoveBatch<T> {
    by_chunk: BTreeMap<ChunkAt, Vec<Notice>>,
    kept: Vec<T>,
}

impl<T> MoveBatch<T> {
    /// Takes the step of a local entity that stays in its chunk.
    pub fn add(&mut self, chunk: ChunkAt, step: Notice, keep: T) {
        self.by_chunk.entry(chunk).or_default().push(step);
        self.kept.push(keep);
    }

    pub fn is_full(&self) -> bool {
        self.kept.len() >= MAX_STEPS
    }

    pub fn deliver(&mut self, board: &Board, viewers: &Viewers) {
        while let Some((chunk, steps)) = self.by_chunk.pop_first() {
            viewers.of_chunk(board, chunk).for_each(|viewer| viewer.sink.deliver_steps(&steps));
        }
        self.kept.clear();
    }
}
