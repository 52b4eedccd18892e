//! What one process holds of the world, and the host that its zones call.

use std::{
    collections::BTreeMap,
    hash::BuildHasher,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use parking_lot::{Mutex, RwLock};
use tokio::sync::{MutexGuard, RwLockReadGuard, mpsc::UnboundedReceiver, oneshot};

use super::{
    audience::Audience,
    directory::Directory,
    held_calls::HeldCalls,
    options::{Options, check_room},
    threads::Threads,
    zone::{Zone, after, stopped},
};
use crate::{
    content::Content,
    entity::{
        Chain, Clock, Command, Errands, GlobalNews, Host, Mail, Meters, Outcome, QueuedErrand, Responder, SpawnRecord,
        ZoneContent,
    },
    model::{Change, Id, Ids, Millis, Name, Refusal, is_copy, list_copy},
    store::Store,
    zone::Call,
    zone::Registry,
};

/// How many characters can be joining at once.
const JOIN_LOCKS: usize = 64;

pub struct Node {
    pub options: Options,
    pub clock: Clock,
    pub store: Store,
    ids: Arc<Ids>,
    pub content: RwLock<Arc<Content>>,
    zones: RwLock<BTreeMap<Name, Arc<Zone>>>,
    zones_closed: AtomicU64,
    pub(super) held: HeldCalls,
    /// Held for reading while a lone node opens a copy, which a request that holds `open` may be waiting for.
    pub(super) loading: tokio::sync::RwLock<()>,
    pub(super) undoing: tokio::sync::Mutex<()>,
    threads: Threads,
    pub directory: RwLock<Directory>,
    pub audience: Audience,
    pub errands: Errands,
    /// Until the world starts to run them.
    pub incoming_errands: Mutex<Option<UnboundedReceiver<QueuedErrand>>>,
    /// False once stopped. A reload holds it for writing, and so has the world to itself.
    pub open: tokio::sync::RwLock<bool>,
    join_locks: [tokio::sync::Mutex<()>; JOIN_LOCKS],
}

impl Node {
    pub fn new(content: Arc<Content>, store: Store, options: Options) -> Arc<Self> {
        let (errands, incoming) = Errands::new();
        Arc::new(Self {
            clock: Clock::starting_at(options.now),
            options,
            ids: store.ids(),
            store,
            content: content.into(),
            zones: RwLock::default(),
            zones_closed: AtomicU64::new(0),
            held: HeldCalls::default(),
            loading: ().into(),
            undoing: ().into(),
            threads: Threads::default(),
            directory: RwLock::default(),
            audience: Audience::default(),
            errands,
            incoming_errands: Some(incoming).into(),
            open: true.into(),
            join_locks: std::array::from_fn(|_| ().into()),
        })
    }

    pub fn content(&self) -> Arc<Content> {
        self.content.read().clone()
    }

    /// Keeps a reload or a stop from beginning.
    pub async fn while_open(&self) -> Result<RwLockReadGuard<'_, bool>, Refusal> {
        let open = self.open.read().await;
        if *open { Ok(open) } else { Err(stopped()) }
    }

    /// Keeps two sign-ins from both bringing a character in.
    pub async fn join_lock(&self, character: Id) -> MutexGuard<'_, ()> {
        self.join_locks[character.serial() as usize % JOIN_LOCKS].lock().await
    }

    pub async fn save(&self) -> Result<(), Refusal> {
        self.tell_all(Call::Barrier).await;
        self.store.flush().await
    }

    /// Sends an entity whose zone is no more to the start.
    pub fn find_zone_for(&self, seed: &mut SpawnRecord) {
        let (content, snapshot) = (self.content(), &mut seed.record.snapshot);
        let world = &content.rules.definitions;
        if !world.has_zone(&snapshot.zone) {
            (snapshot.zone, snapshot.tile, seed.edited) = (world.start_zone.clone(), world.start, true);
        }
    }

    /// The zone of this node that an entity is in.
    pub fn zone_of(&self, id: Id) -> Option<Name> {
        self.directory.read().get(id).map(|address| address.zone.clone())
    }

    pub fn zones(&self) -> Vec<Arc<Zone>> {
        self.zones.read().values().cloned().collect()
    }

    pub fn zone(&self, name: &str) -> Result<Arc<Zone>, Refusal> {
        let zone = self.zones.read().get(name).cloned();
        zone.ok_or_else(|| self.no_such_zone(name))
    }

    pub fn no_such_zone(&self, name: &str) -> Refusal {
        let wrong = self.content().rules.definitions.check_zone(name).err();
        Refusal::new("no_such_target", wrong.unwrap_or_else(|| format!("the zone `{name}` is not open")))
    }

    /// Sends a call to a zone. On a lone node, a [`Call::Begin`] has a closed copy opened. Else it is given back.
    pub(super) fn post(&self, zone: &Name, call: Call) -> Option<Call> {
        let mut held = is_copy(zone).then(|| self.held.by_copy.lock());
        match (held.as_mut(), self.zones.read().get(zone)) {
            (Some(held), running)
                if held.contains_key(zone) || running.is_none() && matches!(call, Call::Begin(..)) =>
            {
                let entry = held.entry(zone.clone()).or_default();
                entry.calls.push(call);
                (!entry.claimed).then(|| self.held.wanted.notify_one());
            }
            (_, Some(running)) => running.post(call),
            (_, None) => return Some(call),
        }
        None
    }

    /// Starts a zone, paused and empty.
    pub fn open_zone(&self, name: &Name, ground: ZoneContent, host: Arc<dyn Host>) -> Arc<Zone> {
        // A zone that opens again must not roll what it rolled before.
        let hash = rustc_hash::FxBuildHasher.hash_one(name).wrapping_add(self.zones_closed.load(Relaxed));
        let loads = self.zones().into_iter().map(|zone| (zone.thread, zone.load()));
        let (thread, arbiter) = self.threads.choose(self.options.threads, loads).unzip();
        let (meters, time) = (Arc::new(Meters::default()), (self.clock, self.options.seed ^ hash));
        let registry = Registry::open(arbiter.as_ref(), name.clone(), ground, host.clone(), time, meters.clone());
        let zone = Arc::new(Zone::new(name.clone(), host, meters, thread.unwrap_or(0), registry));
        self.zones.write().insert(name.clone(), zone.clone());
        zone
    }

    pub fn close_zone(&self, name: &str) {
        let Some(zone) = self.zones.write().remove(name) else { return };
        self.zones_closed.fetch_add(1, Relaxed);
        zone.post(Call::Stop);
        // Whatever waits for it to be idle ends.
        zone.meters.players_changed.notify_one();
    }

    pub fn close_all(&self) {
        self.zones().iter().for_each(|zone| self.close_zone(&zone.name));
    }

    /// Waits until every zone has done what the call asks.
    pub async fn tell_all(&self, call: impl Fn(Chain) -> Call) {
        after(|chain| self.zones().iter().for_each(|zone| zone.post(call(chain.clone())))).await;
    }

    /// Twice, since a traveller may reach a zone after that zone has paused.
    pub async fn pause_all(&self) {
        self.tell_all(Call::Pause).await;
        self.tell_all(Call::Pause).await;
    }

    pub async fn resume_all(&self) {
        self.zones().iter().for_each(|zone| zone.post(Call::Resume));
        self.tell_all(Call::Barrier).await;
    }
}

