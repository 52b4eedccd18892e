//! A delete that can be undone.
//!
//! The entity's record is stored in the write that deletes it, and dropped in the write that brings it back, so its
//! items are never in the world twice. What is never saved stays in its zone's memory. With that the entity goes on as
//! if it had travelled, and without it as after a restart.

use std::{
    collections::{BTreeMap, VecDeque},
    mem::take,
    sync::Arc,
};

use crate::{
    entity::{PendingExit, SpawnRecord, Start, Turn, ZoneState, take_fitting},
    items::ItemMove,
    model::{Change, Deleted, Event, Holding, Id, Map, Name, Record, Refusal, Snapshot, Value, Values},
};

/// How many deleted entities a zone remembers beyond their records, and how many lost children of each.
const MAX_REMEMBERED: usize = 1000;

/// An entity as it was before its behaviors ended.
pub struct Deletion {
    snapshot: Snapshot,
    luggage: BTreeMap<Name, Value>,
    migrations: usize,
}

struct Remains {
    id: Id,
    luggage: BTreeMap<Name, Value>,
    /// A `ChildGone` for each of its children that has ended since.
    missed: Vec<Event>,
}

#[derive(Default)]
pub struct RecentlyDeleted(VecDeque<Remains>);

impl RecentlyDeleted {
    pub fn note_child_gone(&mut self, parent: Id, event: &Event) {
        let remains = self.0.iter_mut().find(|remains| remains.id == parent && remains.missed.len() < MAX_REMEMBERED);
        remains.into_iter().for_each(|remains| remains.missed.push(event.clone()));
    }

    fn take(&mut self, id: Id) -> Option<Remains> {
        self.0.remove(self.0.iter().rposition(|remains| remains.id == id)?)
    }
}

impl Turn<'_> {
    pub fn delete_undoably(&mut self, migrations: usize) {
        self.store_dirty_slots();
        let mut snapshot = self.entity.snapshot(&self.zone.name);
        // Its parent is about to hear that it has gone, and may replace it.
        snapshot.inner.parent = None;
        let luggage = self.pack_behaviors();
        self.entity.extras().deletion = Some(Box::new(Deletion { snapshot, luggage, migrations }));
        self.request_exit(PendingExit::Despawn);
    }

    pub fn remake_goods(&mut self, items: Vec<Holding>) {
        for held in items {
            self.move_lot(ItemMove { from: None, to: Some(self.own_pocket(&held.place)), lot: held.lot() });
        }
        self.fit_goods();
    }

    /// `ended` has the items that it still held once its behaviors had ended.
    pub fn keep_for_undo(&mut self, ended: &Record) -> Option<Change> {
        let Deletion { snapshot, luggage, migrations } = *self.entity.extras.as_mut()?.deletion.take()?;
        let record = Record { snapshot, ..ended.clone() };
        let recent = &mut self.zone.deleted.borrow_mut().0;
        recent.drain(..(recent.len() + 1).saturating_sub(MAX_REMEMBERED));
        recent.push_back(Remains { id: self.entity.id, luggage, missed: Vec::new() });
        Some(Deleted { record, saved: self.entity.saved, migrations }.store(self.now))
    }
}

impl ZoneState {
    /// Fits a deleted entity to today's content. Gives it, and the events to send it once it has started.
    /// `from_map` is what its map object gives it, if it has one.
    pub fn prepare_undelete(&self, deleted: Deleted, from_map: &Map) -> Result<(SpawnRecord, Vec<Event>), Refusal> {
        let (Deleted { mut record, saved, .. }, rules) = (deleted, &self.content().rules);
        let outgrown = |what: String| Refusal::new("not_allowed", format!("It cannot come back: {what}."));
        let snapshot = &mut record.snapshot;
        let template = rules.current_name(&snapshot.template).unwrap_or(&snapshot.template);
        let blueprint = rules.blueprint(template).map_err(outgrown)?;
        for holding in &mut record.items {
            let items = &rules.definitions.items;
            let renamed = || items.iter().find(|(_, item)| item.was.as_ref() == Some(&holding.item));
            let (name, _) = (items.get_key_value(&holding.item).or_else(renamed))
                .ok_or_else(|| outgrown(format!("it holds `{}`, which is no longer an item", holding.item)))?;
            holding.item = name.clone();
        }

        let remains = self.deleted.borrow_mut().take(snapshot.id);
        let mut values = take(&mut snapshot.properties).map(Arc::unwrap_or_clone).unwrap_or_default();
        let mut values = take_fitting(blueprint, &mut values, &mut Vec::new());
        if remains.is_none() {
            values.retain(|name, _| blueprint.template.properties[name].save);
            let mut mapped: Values =
                from_map.iter().map(|(name, value)| (Name::from(&**name), value.clone())).collect();
            let mapped = take_fitting(blueprint, &mut mapped, &mut Vec::new()).into_iter();
            values.extend(mapped.filter(|(name, _)| !blueprint.template.properties[name].save));
        }
        (snapshot.template, snapshot.properties) = (blueprint.name.clone(), Some(Arc::new(values)));
        let spawn = SpawnRecord { saved, edited: true, undeleted: true, ..SpawnRecord::loaded(record) };
        Ok(match remains {
            Some(Remains { luggage, missed, .. }) => (SpawnRecord { why: Start::Travelled, luggage, ..spawn }, missed),
            None => (spawn, Vec::new()),
        })
    }
}
