//! What an entity holds between turns. A million of these may be asleep, so what few need is boxed.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use super::{Blueprint, ClientAttachment, Inbox, Influences, PendingExit, Running, Spec, Throttle};
use crate::{
    items::{Ledger, Table},
    model::{
        Id, Incident, Inner, Millis, Name, Record, Refusal, SavedBehavior, Snapshot, TableRow, Ticket, Tile, Value,
        Values,
    },
    space::{EntityFlags, Seen, View},
};

pub const NEVER: Millis = Millis::MAX;

pub struct Entity {
    pub id: Id,
    pub blueprint: Arc<Blueprint>,
    pub tile: Tile,
    pub home: Tile,
    pub flags: EntityFlags,
    /// Whether it goes into the database.
    pub saved: bool,
    /// It has left the zone, and only passes on the mail that still comes.
    pub gone: bool,
    /// Its place among those that wait for the same deadline.
    pub alarm: u32,
    pub slots: Box<[Slot]>,
    pub view: Arc<View>,
    pub properties: Option<Arc<Values>>,
    pub saves: Saves,
    pub extras: Option<Box<Extras>>,
}

/// What its behaviors last saved, by their names. Most entities have none.
#[derive(Default)]
pub struct Saves(Option<Box<SavesByName>>);

type SavesByName = Vec<(Name, Arc<Value>)>;

impl Saves {
    pub fn get(&self, behavior: &str) -> Option<&Arc<Value>> {
        self.0.as_ref()?.iter().find(|(name, _)| &**name == behavior).map(|(_, saved)| saved)
    }

    pub fn set(&mut self, behavior: &Name, saved: Option<Arc<Value>>) {
        self.0.iter_mut().for_each(|all| all.retain(|(name, _)| name != behavior));
        if let Some(saved) = saved {
            let all = self.0.get_or_insert_default();
            all.reserve_exact(1);
            all.push((behavior.clone(), saved));
        }
        self.0.take_if(|all| all.is_empty());
    }
}

pub struct Slot {
    pub spec: Arc<Spec>,
    /// `None` while it runs, and once it has failed too often.
    pub behavior: Option<Box<dyn Running>>,
    pub due: Millis,
}

#[derive(Default)]
pub struct Extras {
    pub parent: Option<Id>,
    pub removed: Vec<Name>,
    pub kept: Values,
    pub mute: Option<Box<crate::model::Sanction>>,
    pub deletion: Option<Box<super::Deletion>>,
    /// What was saved for behaviors that cannot be built from today's content, kept for the day they can.
    pub shelved: Vec<SavedBehavior>,
    pub private: View,
    pub influences: Option<Box<Influences>>,
    pub throttles: Vec<Throttle>,
    /// Shared with the requests that its player has made, until it changes.
    pub ledger: Option<Arc<Ledger>>,
    /// Its open questions, each with the player who was asked.
    pub asking: Vec<(Ticket, Id)>,
    pub attachment: ClientAttachment,
    pub tables: BTreeMap<Name, Table>,
    pub inbox: Option<Box<Inbox>>,
    pub recent: VecDeque<Incident>,
    pub panics: Vec<(Name, Millis)>,
    pub exit: Option<PendingExit>,
}

impl Entity {
    pub fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub fn ledger(&self) -> &Ledger {
        static EMPTY: Ledger = Ledger::EMPTY;
        self.extras.as_ref().and_then(|extras| extras.ledger.as_deref()).unwrap_or(&EMPTY)
    }

    pub fn ledger_mut(&mut self) -> &mut Ledger {
        Arc::make_mut(self.extras().ledger.get_or_insert_default())
    }

    /// Gives the instance's own value for a property, or takes it away. Gives the one before.
    pub fn replace_value(&mut self, name: Name, value: Option<Value>) -> Option<Value> {
        let values = Arc::make_mut(self.properties.get_or_insert_default());
        match value {
            Some(value) => values.insert(name, value),
            None => values.remove(&name),
        }
    }

