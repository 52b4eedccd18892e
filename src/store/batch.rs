//! Changes merged into the least that has the same effect. All are absolute, so writing them twice is harmless.

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    copies,
    error::Result,
    format::{ARRIVAL, ITEM, MAP_OBJECT, json},
    goods,
    layout::Layout,
    occupancy,
    parcel_rows::{PARCEL_TABLE, parcel_row},
    rows::Rows,
    sql::{Cell, Db},
    table_rows, uniques,
};
use crate::model::{
    BAG, Change, Evacuation, HistoryEntry, Holding, Id, Ids, Lot, Map, Name, Placed, Record, Row, Snapshot, TableRow,
};

/// Counts by place and item.
pub type Counts = BTreeMap<(Name, Name), u64>;

/// What is to happen to one entity, in the order of these fields.
#[derive(Clone, Default)]
pub struct Entry {
    pub deleted_from: Vec<Name>,
    pub clears_items: bool,
    pub row: Option<Snapshot>,
    pub counts: Counts,
    /// By id. A count of 0 says that the item has left this entity.
    pub uniques: BTreeMap<Id, Holding>,
    /// By table and key. They are cleared with the items.
    pub table_rows: BTreeMap<(Name, Name), Option<Arc<Map>>>,
}

impl Entry {
    pub fn hold(&mut self, held: Holding) {
        match &held.unique {
            Some(unique) => drop(self.uniques.insert(unique.id, held)),
            None => drop(self.counts.insert((held.place, held.item), held.count)),
        }
    }

    /// As [`Entry::hold`], on top of what it holds.
    fn add(&mut self, held: Holding) {
        let before = self.counts.get(&(held.place.clone(), held.item.clone())).filter(|_| held.unique.is_none());
        self.hold(Holding { count: held.count + before.unwrap_or(&0), ..held });
    }

    pub fn set_row(&mut self, TableRow { table, key, fields }: TableRow) {
        self.table_rows.insert((table, key), fields);
    }

    pub fn take_rows(&mut self) -> Vec<TableRow> {
        let rows = std::mem::take(&mut self.table_rows).into_iter().filter(|(_, fields)| fields.is_some());
        rows.map(|((table, key), fields)| TableRow { table, key, fields }).collect()
    }

    pub fn holdings(self) -> Vec<Holding> {
        let stacks = self.counts.into_iter().map(|((place, item), count)| Lot::stack(item, count).at(place));
        stacks.chain(self.uniques.into_values()).filter(|held| held.count > 0).collect()
    }

    pub fn absorb(&mut self, newer: Self) {
        if !newer.deleted_from.is_empty() {
            self.row = None;
        }
        for template in newer.deleted_from {
            if !self.deleted_from.contains(&template) {
                self.deleted_from.push(template);
            }
        }
        if newer.clears_items {
            self.clears_items = true;
            (self.counts, self.uniques, self.table_rows) = (newer.counts, newer.uniques, newer.table_rows);
        } else {
            self.counts.extend(newer.counts);
            self.uniques.extend(newer.uniques);
            self.table_rows.extend(newer.table_rows);
        }
        self.row = newer.row.or(self.row.take());
    }
}

