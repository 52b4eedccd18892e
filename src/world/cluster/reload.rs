//! A reload of every node or none.
//!
//! Each node reads its own folder, and then pauses. The leader commits the new content together with the migration of
//! the saved data. A paused node learns the outcome from the database, so no lost message can leave it behind.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, timeout},
};

use super::{
    Cluster, TICK,
    item::{Ask, Census, Item},
    unavailable,
};
use crate::{
    content::{Content, MANIFEST},
    entity::Host,
    model::{Id, Problem, Refusal, ServerMessage},
    store::{Decree, Evolved, Roster},
    world::node::stopped,
};

/// How long a reload waits for another node's start or reload.
const TURN_WAIT: Duration = Duration::from_secs(30);

/// How many times the nodes are asked to take in those who are between zones.
const SETTLING_ROUNDS: usize = 8;

/// How often a paused node asks the database for the outcome.
const DECREE_POLL: Duration = Duration::from_millis(20);

/// Asks a node to come to rest, and is answered when it has.
type Order = oneshot::Sender<Result<(), Refusal>>;

pub struct Staged {
    reload: Id,
    content: Arc<Content>,
    /// Set once the node has been asked to pause.
    orders: Mutex<Option<mpsc::UnboundedSender<Order>>>,
    announced: AtomicBool,
}

fn problem(message: impl ToString) -> Vec<Problem> {
    vec![Problem::new(MANIFEST, 1, message.to_string())]
}

impl Cluster {
    pub async fn reload(
        self: &Arc<Self>,
        content: Arc<Content>,
        dry_run: bool,
        pull: bool,
    ) -> Result<Vec<String>, Vec<Problem>> {
        let leading = self.run(move |cluster| async move {
            let (_alone, store) = (cluster.leading_reload.lock().await, &cluster.node.store);
            let deadline = Instant::now() + TURN_WAIT;
            while !store.begin_reload().await.map_err(problem)? {
                if Instant::now() > deadline {
                    return Err(problem("another node is still starting or reloading"));
                }
                sleep(TICK).await;
            }
            let outcome = cluster.lead(content, dry_run, pull).await;
            store.end_reload().await;
            let nodes: Vec<_> = cluster.roster.read().members.keys().copied().collect();
            join_all(nodes.into_iter().map(|node| cluster.ask::<()>(node, Ask::Ready))).await;
            outcome
        });
        leading.await.map_err(problem)?
    }

    async fn lead(
        self: &Arc<Self>,
        content: Arc<Content>,
        dry_run: bool,
        pull: bool,
    ) -> Result<Vec<String>, Vec<Problem>> {
        let (store, reload) = (&self.node.store, self.node.next_id());
        let roster = store.roster(self.node.content()).await.map_err(problem)?;
        self.follow_roster(roster.clone());
        self.meet_the_others().await;
        self.hold_ready(reload, content.clone());
        let stage = || Ask::Stage { reload, fingerprint: content.fingerprint.clone(), pull };
        self.ask_all(&roster, stage, |staged: Result<(), Vec<Problem>>| staged).await?;
        if dry_run {
            return store.evolve(content, Vec::new(), true).await.map(|evolved| evolved.steps);
        }
        for _ in 0..SETTLING_ROUNDS {
            self.ask_all(&roster, || Ask::Settle { reload }, Ok).await?;
            // One who is between zones is stored as the old content had it, where no migration would reach it.
            if store.roster(self.node.content()).await.map_err(problem)?.awaited.is_empty() {
                return store.decree(reload, content).await;
            }
        }
        Err(problem("entities are waiting for a zone that no node runs; try again in a moment"))
    }