    /// A behavior's setting. `keys` may reach into a table, as in `weapons.sword`.
    pub fn setting(&self, behavior: &str, keys: &str) -> Option<&Value> {
        let settings = &self.slots[self.slot(behavior)?].spec.prepared.settings;
        keys.split_once('.').map_or_else(|| settings.get(keys), |(key, inner)| settings.get(key)?.get(inner))
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.extras.as_ref()?.tables.get(name)
    }

    fn table_rows(&self) -> Vec<TableRow> {
        let tables = self.extras.iter().flat_map(|extras| &extras.tables);
        let rows = tables.flat_map(|(name, table)| table.iter().map(move |row| (name, row)));
        rows.map(|(table, (key, row))| TableRow { table: table.clone(), key: key.clone(), fields: Some(row.clone()) })
            .collect()
    }

    pub fn is_despawning(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| matches!(extras.exit, Some(PendingExit::Despawn)))
    }

    pub fn check_removable(&self) -> Result<(), Refusal> {
        match () {
            () if self.flags.character => Err(Refusal::new("not_allowed", "a player cannot be despawned")),
            () if self.id.is_service() => Err(Refusal::new("not_allowed", "a service lasts as long as its template")),
            () => Ok(()),
        }
    }

    pub fn is_leaving(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.exit.is_some())
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| &*slot.spec.name == name)
    }

    pub fn seen(&self) -> Seen {
        Seen::new(self.id, self.blueprint.info.clone(), self.tile, self.flags, self.view.clone())
    }

    /// The first instance whose behaviors are just its template's gives the view that the others share. No character's
    /// are, since each has a name, so any will do.
    pub fn share_view(&mut self) {
        let Blueprint { common, specs, .. } = &*self.blueprint;
        let is_plain = || self.slots.iter().map(|slot| Arc::as_ptr(&slot.spec)).eq(specs.iter().map(Arc::as_ptr));
        if common.get().is_some() || self.flags.character || is_plain() {
            let common = common.get_or_init(|| self.view.clone());
            View::share(&mut self.view, common);
        }
    }

    /// Its earliest deadline.
    pub fn due(&self) -> Millis {
        if self.gone {
            return NEVER;
        }
        let own = self.extras.as_ref().map_or(NEVER, |extras| {
            extras.throttles.iter().map(Throttle::due).fold(extras.attachment.due(), Millis::min)
        });
        self.slots.iter().map(|slot| slot.due).fold(own.min(self.effects_due()), Millis::min)
    }

    pub fn snapshot(&self, zone: &Name) -> Snapshot {
        let worth_saving = |slot: &&Slot| {
            self.saves.get(&slot.spec.name).is_some() || slot.spec.overrides.is_some() || slot.spec.added
        };
        let behaviors = self.slots.iter().filter(worth_saving).map(|slot| SavedBehavior {
            name: slot.spec.name.clone(),
            version: slot.spec.prepared.version,
            added: slot.spec.added,
            settings: slot.spec.overrides.clone(),
            state: self.saves.get(&slot.spec.name).cloned(),
        });
        let mut inner = Inner {
            facing: self.flags.facing,
            home: (self.home != self.tile).then_some(self.home),
            behaviors: behaviors.collect(),
            ..Inner::default()
        };
        if let Some(extras) = &self.extras {
            inner.parent = extras.parent;
            inner.removed.clone_from(&extras.removed);
            inner.kept.clone_from(&extras.kept);
            inner.mute.clone_from(&extras.mute);
            inner.behaviors.extend_from_slice(&extras.shelved);
        }
        if let Some(influences) = self.influences() {
            (inner.effects, inner.lent) = (influences.effects.clone(), influences.lent.clone());
        }
        Snapshot {
            id: self.id,
            template: self.blueprint.name.clone(),
            zone: zone.clone(),
            tile: self.tile,
            properties: self.properties.clone(),
            inner,
        }
    }

    /// Its snapshot, less what is shelved.
    pub fn draft(&self, zone: &Name) -> Snapshot {
        let mut snapshot = self.snapshot(zone);
        snapshot.inner.behaviors.retain(|saved| self.slot(&saved.name).is_some());
        snapshot
    }

    pub fn record(&self, zone: &Name) -> Record {
        Record { snapshot: self.snapshot(zone), items: self.ledger().holdings(), rows: self.table_rows() }
    }
}
