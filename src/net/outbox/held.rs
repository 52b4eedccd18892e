//! Merges what a client that is behind can do without.

use std::collections::BTreeMap;

use crate::model::{Id, Map, Name, Notice, Priority, ServerMessage};

/// Moves and `low` updates that are newer than all else queued about their entities.
#[derive(Default)]
pub struct Held(BTreeMap<Id, Merged>);

/// The last step is kept as a step, because a client takes the entity's facing from it.
#[derive(Default)]
struct Merged {
    before: Option<Box<Notice>>,
    step: Option<Box<Notice>>,
    jump_after: Option<Box<Notice>>,
    state: Map,
    removed: Vec<Name>,
    /// The update is older than the latest move.
    update_first: bool,
}

impl Held {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the message, if it is of a kind that merges.
    pub fn hold(&mut self, notice: &Notice) -> bool {
        match (&notice.message, notice.priority) {
            (ServerMessage::Move { id, .. }, Priority::Low | Priority::Normal) => {
                self.0.entry(*id).or_default().add_move(notice);
            }
            (ServerMessage::Update { id, state, removed }, Priority::Low) => {
                self.0.entry(*id).or_default().add_update(state, removed);
            }
            _ => return false,
        }
        true
    }

    /// Gives up what is held about one entity, or with `None`, about all.
    pub fn release(&mut self, about: Option<Id>) -> Vec<Notice> {
        match about {
            Some(id) => self.0.remove(&id).map_or_else(Vec::new, |merged| merged.messages(id)),
            None => std::mem::take(&mut self.0).into_iter().flat_map(|(id, merged)| merged.messages(id)).collect(),
        }
    }
}

impl Merged {
    fn add_move(&mut self, notice: &Notice) {
        let merge = |earlier: Option<Box<Notice>>, later: Option<Box<Notice>>| match (earlier, later) {
            (Some(earlier), Some(mut later)) => {
                later.replace_move(&earlier);
                Some(later)
            }
            (earlier, later) => earlier.or(later),
        };
        let mut latest = Box::new(Notice::from(notice.message.clone()));
        (latest.track, self.update_first) = (notice.track, true);
        if notice.is_step() {
            self.before = merge(merge(self.before.take(), self.step.replace(latest)), self.jump_after.take());
        } else {
            self.jump_after = merge(self.jump_after.take(), Some(latest));
        }
    }

    fn add_update(&mut self, state: &Map, removed: &[Name]) {
        self.update_first = false;
        self.removed.retain(|name| !state.contains_key(&**name) && !removed.contains(name));
        self.removed.extend_from_slice(removed);
        self.state.extend(state.clone());
        self.state.retain(|name, _| !removed.iter().any(|gone| **gone == **name));
    }

    fn messages(self, id: Id) -> Vec<Notice> {
        let moves = [self.before, self.step, self.jump_after].into_iter().flatten();
        let mut messages: Vec<_> = moves.map(|notice| *notice).collect();
        if !self.state.is_empty() || !self.removed.is_empty() {
            let place = if self.update_first { 0 } else { messages.len() };
            messages.insert(place, ServerMessage::Update { id, state: self.state, removed: self.removed }.into());
        }
        messages
    }
}
