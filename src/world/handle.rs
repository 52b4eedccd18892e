//! The world as the network, the command line and the simulator hold it.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use tokio::sync::RwLockReadGuard;

use super::{
    errands::ErrandRunner,
    node::Node,
    options::Options,
    router::{Plan, Router, Session},
    single_node::SingleNode,
};
use crate::{
    content::Content,
    model::{Character, ClientMessage, Millis, Name, Refusal, ServerMessage, Sink, map_of},
    store::Store,
};

#[derive(Default)]
pub struct ZoneMeters {
    pub zone: Name,
    pub wakes: u64,
    pub steps: u64,
    pub faults: u64,
    pub entities: u64,
    pub players: u64,
    pub subscriptions: u64,
    pub queue: u64,
    pub late: u64,
}

#[derive(Clone)]
pub struct World {
    pub(super) node: Arc<Node>,
    pub(super) router: Arc<dyn Router>,
}

/// A client's stay in the world, from `hello` on. Dropping it leaves the player's entity to linger.
pub struct Visit {
    session: Box<dyn Session>,
}

impl World {
    /// A world with every zone in this process.
    pub async fn start(content: Arc<Content>, store: Store, options: Options) -> Result<Self, Refusal> {
        let node = Node::new(content, store, options);
        Ok(Self::new(node.clone(), Arc::new(SingleNode::start(node).await?)))
    }

    pub fn new(node: Arc<Node>, router: Arc<dyn Router>) -> Self {
        let runner = ErrandRunner { node: Arc::downgrade(&node), router: Arc::downgrade(&router) };
        let incoming = node.incoming_errands.lock().take();
        incoming.into_iter().for_each(|incoming| runner.clone().start(incoming));
        Self { node, router }
    }

    pub fn content(&self) -> Arc<Content> {
        self.node.content()
    }

    pub fn store(&self) -> &Store {
        &self.node.store
    }

    /// The world's clock.
    pub fn now(&self) -> Millis {
        self.node.clock.now()
    }

    /// Whether a proxy should send players here, as far as the cluster goes.
    pub fn membership(&self) -> Result<(), Refusal> {
        self.router.health()
    }

    /// Holds off a reload, unless the caller may wait on another node: that one may have paused for the reload.
    pub(super) async fn while_open_if_alone(&self) -> Result<Option<RwLockReadGuard<'_, bool>>, Refusal> {
        Ok(Some(self.node.while_open().await?).filter(|_| self.router.is_alone()))
    }

    /// Sends `welcome`, `content` unless its hash is cached, and the player's zone. No sanction is looked at.
    pub(super) async fn enter(
        &self,
        character: Character,
        sink: Arc<dyn Sink>,
        cached: Option<&str>,
    ) -> Result<Visit, Refusal> {
        let (open, before) = (self.while_open_if_alone().await?, self.content().client.clone());
        sink.deliver(
            &ServerMessage::Welcome { id: character.id, content: before.content.clone(), now: self.now() }.into(),
        );
        if cached != Some(&before.content) {
            sink.deliver(&ServerMessage::Content(before.clone()).into());
        }
        let session = self.router.join(character, sink.clone()).await?;
        let _open = if let Some(open) = open { open } else { self.node.while_open().await? };
        // A reload may have come while it waited for its zone.
        let current = self.content().client.clone();
        if current.content != before.content {
            sink.deliver(&ServerMessage::Content(current).into());
        }
        self.node.audience.admit(session.id());
        Ok(Visit { session })
    }

    /// On any problem the old content goes on. With `pulled`, a cluster's other nodes pull their own checkouts too.
    pub async fn reload(&self, content: impl Into<Arc<Content>>, dry_run: bool, pulled: bool) -> Plan {
        let (old, new) = (self.content(), content.into());
        let mut plan = self.router.reload(new.clone(), dry_run, pulled).await?;
        plan.extend(super::plan::live_changes(&old, &new));
        if plan.is_empty() && old.fingerprint != new.fingerprint {
            plan.push("Take up the other edits to the world's files.".into());
        }
        Ok(plan)
    }

    /// Succeeds once all that has happened is durable.
    pub async fn save(&self) -> Result<(), Refusal> {
        self.router.save().await
    }

    /// Stops time, saves everything, and then tells the clients.
    pub async fn stop(&self) -> Result<(), Refusal> {
        let mut open = self.node.open.write().await;
        if !std::mem::take(&mut *open) {
            return Ok(());
        }
        // Questions are refused from now on, and not left waiting for the end.
        let _closed = open.downgrade();
        let saved = self.router.stop().await;
        self.node.audience.tell_all(ServerMessage::error("shutting_down", "The server is shutting down."));
        self.node.close_all();
        saved
    }

    /// Ends the zones with nothing saved, as a crash would.
    pub fn abandon(&self) {
        self.node.close_all();
    }

    /// The open copies of a map count as one zone.
    pub fn meters(&self) -> Vec<ZoneMeters> {
        let mut by_map = BTreeMap::<Name, ZoneMeters>::new();
        for zone in self.node.zones() {
            let entry = by_map.entry(map_of(&zone.name).into());
            let (sum, it) =
                (entry.or_insert_with_key(|map| ZoneMeters { zone: map.clone(), ..Default::default() }), &zone.meters);
            sum.wakes += it.wakes.load(Relaxed);
            sum.steps += it.steps.load(Relaxed);
            sum.faults += it.faults.load(Relaxed);
            sum.entities += it.entities.load(Relaxed);
            sum.players += it.players.load(Relaxed);
            sum.subscriptions += it.subscriptions.load(Relaxed);
            sum.queue += it.queue.load(Relaxed);
            sum.late += it.late.load(Relaxed);
        }
        by_map.into_values().collect()
    }
}

impl Visit {
    /// A request is answered through the sink, exactly once.
    pub fn send(&self, message: ClientMessage) {
        self.session.send(message);
    }

    /// Takes the player out of the world at once.
    pub async fn leave(self) {
        // If the entity has gone already, there is nothing to do.
        let _ = self.session.leave().await;
    }
}