#[derive(Default)]
pub struct Batch {
    pub entities: FxHashMap<Id, Entry>,
    objects: BTreeMap<(Name, u32), Option<Box<Placed>>>,
    handed: BTreeMap<Id, (Name, String)>,
    rows: Rows,
    /// These come before all else. The rows that waited when each was added have had it already.
    evacuations: Vec<Evacuation>,
    /// Never merged. The queue numbers them, so that the writer can tell which a doubtful commit has written.
    pub history: Vec<(u64, HistoryEntry)>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.entities.len() + self.objects.len() + self.handed.len() + self.evacuations.len() + self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0 && self.history.is_empty()
    }

    /// The history and requests for a commit are the queue's business, and are passed over.
    pub fn add(&mut self, change: Change) {
        match change {
            Change::Save(snapshot) => {
                let entry = self.entities.entry(snapshot.id).or_default();
                entry.row = Some(snapshot);
            }
            Change::Hold(id, held) => self.entities.entry(id).or_default().hold(held),
            Change::TableRow(id, row) => self.entities.entry(id).or_default().set_row(row),
            Change::Post(parcel) => {
                self.rows.add(*parcel_row(&parcel));
                let entry = self.entities.entry(parcel.id).or_default();
                parcel.goods.into_iter().for_each(|lot| entry.add(lot.at(BAG.into())));
            }
            Change::Claim { parcel, to } => {
                self.rows.add(*Row::delete(PARCEL_TABLE, [to.into(), parcel.into()]));
                self.entities.entry(parcel).or_default().absorb(Entry { clears_items: true, ..Entry::default() });
            }
            Change::Keep(record) => {
                let Record { snapshot, items, rows } = *record;
                let entry = self.entities.entry(snapshot.id).or_default();
                entry.absorb(Entry { clears_items: true, row: Some(snapshot), ..Entry::default() });
                items.into_iter().for_each(|held| entry.hold(held));
                rows.into_iter().for_each(|row| entry.set_row(row));
            }
            Change::Delete { id, template } => {
                let entry = self.entities.entry(id).or_default();
                entry.absorb(Entry { deleted_from: vec![template], clears_items: true, ..Entry::default() });
            }
            Change::Place(placed) => {
                self.objects.insert((placed.zone.clone(), placed.placement.object), Some(placed));
            }
            Change::Unplace { zone, object } => {
                self.objects.insert((zone, object), None);
            }
            Change::Hand(handed) => {
                let (id, zone, traveller) = *handed;
                self.handed.insert(id, (zone, traveller));
            }
            Change::Row(row) => self.rows.add(*row),
            Change::Evacuate(evacuation) => {
                let rows = self.entities.values_mut().filter_map(|entry| entry.row.as_mut());
                for row in rows.filter(|row| row.zone == evacuation.zone && !self.handed.contains_key(&row.id)) {
                    (row.zone, row.tile) = evacuation.to.clone();
                }
                self.evacuations.push(*evacuation);
            }
            Change::Moved(_) | Change::Notify(_) | Change::Then(_) | Change::Hurry => {}
        }
    }

    pub fn absorb(&mut self, newer: Self) {
        newer.evacuations.into_iter().for_each(|evacuation| self.add(Change::Evacuate(evacuation.into())));
        for (id, entry) in newer.entities {
            self.entities.entry(id).or_default().absorb(entry);
        }
        self.objects.extend(newer.objects);
        self.handed.extend(newer.handed);
        self.rows.absorb(newer.rows);
        self.history.extend(newer.history);
    }

    /// Forgets entities that came and went without reaching the database, or an outage would pile them up.
    pub fn forget_unwritten(&mut self, unwritten: &Unwritten) {
        self.entities.retain(|id, entry| {
            !unwritten.contains(*id) || entry.row.is_some() || !entry.counts.is_empty() || !entry.uniques.is_empty()
        });
    }

    /// Returns how many rows it wrote or deleted. `carefully` is slower, but gets past an entity that is rejected.
    pub fn write(&self, db: &mut Db, layout: &Layout, carefully: bool) -> Result<usize> {
        self.evacuations.iter().try_for_each(|evacuation| copies::evacuate(db, layout, evacuation))?;
        // In order, neighbours share pages.
        let mut entries: Vec<(Id, &Entry)> = self.entities.iter().map(|(id, entry)| (*id, entry)).collect();
        entries.sort_unstable_by_key(|(id, _)| *id);

        let mut by_template = BTreeMap::<&str, (Vec<Id>, Vec<&Snapshot>)>::new();
        for (id, entry) in &entries {
            for template in &entry.deleted_from {
                by_template.entry(template).or_default().0.push(*id);
            }
            if let Some(row) = &entry.row {
                by_template.entry(&row.template).or_default().1.push(row);
            }
        }
        let mut written = self.objects.len();
        for (template, (deleted, saved)) in by_template {
            let Some(table) = layout.tables.get(template) else {
                if !saved.is_empty() {
                    log::error!("{} entities were not saved, since there is no template `{template}`", saved.len());
                }
                continue;
            };
            written += deleted.len() + saved.len();
            db.delete(&table.shape, 1, deleted.into_iter().map(Cell::from))?;
            table.save(db, &saved, carefully)?;
        }
        occupancy::add(db, entries.iter().filter_map(|(_, entry)| entry.row.as_ref()))?;

        let held = || entries.iter().flat_map(|(id, entry)| entry.counts.iter().map(|(key, count)| (*id, key, *count)));
        let emptied = held().filter(|(.., count)| *count == 0);
        db.delete(&ITEM, 1, entries.iter().filter(|(_, entry)| entry.clears_items).map(|(id, _)| (*id).into()))?;
        db.delete(&ITEM, 3, emptied.flat_map(|(id, (place, item), _)| [id.into(), (**place).into(), (**item).into()]))?;
        let filled = held().filter(|(.., count)| *count > 0);
        db.upsert(&ITEM, filled.flat_map(|(id, (place, item), count)| goods::cells(id, place, item, count)))?;
        written += uniques::write(db, entries.iter().map(|(id, entry)| (*id, entry.clears_items, &entry.uniques)))?;
        written +=
            table_rows::write(db, entries.iter().map(|(id, entry)| (*id, entry.clears_items, &entry.table_rows)))?;

        let gone = self.objects.iter().filter(|(_, placed)| placed.is_none());
        db.delete(&MAP_OBJECT, 2, gone.flat_map(|((zone, object), _)| [(**zone).into(), Cell::Int((*object).into())]))?;
        db.upsert(&MAP_OBJECT, self.objects.values().flatten().flat_map(|placed| object_cells(placed)))?;
        let handed = self.handed.iter().flat_map(|(id, (zone, text))| [(*id).into(), (**zone).into(), (**text).into()]);
        db.upsert(&ARRIVAL, handed)?;
        self.rows.write(db)?;
        Ok(written + held().count() + self.rows.len())
    }
}

/// The ids of this boot that are newer than any that a commit may have held. Neither end is among them.
pub struct Unwritten {
    after: Id,
    before: Id,
}

impl Unwritten {
    pub fn new(boot: u32) -> Self {
        Self { after: Ids::new(boot).next(), before: Ids::new(boot + 1).next() }
    }

    fn contains(&self, id: Id) -> bool {
        self.after < id && id < self.before
    }

    pub fn pass<'a>(&mut self, written: impl Iterator<Item = &'a Id>) {
        self.after = written.copied().filter(|id| self.contains(*id)).max().unwrap_or(self.after);
    }
}

pub fn object_cells(Placed { zone, entity, placement }: &Placed) -> [Cell<'_>; 4] {
    [(**zone).into(), Cell::Int(placement.object.into()), (*entity).into(), json(placement).into()]
}
