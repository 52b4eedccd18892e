//! What a turn's commits have done, to its own entity and to others of the zone.
//!
//! A zone has one thread, so a commit changes all its parties on the spot, and this log can take that back until the
//! turn ends. Then the log goes to the journal, and each other party has a turn to hear of it before anything else
//! happens. So one write holds every side, and all that each did on hearing of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
    sync::Arc,
};

use crate::{
    entity::{Entity, Errand, PendingExit, Turn},
    items::{ItemMove, Pocket},
    model::{Change, EQUIPPED, Goods, Holding, Id, Lot, Map, Name, Parcel, TableRow, Value},
    terrain::Painting,
};

/// One change, with what it takes to undo it.
pub enum Edit {
    Moved(ItemMove),
    ItemData {
        pocket: Pocket,
        before: Lot,
        after: Lot,
    },
    Property {
        owner: Id,
        name: Name,
        before: Option<Value>,
    },
    /// It takes effect when its owner hears of it.
    Setting {
        owner: Id,
        path: String,
        value: Value,
    },
    Removed {
        owner: Id,
        before: Option<PendingExit>,
    },
    Painted(Box<Painting>),
    /// The rest are the turn's own entity's.
    Row {
        after: TableRow,
        before: Option<Arc<Map>>,
    },
    Posted(Box<Parcel>),
    Claimed(Id),
}

/// What commits have done to one entity, for it to hear.
#[derive(Default)]
pub struct Aftermath {
    goods: GoodsChanged,
    properties: Vec<Name>,
    settings: Vec<(String, Value)>,
}

/// The items that this entity holds have changed.
#[derive(Clone, Debug, Default)]
pub struct GoodsChanged {
    pub(crate) places: Vec<Name>,
    pub(crate) gained: Goods,
    pub(crate) lost: Goods,
    pub(crate) equipped: Vec<Lot>,
    pub(crate) unequipped: Vec<Lot>,
}

impl GoodsChanged {
    /// What came in, by item. A move within the entity is neither gained nor lost.
    pub fn gained(&self) -> &Goods {
        &self.gained
    }

    /// What went out, by item.
    pub fn lost(&self) -> &Goods {
        &self.lost
    }

    fn touch(&mut self, place: &Name) {
        if !self.places.contains(place) {
            self.places.push(place.clone());
        }
    }

    fn add(&mut self, place: &Name, lot: &Lot, arrived: bool, crossed: bool) {
        self.touch(place);
        let (total, worn) = match arrived {
            true => (&mut self.gained, &mut self.equipped),
            false => (&mut self.lost, &mut self.unequipped),
        };
        if crossed {
            *total.entry(lot.item.clone()).or_default() += lot.count;
        }
        worn.extend((&**place == EQUIPPED).then(|| lot.clone()));
    }
}

fn aftermaths(edits: &[Edit]) -> BTreeMap<Id, Aftermath> {
    let mut all = BTreeMap::<Id, Aftermath>::new();
    for edit in edits {
        match edit {
            Edit::Moved(ItemMove { from, to, lot }) => {
                let crossed = from.as_ref().map(|from| from.owner) != to.as_ref().map(|to| to.owner);
                for (pocket, arrived) in [(from, false), (to, true)] {
                    if let Some(Pocket { owner, place }) = pocket {
                        all.entry(*owner).or_default().goods.add(place, lot, arrived, crossed);
                    }
                }
            }
            Edit::ItemData { pocket, .. } => all.entry(pocket.owner).or_default().goods.touch(&pocket.place),
            Edit::Property { owner, name, .. } => all.entry(*owner).or_default().properties.push(name.clone()),
            Edit::Setting { owner, path, value } => {
                all.entry(*owner).or_default().settings.push((path.clone(), value.clone()));
            }
            Edit::Removed { owner, .. } => _ = all.entry(*owner).or_default(),
            Edit::Painted(_) | Edit::Row { .. } | Edit::Posted(_) | Edit::Claimed(_) => {}
        }
    }
    all
}