    async fn ask_all<T: serde::de::DeserializeOwned>(
        self: &Arc<Self>,
        roster: &Roster,
        ask: impl Fn() -> Ask,
        judge: impl Fn(T) -> Result<(), Vec<Problem>>,
    ) -> Result<(), Vec<Problem>> {
        let replies = join_all(roster.members.keys().map(|node| self.ask(*node, ask()))).await;
        let mut problems = Vec::new();
        for (member, reply) in roster.members.values().zip(replies) {
            for problem in reply.map_err(problem).and_then(&judge).err().into_iter().flatten() {
                problems
                    .push(Problem { message: format!("on the node {}: {}", member.name, problem.message), ..problem });
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    fn hold_ready(&self, reload: Id, content: Arc<Content>) {
        *self.staged.lock() = Some(Arc::new(Staged { reload, content, orders: None.into(), announced: false.into() }));
    }

    fn staged(&self, reload: Id) -> Option<Arc<Staged>> {
        self.staged.lock().clone().filter(|staged| staged.reload == reload)
    }

    pub(super) async fn stage(&self, reload: Id, fingerprint: &str, pull: bool) -> Result<(), Vec<Problem>> {
        if self.staged(reload).is_none() {
            // Nodes may share a checkout, which the leader has pulled already.
            let content = match self.reread(fingerprint, false).await {
                Err(_) if pull => self.reread(fingerprint, true).await,
                read => read,
            };
            self.hold_ready(reload, content?);
        }
        Ok(())
    }

    /// This node's folder, if it holds the content with that fingerprint.
    pub(super) async fn reread(&self, fingerprint: &str, pull: bool) -> Result<Arc<Content>, Vec<Problem>> {
        let (running, reread) = (self.node.content(), self.options.reread);
        let content = tokio::task::spawn_blocking(move || reread(&running, pull)).await.map_err(problem)??;
        match content.fingerprint == fingerprint {
            true => Ok(Arc::new(content)),
            false => Err(problem("its world folder holds other content; give every node the same files first")),
        }
    }

    pub(super) async fn settle(self: &Arc<Self>, reload: Id) -> Result<(), Refusal> {
        let over = || unavailable("it has given up on this reload");
        let (staged, (order, done)) = (self.staged(reload).ok_or_else(over)?, oneshot::channel());
        let begin = || {
            let (sender, orders) = mpsc::unbounded_channel();
            actix::spawn(self.clone().take_part(staged.clone(), orders));
            sender
        };
        staged.orders.lock().get_or_insert_with(begin).send(order).map_err(|_| over())?;
        done.await.map_err(|_| over())?
    }

    async fn take_part(self: Arc<Self>, staged: Arc<Staged>, mut orders: mpsc::UnboundedReceiver<Order>) {
        let node = &self.node;
        let (open, _gate) = (node.open.write().await, self.gate.write().await);
        if !*open {
            return drop(orders.recv().await.map(|order| order.send(Err(stopped()))));
        }
        loop {
            if let Ok(Some(order)) = timeout(DECREE_POLL, orders.recv()).await {
                self.take_in_arrivals().await;
                node.pause_all().await;
                let _ = order.send(node.store.flush().await);
            }
            match node.store.follow_decree(staged.reload, staged.content.clone()).await {
                Ok(Decree::Pending) => {}
                Ok(Decree::Dropped) => return node.resume_all().await,
                Ok(Decree::Made(evolved)) => return self.take_up(&staged, evolved).await,
                // It learns the outcome when it rejoins.
                Err(refusal) => return self.lose_zones(&refusal.message),
            }
        }
    }

    async fn take_up(self: &Arc<Self>, staged: &Staged, evolved: Evolved) {
        let (reload, content, renamed) = (staged.reload, &staged.content, &evolved.renames.zones);
        self.courier.broadcast(|| Item::Reloaded { reload });
        self.announce_content(reload);
        // The database has moved their rows already, so these zones start again from there, on whichever node.
        let is_gone = |zone: &&_| !content.zones.contains_key(*zone);
        let is_renamed = |zone| renamed.iter().any(|(old, new)| old == zone || new.as_ref() == Some(zone));
        let held = self.held_zones();
        for zone in held.iter().filter(|zone| is_gone(zone) || is_renamed(*zone)) {
            // A failure has ended all of this node's zones, and has been logged.
            let _ = self.let_go(zone).await;
        }
        let zones = self.node.content().zones.keys().filter(is_gone).cloned().collect();
        self.read_census(Census { zones, ..Census::default() });
        self.node.take_up(content.clone(), evolved).await;
    }

    /// Another node may be quicker, and clients must have the content before anything that is in its terms.
    pub(super) fn announce_content(&self, reload: Id) {
        if let Some(staged) = self.staged(reload).filter(|staged| !staged.announced.swap(true, Relaxed)) {
            self.node.audience.tell_all(ServerMessage::Content(staged.content.client.clone()));
        }
    }
}