pub fn no_such_entity(id: Id) -> Refusal {
    Refusal::new("no_such_target", format!("There is no entity {id}."))
}

/// Sends mail that carries a responder, and waits until all that it sets off has happened.
pub async fn ask(host: &dyn Host, id: Id, mail: impl FnOnce(Responder) -> Mail) -> Result<Outcome, Refusal> {
    let (responder, answer) = oneshot::channel();
    host.deliver(id, mail(responder), Chain::default());
    answer.await.unwrap_or_else(|_| Err(no_such_entity(id)))
}

pub async fn command(host: &dyn Host, id: Id, command: Command) -> Result<Outcome, Refusal> {
    ask(host, id, |responder| Mail::Command(Box::new(command), responder)).await
}

/// This reaches only the zones of this node.
impl Host for Node {
    fn next_id(&self) -> Id {
        self.ids.next()
    }

    fn linger_ms(&self) -> Millis {
        self.options.linger_ms
    }

    fn answer_ms(&self) -> Millis {
        self.options.answer_ms
    }

    fn keeps_everything(&self) -> bool {
        self.store.keeps_everything()
    }

    fn can_record(&self) -> bool {
        self.store.can_record()
    }

    fn can_save(&self) -> bool {
        self.store.healthy()
    }

    fn write(&self, changes: Vec<Change>) {
        let witness = self.options.witness.as_ref().map(|witness| (witness, changes.iter().any(Change::hurries)));
        self.store.write(changes);
        witness.into_iter().for_each(|(witness, hurried)| witness.wrote(hurried));
    }