impl Turn<'_> {
    /// Works on this entity, or on another that is in the zone.
    pub fn with_entity<R>(&mut self, id: Id, work: impl FnOnce(&mut Entity) -> R) -> Option<R> {
        if id == self.entity.id {
            return Some(work(self.entity));
        }
        let other = self.zone.entity(id)?;
        let mut other = other.borrow_mut();
        (!other.gone).then(|| work(&mut other))
    }

    /// Every move of an item passes here. A pocket whose owner is not in the zone is its caller's to fill or empty.
    pub fn move_lot(&mut self, moved: ItemMove) {
        self.shift(moved.from.as_ref(), moved.to.as_ref(), &moved.lot);
        self.note_cause();
        self.out.edits.push(Edit::Moved(moved));
    }

    fn shift(&mut self, from: Option<&Pocket>, to: Option<&Pocket>, lot: &Lot) {
        from.and_then(|from| self.with_entity(from.owner, |owner| owner.ledger_mut().take(&from.place, lot)));
        to.and_then(|to| self.with_entity(to.owner, |owner| owner.ledger_mut().put(&to.place, lot)));
    }

    /// Gives a unique item other data.
    pub fn replace_item(&mut self, pocket: Pocket, before: Lot, after: Lot) {
        self.shift(None, Some(&pocket), &after);
        self.out.edits.push(Edit::ItemData { pocket, before, after });
    }

    /// Takes back all but the first `kept` edits.
    pub fn undo_edits(&mut self, kept: usize) {
        for edit in self.out.edits.split_off(kept).into_iter().rev() {
            match edit {
                Edit::Moved(ItemMove { from, to, lot }) => self.shift(to.as_ref(), from.as_ref(), &lot),
                Edit::ItemData { pocket, before, .. } => self.shift(None, Some(&pocket), &before),
                Edit::Property { owner, name, before } => {
                    _ = self.with_entity(owner, |it| it.replace_value(name, before))
                }
                Edit::Painted(painting) => self.zone.terrain.borrow_mut().undo(*painting),
                Edit::Row { after, before } => drop(self.table_mut(&after.table).set(&after.key, before)),
                Edit::Setting { .. } | Edit::Posted(_) | Edit::Claimed(_) => {}
                Edit::Removed { owner, before } => _ = self.with_entity(owner, |it| it.extras().exit = before),
            }
        }
    }

    /// Lets this entity hear of its own part in the edits from `first` on.
    pub fn hear_own_edits(&mut self, first: usize) {
        if let Some(aftermath) = aftermaths(&self.out.edits[first..]).remove(&self.entity.id) {
            self.hear_aftermath(aftermath);
        }
    }

    pub fn hear_aftermath(&mut self, Aftermath { goods, properties, settings }: Aftermath) {
        self.dirty.properties.extend(properties);
        if !goods.places.is_empty() {
            self.dirty.inbox = true;
            let is_worn = |place: &Name| &**place == EQUIPPED;
            self.dirty.influences |= self.content.rules.definitions.has_influences && goods.places.iter().any(is_worn);
            self.raise_own(goods);
        }
        for (path, value) in settings {
            if let Err(refusal) = self.put_setting(&path, value) {
                self.fault(refusal.message.into_owned());
            }
        }
    }

    /// Empties the log. Gives what the store is to write, and what each other party is to hear.
    pub fn close_edits(&mut self) -> (Vec<Change>, Vec<(Id, Aftermath)>) {
        let (edits, zone) = (take(&mut self.out.edits), self.zone);
        let mut heard = aftermaths(&edits);
        let mut changes = self.close_paintings(&edits);
        if zone.keeps_everything {
            for (id, _) in heard.iter().filter(|(_, aftermath)| !aftermath.properties.is_empty()) {
                let snapshot = self.with_entity(*id, |owner| owner.saved.then(|| owner.snapshot(&zone.name)));
                changes.extend(snapshot.flatten().map(Change::Save));
            }
            for edit in &edits {
                let touched = match edit {
                    Edit::Moved(ItemMove { from, to, lot }) => [(from.as_ref(), lot, false), (to.as_ref(), lot, true)],
                    Edit::ItemData { pocket, after, .. } => [(None, after, false), (Some(pocket), after, true)],
                    _ => continue,
                };
                changes.extend(
                    touched.into_iter().filter_map(|(pocket, lot, is_there)| self.holding(pocket?, lot, is_there)),
                );
            }
        }
        changes.extend(self.history_of(&edits));
        let (own, mut recipients) = (self.entity.id, BTreeSet::new());
        for edit in edits {
            match edit {
                Edit::Row { after, .. } if zone.keeps_everything && self.entity.saved => {
                    changes.push(Change::TableRow(own, after))
                }
                Edit::Posted(parcel) => {
                    zone.host.errands().count(parcel.to, 1);
                    recipients.insert(parcel.to);
                    changes.push(Change::Post(parcel));
                }
                Edit::Claimed(parcel) => {
                    zone.host.errands().count(own, -1);
                    changes.push(Change::Claim { parcel, to: own });
                }
                _ => {}
            }
        }
        recipients.into_iter().for_each(|to| self.run_when_saved(Errand::Announce(to)));
        heard.remove(&own);
        (changes, heard.into_iter().collect())
    }

    /// A stack is written as its total, so that writing it twice does no harm.
    fn holding(&mut self, Pocket { owner, place }: &Pocket, lot: &Lot, is_there: bool) -> Option<Change> {
        let count = self.with_entity(*owner, |owner| {
            owner
                .saved
                .then(|| if lot.unique.is_some() { is_there.into() } else { owner.ledger().stacked(place, &lot.item) })
        })??;
        Some(Change::Hold(*owner, Holding { count, ..lot.clone().at(place.clone()) }))
    }
}

/// A turn that a fault in the kernel cuts short leaves no half of a commit behind.
impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if !self.out.edits.is_empty() {
            self.undo_edits(0);
        }
    }
}
