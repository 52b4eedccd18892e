//! How an entity comes into a zone, and how it leaves.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use crate::{
    entity::{
        Buildable, Chain, ChildGone, Client, Entity, Exit, Finished, Influences, Joined, Leaving, Mail, NEVER,
        ParcelsWaiting, SPAWN_COST, Saves, Slot, Start, Stop, Turn, ZoneState, buildable, load_kept,
    },
    items::Capacity,
    model::{Change, Event, Map, Millis, Name, Record, Refusal, Snapshot, Tile, Value},
    space::EntityFlags,
};

/// Behaviors and scripts may not spawn into a zone that holds this many entities which they spawned.
const MAX_SPAWNED: usize = 100_000;

/// All that a zone needs to start an entity.
pub struct SpawnRecord {
    pub record: Record,
    pub why: Start,
    /// Whether it goes into the database.
    pub saved: bool,
    /// The record is not what the database holds.
    pub edited: bool,
    /// It was deleted, so its items are made again.
    pub undeleted: bool,
    pub character: bool,
    pub client: Option<Client>,
    /// When a player with no client leaves the world.
    pub leave_at: Option<Millis>,
    pub luggage: BTreeMap<Name, Value>,
}

impl SpawnRecord {
    pub fn fresh(snapshot: Snapshot) -> Self {
        Self {
            why: Start::Fresh,
            edited: true,
            ..Self::loaded(Record { snapshot, items: Vec::new(), rows: Vec::new() })
        }
    }

    pub fn loaded(record: Record) -> Self {
        let (why, luggage) = (Start::Loaded, BTreeMap::new());
        let (edited, undeleted) = (false, false);
        Self { record, why, saved: true, edited, undeleted, character: false, client: None, leave_at: None, luggage }
    }
}

/// What becomes of an entity when its turn ends.
pub enum PendingExit {
    Travel(Name, Tile),
    /// Its player has left.
    Leave,
    Despawn,
}

/// Builds the entity and runs its first turn.
pub fn start_entity(zone: &ZoneState, spawn: SpawnRecord, chain: Option<Chain>) -> Option<(Entity, Finished)> {
    let content = zone.content();
    let SpawnRecord { record: Record { mut snapshot, items, rows }, why, mut luggage, .. } = spawn;
    let rules = &content.rules;
    let template = rules.current_name(&snapshot.template).or(spawn.character.then_some(&rules.definitions.player));
    let Some(blueprint) = template.and_then(|template| rules.blueprint(template).ok()) else {
        log::error!("{} cannot start in {}: there is no template `{}`", snapshot.id, zone.name, snapshot.template);
        zone.host.left(snapshot.id);
        return None;
    };
    let Buildable { specs, shelved, mut faults } = buildable(rules, blueprint, &mut snapshot.inner);
    let refitted = why == Start::Loaded && load_kept(blueprint, &mut snapshot, &mut faults);
    let mut saves = Saves::default();
    let slots = specs.into_iter().map(|spec| {
        let before = snapshot.inner.behaviors.iter().find(|saved| saved.name == spec.name);
        let saved = before.and_then(|before| Some((before.version, before.state.clone()?)));
        let mut behavior = spec.build(saved.as_ref().map(|(version, state)| (*version, &**state))).or_else(|refusal| {
            faults.push(format!("`{}`: {refusal}", spec.name));
            spec.build(None)
        });
        if let (Ok(behavior), Some(luggage)) = (&mut behavior, luggage.remove(&spec.name)) {
            behavior.unpack(luggage, &spec);
        }
        // Saved state is always in today's shape.
        let upgraded = |(version, state)| match &behavior {
            Ok(behavior) if version != spec.prepared.version => behavior.save().map(Arc::new),
            _ => Some(state),
        };
        saves.set(&spec.name, saved.and_then(upgraded));
        Slot { spec, behavior: behavior.ok(), due: NEVER }
    });
    let slots = slots.collect();
    let (inner, tile) = (snapshot.inner, content.terrain.clamp(snapshot.tile));
    let mut entity = Entity {
        id: snapshot.id,
        blueprint: blueprint.clone(),
        tile,
        home: inner.home.map_or(tile, |home| content.terrain.clamp(home)),
        flags: EntityFlags { facing: inner.facing, solid: false, alive: true, character: spawn.character },
        saved: spawn.saved,
        gone: false,
        alarm: 0,
        slots,
        view: blueprint.common.get().filter(|_| !spawn.character).cloned().unwrap_or_default(),
        properties: snapshot.properties,
        saves,
        extras: None,
    };
    if inner.parent.is_some() || !inner.removed.is_empty() || !shelved.is_empty() || spawn.character {
        let extras = entity.extras();
        (extras.parent, extras.removed, extras.shelved) = (inner.parent, inner.removed, shelved);
        (extras.attachment.client, extras.attachment.leave_at) = (spawn.client, spawn.leave_at);
        zone.spawned.set(zone.spawned.get() + usize::from(inner.parent.is_some()));
    }
    if !inner.kept.is_empty() {
        entity.extras().kept = inner.kept;
    }
    // One that is loaded is told its sanctions next, unless the database is failing.
    if inner.mute.is_some() && (why != Start::Loaded || !zone.host.can_save()) {
        entity.extras().mute = inner.mute;
    }
    if let Some(influences) = Influences::loaded(inner.effects, inner.lent) {
        entity.extras().influences = Some(influences);
    }
    zone.host.arrived(entity.id, &zone.name, &blueprint.name);

    let mut turn = Turn::new(&mut entity, zone, &content, chain);
    turn.arrival = Some(why);
    turn.dirty.snapshot = spawn.edited || refitted;
    turn.dirty.greet = true;
    turn.dirty.slots = if why == Start::Fresh { u64::MAX } else { 0 };
    if turn.entity.id.is_service() {
        turn.entity.ledger_mut().capacity = Capacity::Unlimited;
    }
    if spawn.undeleted {
        turn.remake_goods(items);
    } else {
        turn.load_goods(items, why == Start::Fresh);
    }
    turn.load_rows(rows, why == Start::Fresh || spawn.undeleted);
    if zone.host.errands().waiting_for(turn.entity.id) > 0 {
        turn.post(turn.entity.id, Mail::Event(Event::new(turn.entity.id, ParcelsWaiting)));
    }
    turn.load_influences(why == Start::Loaded);
    faults.into_iter().for_each(|fault| turn.fault(fault));
    for slot in 0..turn.entity.slots.len() {
        turn.run(slot, |behavior, at| behavior.start(why, at));
    }
    if spawn.character && why != Start::Travelled {
        turn.raise_own(Joined);
    }
    let finished = turn.finish();
    Some((entity, finished))
}