    fn arrived(&self, id: Id, zone: &Name, template: &Name) {
        self.directory.write().insert(id, zone, template);
    }

    fn left(&self, id: Id) {
        self.directory.write().remove(id);
    }

    fn template_of(&self, id: Id) -> Option<Name> {
        self.directory.read().get(id).map(|address| address.template.clone())
    }

    fn zone_of(&self, id: Id) -> Option<Name> {
        Self::zone_of(self, id)
    }

    fn errands(&self) -> &Errands {
        &self.errands
    }

    fn deliver(&self, to: Id, mail: Mail, chain: Chain) {
        drop(self.zone_of(to).and_then(|zone| self.post(&zone, Call::Deliver(to, mail, chain))));
    }

    fn travel(&self, mut seed: SpawnRecord, chain: Chain) {
        self.find_zone_for(&mut seed);
        let snapshot = &seed.record.snapshot;
        let (id, zone, template) = (snapshot.id, snapshot.zone.clone(), snapshot.template.clone());
        if is_copy(&zone) && self.zone(&zone).is_err() {
            self.write(vec![list_copy(&zone, true)]);
        }
        // The end of an earlier copy of that name may have moved its row.
        seed.edited |= is_copy(&zone);
        // Locked until the zone has been told, so that no mail gets there before the entity.
        let mut directory = self.directory.write();
        directory.insert(id, &zone, &template);
        let unsent = self.post(&zone, Call::Begin(vec![seed], Vec::new(), chain));
        unsent.iter().for_each(|_| directory.remove(id));
        drop(directory);
    }

    fn check_entry(&self, zone: &str) -> Result<(), Refusal> {
        if !is_copy(zone) {
            return Ok(());
        }
        let (held, zones, content) = (self.held.by_copy.lock(), self.zones.read(), self.content());
        let world = &content.rules.definitions;
        match world.copies_of(zone).filter(|_| !held.contains_key(zone) && !zones.contains_key(zone)) {
            Some(copies) if copies.keep && !self.can_save() => {
                Err(Refusal::new("unavailable", format!("`{zone}` cannot be opened while the database is failing.")))
            }
            Some(_) => {
                check_room((held.len() + zones.len()).saturating_sub(world.fixed_zones().count()), &self.options)
            }
            None => Ok(()),
        }
    }

    fn population(&self, zone: &str) -> usize {
        self.directory.read().players_in(zone, &self.content().rules.definitions)
    }

    fn global(&self, news: GlobalNews) {
        self.audience.spread(news);
    }

    fn greeted(&self, visit: Id) {
        self.audience.admit(visit);
    }

    fn fault(&self, message: &str) {
        self.options.witness.iter().for_each(|witness| witness.fault(message));
    }
}
