//! What one process holds of the world, and the host that its zones call.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use actix::Arbiter;
use parking_lot::{Mutex, RwLock};
use tokio::sync::{RwLockReadGuard, oneshot};

use super::{Options, audience::Audience, cluster::Cluster, directory::Directory, zones::Zone};
use crate::{
    content::Content,
    entity::{Chain, Clock, Command, GlobalNews, Host, Mail, Outcome, Responder, SpawnRecord},
    model::{Change, Id, Ids, Millis, Name, Refusal},
    store::Store,
    zone::Call,
};

/// How many characters can be joining at once.
const DOORS: usize = 64;

pub struct Node {
    pub options: Options,
    pub clock: Clock,
    pub store: Store,
    ids: Arc<Ids>,
    pub content: RwLock<Arc<Content>>,
    pub zones: RwLock<BTreeMap<Name, Arc<Zone>>>,
    pub arbiters: Mutex<Vec<Arbiter>>,
    pub directory: RwLock<Directory>,
    pub audience: Audience,
    /// False once stopped. A reload holds it for writing, and so has the world to itself.
    pub open: tokio::sync::RwLock<bool>,
    /// A character joins through one of these, so two sign-ins cannot both bring it in.
    doors: [tokio::sync::Mutex<()>; DOORS],
    pub cluster: OnceLock<Arc<Cluster>>,
}

impl Node {
    pub fn new(content: Arc<Content>, store: Store, options: Options) -> Arc<Self> {
        Arc::new(Self {
            clock: Clock::starting_at(options.now),
            options,
            ids: store.ids(),
            store,
            content: content.into(),
            zones: RwLock::default(),
            arbiters: Mutex::default(),
            directory: RwLock::default(),
            audience: Audience::default(),
            open: true.into(),
            doors: std::array::from_fn(|_| ().into()),
            cluster: OnceLock::new(),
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

    /// The same, for what may wait on another node. That one may have paused for a reload that waits for this one.
    pub async fn while_open_if_alone(&self) -> Result<Option<RwLockReadGuard<'_, bool>>, Refusal> {
        Ok(Some(self.while_open().await?).filter(|_| self.cluster.get().is_none()))
    }

    pub fn door(&self, character: Id) -> &tokio::sync::Mutex<()> {
        &self.doors[character.serial() as usize % DOORS]
    }

    pub async fn save(&self) -> Result<(), Refusal> {
        self.tell_all(Call::Barrier).await;
        self.store.flush().await
    }

    /// Sends an entity whose zone is no more to the start.
    pub fn find_zone_for(&self, seed: &mut SpawnRecord) {
        let (content, snapshot) = (self.content(), &mut seed.record.snapshot);
        let world = &content.rules.definitions;
        if !world.zones.contains_key(&snapshot.zone) {
            (snapshot.zone, snapshot.tile, seed.edited) = (world.start_zone.clone(), world.start, true);
        }
    }

    /// Why mail for an entity was dropped.
    pub fn missing(&self, id: Id) -> Refusal {
        let excuse = self.cluster.get().and_then(|cluster| cluster.excuse_for(id));
        excuse.unwrap_or_else(|| Refusal::new("no_such_target", format!("There is no entity {id}.")))
    }

    /// Sends mail that carries a responder, and waits until all that it sets off has happened.
    pub async fn ask(&self, id: Id, mail: impl FnOnce(Responder) -> Mail) -> Result<Outcome, Refusal> {
        let (responder, answer) = oneshot::channel();
        self.deliver(id, mail(responder), Chain::default());
        answer.await.unwrap_or_else(|_| Err(self.missing(id)))
    }

    pub async fn command(&self, id: Id, command: Command) -> Result<Outcome, Refusal> {
        self.ask(id, |responder| Mail::Command(Box::new(command), responder)).await
    }
}

pub fn stopped() -> Refusal {
    Refusal::new("unavailable", "The server is shutting down.")
}

/// Waits for the end of the chain that `begin` hands out.
pub async fn after(begin: impl FnOnce(Chain)) {
    let (chain, (done, over)) = (Chain::default(), oneshot::channel());
    chain.finally(move || done.send(()).unwrap_or_default());
    begin(chain);
    over.await.unwrap_or_default();
}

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
        let here = self.directory.read().get(id).map(|address| address.template.clone());
        here.or_else(|| self.cluster.get()?.template_of(id))
    }

    fn deliver(&self, to: Id, mail: Mail, chain: Chain) {
        let zone = self.directory.read().get(to).and_then(|address| self.zones.read().get(&address.zone).cloned());
        if let Some(zone) = zone {
            zone.post(Call::Deliver(to, mail, chain));
        } else if let Some(cluster) = self.cluster.get() {
            cluster.forward(to, mail, chain);
        }
    }

    fn travel(&self, mut seed: SpawnRecord, chain: Chain) {
        self.find_zone_for(&mut seed);
        let snapshot = &seed.record.snapshot;
        let Ok(zone) = self.zone(&snapshot.zone) else { return self.left(snapshot.id) };
        // Locked until the zone has been told, so that no mail gets there before the entity.
        let mut directory = self.directory.write();
        directory.insert(snapshot.id, &snapshot.zone, &snapshot.template);
        zone.post(Call::Begin(vec![seed], Vec::new(), chain));
    }

    fn global(&self, news: GlobalNews) {
        self.audience.spread(news);
    }

    fn fault(&self, message: &str) {
        self.options.witness.iter().for_each(|witness| witness.fault(message));
    }
}