impl Turn<'_> {
    /// The more final of two exits wins, and the later of two journeys.
    pub fn request_exit(&mut self, exit: PendingExit) {
        let requested = &mut self.entity.extras().exit;
        if !matches!(
            (&*requested, &exit),
            (Some(PendingExit::Despawn), _) | (Some(PendingExit::Leave), PendingExit::Travel(..))
        ) {
            *requested = Some(exit);
        }
    }

    /// A portal names its copy as `MAP:@PROPERTY`, for each traveller to fill in with that or else their id.
    fn own_copy(&self, zone: &Name) -> Name {
        let Some((map, per)) = zone.split_once(":@") else { return zone.clone() };
        match self.property(per) {
            Some(Value::String(key)) if !key.is_empty() => format!("{map}:{key}").into(),
            Some(Value::Number(key)) => format!("{map}:{key}").into(),
            _ => format!("{map}:{}", self.entity.id).into(),
        }
    }

    pub fn place(&mut self, zone: &Name, tile: Tile) -> Result<(), Refusal> {
        if self.entity.id.is_service() {
            return Err(Refusal::bad_request("a service is in no place, and cannot be moved"));
        }
        let zone = &self.own_copy(zone);
        self.content.rules.definitions.check_place(zone, tile).map_err(Refusal::bad_request)?;
        if *zone == self.zone.name {
            self.relocate(tile, 0);
        } else {
            self.zone.host.check_entry(zone)?;
            self.request_exit(PendingExit::Travel(zone.clone(), tile));
        }
        Ok(())
    }

    pub fn prepare_spawn(&self, template: &str, tile: Tile, set: &Map) -> Result<SpawnRecord, Refusal> {
        let spawn = self.zone.prepare_spawn(template, tile, set)?;
        self.check_refs(template, set).map(|()| spawn)
    }

    pub fn prepare_child(&mut self, template: &str, tile: Tile, set: &Map) -> Result<SpawnRecord, Refusal> {
        if self.zone.spawned.get() + self.out.spawns.len() >= MAX_SPAWNED {
            return Err(Refusal::new("not_allowed", format!("the zone already holds {MAX_SPAWNED} spawned entities")));
        }
        self.spend(SPAWN_COST)?;
        let mut spawn = self.prepare_spawn(template, tile, set)?;
        spawn.record.snapshot.inner.parent = Some(self.entity.id);
        Ok(spawn)
    }

    pub fn tell_parent(&mut self) {
        if let Some(parent) = self.entity.extras.as_mut().and_then(|extras| extras.parent.take()) {
            self.zone.spawned.set(self.zone.spawned.get() - 1);
            self.dirty.snapshot = true;
            let (template, zone) = (self.entity.blueprint.name.clone(), self.zone.name.clone());
            let gone = Event::new(self.entity.id, ChildGone { template, zone, tile: self.entity.tile });
            self.zone.deleted.borrow_mut().note_child_gone(parent, &gone);
            self.post(parent, Mail::Event(gone));
        }
    }

    /// Ends the behaviors, if the entity is to go.
    pub fn prepare_exit(&mut self) -> Option<PendingExit> {
        if !self.entity.is_leaving() {
            return None;
        }
        self.raise_own(Leaving);
        self.drain();
        let extras = self.entity.extras.as_ref()?;
        let why = match extras.exit.as_ref()? {
            PendingExit::Travel(..) => Stop::Travelled,
            PendingExit::Leave => Stop::Left,
            PendingExit::Despawn => Stop::Despawned,
        };
        for slot in 0..self.entity.slots.len() {
            self.run(slot, |behavior, at| behavior.terminate(why, at));
        }
        self.pending.clear();
        self.end_conversations("no_such_target");
        let exit = self.entity.extras().exit.take()?;
        if matches!(exit, PendingExit::Despawn) {
            self.tell_parent();
        }
        Some(exit)
    }

    pub fn depart(&mut self, exit: PendingExit) -> Exit {
        let (id, stored) = (self.entity.id, self.entity.saved && self.zone.keeps_everything);
        let mut record = self.entity.record(&self.zone.name);
        self.zone.spawned.set(self.zone.spawned.get() - usize::from(record.snapshot.inner.parent.is_some()));
        let mut changes = Vec::new();
        let exit = match exit {
            PendingExit::Despawn => {
                changes.extend(self.keep_for_undo(&record));
                changes.extend(self.history_of_despawn(if stored { &record.items } else { &[] }));
                changes.extend(stored.then_some(Change::Delete { id, template: record.snapshot.template }));
                Exit::Gone
            }
            PendingExit::Leave => {
                changes.extend([Change::Keep(Box::new(record)), Change::Hurry]);
                Exit::Gone
            }
            PendingExit::Travel(zone, tile) => {
                (record.snapshot.zone, record.snapshot.tile, record.snapshot.inner.home) = (zone, tile, None);
                changes.extend(stored.then(|| Change::Save(record.snapshot.clone())));
                Exit::Travelling(Box::new(self.pack(record)))
            }
        };
        let after_saves =
            self.out.changes.iter().take_while(|c| matches!(c, Change::Save(_) | Change::Hold(..))).count();
        self.out.changes.splice(after_saves..after_saves, changes);
        self.entity.gone = true;
        self.entity.slots = Box::default();
        exit
    }

    pub fn pack_behaviors(&mut self) -> BTreeMap<Name, Value> {
        let mut luggage = BTreeMap::new();
        for slot in 0..self.entity.slots.len() {
            if let Ok(Some(Some(packed))) = self.call(slot, |behavior, _| behavior.pack()) {
                luggage.insert(self.entity.slots[slot].spec.name.clone(), packed);
            }
        }
        luggage
    }

    fn pack(&mut self, record: Record) -> SpawnRecord {
        let luggage = self.pack_behaviors();
        let attachment = take(&mut self.entity.extras().attachment);
        SpawnRecord {
            why: Start::Travelled,
            saved: self.entity.saved,
            character: self.entity.flags.character,
            client: attachment.client,
            leave_at: attachment.leave_at,
            luggage,
            ..SpawnRecord::loaded(record)
        }
    }
}

impl ZoneState {
    pub fn prepare_spawn(&self, template: &str, tile: Tile, set: &Map) -> Result<SpawnRecord, Refusal> {
        let rules = &self.content().rules;
        rules.definitions.check_place(&self.name, tile).map_err(Refusal::bad_request)?;
        if template == &*rules.definitions.player {
            return Err(Refusal::bad_request(format!("a `{template}` is a player's, made only by signing in")));
        }
        if rules.definitions.service(template).is_some() {
            return Err(Refusal::bad_request(format!("`{template}` is a service, so there is one already")));
        }
        let snapshot = rules.instance(self.host.next_id(), template, self.name.clone(), tile, set);
        snapshot.map(SpawnRecord::fresh).map_err(Refusal::bad_request)
    }
}
