//! The history of what a turn does to items.

use crate::{
    entity::{Edit, Turn},
    items::{ItemMove, Pocket},
    model::{Change, HistoryEntry, Holding, Id, Name},
};

/// Why each item moved.
#[derive(Default)]
pub struct Causes {
    /// The slot of the behavior that is running.
    pub running: Option<usize>,
    /// It stands for that behavior, such as a line of its script.
    pub named: Option<Name>,
    /// Each with its move's place among the turn's edits.
    of_edits: Vec<(usize, Name)>,
}

impl Turn<'_> {
    /// For the move that is about to join the edits.
    pub fn note_cause(&mut self) {
        if !self.zone.keeps_everything {
            return;
        }
        let cause = self.causes.named.clone().unwrap_or_else(|| {
            match self.causes.running.and_then(|slot| self.entity.slots.get(slot)) {
                Some(slot) => self.own_cause(&slot.spec.name),
                None if self.arrival.is_some() => self.own_cause("spawn"),
                None => "admin".into(),
            }
        });
        let (index, causes) = (self.out.edits.len(), &mut self.causes.of_edits);
        // Those of edits that were undone.
        causes.truncate(causes.partition_point(|(earlier, _)| *earlier < index));
        causes.push((index, cause));
    }

    fn own_cause(&self, what: &str) -> Name {
        format!("{}.{what}", self.entity.blueprint.name).into()
    }

    /// An entity that is not saved holds nothing as far as the database knows. A parcel is always saved.
    fn saved_owner(&mut self, pocket: Option<&Pocket>) -> Option<Id> {
        let id = pocket?.owner;
        let spawned = |turn: &Self| turn.out.spawns.iter().find(|it| it.record.snapshot.id == id).map(|it| it.saved);
        self.with_entity(id, |owner| owner.saved).or_else(|| spawned(self)).unwrap_or(true).then_some(id)
    }

    /// One for each of these edits that moved goods from one owner to another.
    pub fn history_of(&mut self, edits: &[Edit]) -> Vec<Change> {
        let causes = std::mem::take(&mut self.causes.of_edits).into_iter();
        let entries = causes.filter_map(|(index, cause)| {
            let Edit::Moved(ItemMove { from, to, lot }) = edits.get(index)? else { return None };
            let (from, to) = (self.saved_owner(from.as_ref()), self.saved_owner(to.as_ref()));
            (from != to && lot.count > 0).then(|| Change::Moved(HistoryEntry::of(self.now, from, to, lot, cause)))
        });
        entries.collect()
    }

    /// For what is destroyed with this entity.
    pub fn history_of_despawn(&self, holdings: &[Holding]) -> Vec<Change> {
        let entry = |held: &Holding| {
            Change::Moved(HistoryEntry::destroyed(self.now, self.entity.id, held, self.own_cause("despawn")))
        };
        holdings.iter().map(entry).collect()
    }

    /// Destroys as much of a lot as the place still holds, and says how much that was.
    pub fn take_back(&mut self, held: &Holding, cause: Name) -> u64 {
        let (key, first) = (held.lot().key(), self.out.edits.len());
        let count = self.entity.ledger().count(&held.place, &key).min(held.count);
        self.causes.named = Some(cause);
        for lot in self.entity.ledger().select(&held.place, &key, count).unwrap_or_default() {
            self.move_lot(ItemMove { from: Some(self.own_pocket(&held.place)), to: None, lot });
        }
        self.causes.named = None;
        self.hear_own_edits(first);
        count
    }
}
