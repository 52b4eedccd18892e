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
    context::Context,
    ownership::Membership,
    transport::{NodeMessage, Question, TICK, unavailable},
};
use crate::{
    content::Content,
    entity::Host,
    model::{Id, Name, Problem, Refusal, ServerMessage},
    store::{Evolved, ReloadOutcome, Roster},
    world::{Plan, problem},
};

/// How long a reload waits for another node's start or reload.
const TURN_WAIT: Duration = Duration::from_secs(30);

/// How many times the nodes are asked to take in those who are between zones.
const PAUSE_ROUNDS: usize = 8;

/// How often a paused node asks the database for the outcome.
const OUTCOME_POLL: Duration = Duration::from_millis(20);

type Verdict = Result<(), Vec<Problem>>;

/// Asks a node to come to rest, and is answered when it has.
type Order = oneshot::Sender<Verdict>;

struct Staged {
    reload: Id,
    content: Arc<Content>,
    /// Set once the node has been asked to pause.
    orders: Mutex<Option<mpsc::UnboundedSender<Order>>>,
    announced: AtomicBool,
}

pub struct Reloader {
    cx: Arc<Context>,
    membership: Arc<Membership>,
    staged: Mutex<Option<Arc<Staged>>>,
    leading: tokio::sync::Mutex<()>,
}

impl Reloader {
    pub fn new(cx: &Arc<Context>, membership: Arc<Membership>) -> Arc<Self> {
        Arc::new(Self { cx: cx.clone(), membership, staged: Mutex::default(), leading: ().into() })
    }

    pub fn is_leading(&self) -> bool {
        self.leading.try_lock().is_err()
    }

    pub async fn lead(self: Arc<Self>, content: Arc<Content>, dry_run: bool, pull: bool) -> Plan {
        let (_alone, store) = (self.leading.lock().await, &self.cx.node.store);
        let (reload, deadline) = (self.cx.node.next_id(), Instant::now() + TURN_WAIT);
        while !store.begin_reload(reload).await.map_err(problem)? {
            if Instant::now() > deadline {
                return Err(problem("another node is still starting or reloading"));
            }
            sleep(TICK).await;
        }
        let plan = self.decide(reload, content, dry_run, pull).await;
        store.end_reload(reload).await;
        let nodes: Vec<_> = self.cx.leases.roster.read().members.keys().copied().collect();
        join_all(nodes.into_iter().map(|node| self.cx.calls.ask::<()>(node, Question::Ready))).await;
        plan
    }

    async fn decide(&self, reload: Id, content: Arc<Content>, dry_run: bool, pull: bool) -> Plan {
        let node = &self.cx.node;
        let (roster, _) = self.membership.meet_the_others().await.map_err(problem)?;
        self.hold_ready(reload, content.clone());
        self.ask_all(&roster, || Question::Stage { reload, fingerprint: content.fingerprint.clone(), pull }).await?;
        if dry_run {
            return node.store.evolve(content, Vec::new(), true).await.map(|evolved| evolved.steps);
        }
        for _ in 0..PAUSE_ROUNDS {
            self.ask_all(&roster, || Question::Pause { reload }).await?;
            // One who is between zones is stored as the old content had it, where no migration would reach it.
            if node.store.roster(node.content()).await.map_err(problem)?.awaited.is_empty() {
                return node.store.commit_reload(reload, content).await;
            }
        }
        Err(problem("entities are waiting for a zone that no node runs; try again in a moment"))
    }

    async fn ask_all(&self, roster: &Roster, question: impl Fn() -> Question) -> Verdict {
        let replies = join_all(roster.members.keys().map(|node| self.cx.calls.ask::<Verdict>(*node, question()))).await;
        let mut problems = Vec::new();
        for (member, reply) in roster.members.values().zip(replies) {
            let blame = |it: Problem| Problem { message: format!("on the node {}: {}", member.name, it.message), ..it };
            problems.extend(reply.map_err(problem).flatten().err().into_iter().flatten().map(blame));
        }
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }

    fn hold_ready(&self, reload: Id, content: Arc<Content>) {
        *self.staged.lock() = Some(Arc::new(Staged { reload, content, orders: None.into(), announced: false.into() }));
    }

    fn staged(&self, reload: Id) -> Option<Arc<Staged>> {
        self.staged.lock().clone().filter(|staged| staged.reload == reload)
    }

    pub async fn stage(&self, reload: Id, fingerprint: &str, pull: bool) -> Verdict {
        if self.staged(reload).is_none() {
            // Nodes may share a checkout, which the leader has pulled already.
            let content = match self.membership.reread(fingerprint, false).await {
                Err(_) if pull => self.membership.reread(fingerprint, true).await,
                read => read,
            };
            self.hold_ready(reload, content?);
        }
        Ok(())
    }

    pub async fn pause(self: &Arc<Self>, reload: Id) -> Result<Verdict, Refusal> {
        let over = || unavailable("it is stopping, or has given up on this reload");
        let (staged, (order, done)) = (self.staged(reload).ok_or_else(over)?, oneshot::channel());
        let begin = || {
            let (sender, orders) = mpsc::unbounded_channel();
            actix::spawn(self.clone().take_part(staged.clone(), orders));
            sender
        };
        staged.orders.lock().get_or_insert_with(begin).send(order).map_err(|_| over())?;
        done.await.map_err(|_| over())
    }

    async fn take_part(self: Arc<Self>, staged: Arc<Staged>, mut orders: mpsc::UnboundedReceiver<Order>) {
        let (node, handover, mut no_arrivals) = (&self.cx.node, &self.membership.handover, None);
        let outcome = async {
            no_arrivals = Some(self.cx.leases.arrival_lock.write().await);
            loop {
                if let Ok(Some(order)) = timeout(OUTCOME_POLL, orders.recv()).await {
                    handover.0.claim_arrivals().await;
                    node.pause_all().await;
                    let _ = order.send(node.store.flush().await.map_err(problem));
                }
                // After a failure, it learns the outcome when it rejoins.
                let outcome = node.store.reload_outcome(staged.reload, staged.content.clone()).await;
                match outcome.inspect_err(|refusal| handover.lose_all(&refusal.message)) {
                    Ok(ReloadOutcome::Pending) => {}
                    Ok(ReloadOutcome::Made(evolved)) => return Ok(self.prepare_for(&staged, *evolved).await),
                    _ => return Err(Vec::new()),
                }
            }
        };
        // The leader reports it.
        let _ = node.reload(staged.content.clone(), outcome).await;
    }

    async fn prepare_for(&self, staged: &Staged, evolved: Evolved) -> Evolved {
        let (Staged { reload, content, .. }, renamed) = (staged, &evolved.renames.zones);
        let handover = &self.membership.handover;
        self.cx.peers.broadcast(|| NodeMessage::Reloaded { reload: *reload });
        self.announce_content(*reload);
        // The database has moved their rows already, so these zones start again from there, on whichever node.
        let is_gone = |zone: &&Name| !content.rules.definitions.has_zone(zone);
        let is_renamed = |zone| renamed.iter().any(|(old, new)| old == zone || new.as_ref() == Some(zone));
        for zone in self.cx.leases.all().iter().filter(|zone| is_gone(zone) || is_renamed(*zone)) {
            // A failure has ended all of this node's zones, and has been logged.
            let _ = handover.let_go(zone).await;
        }
        let gone = handover.0.mail.directory.entries.lock().zones().filter(is_gone).cloned().collect();
        handover.0.mail.directory.forget(gone);
        evolved
    }

    /// Another node may be quicker, and clients must have the content before anything that is in its terms.
    pub fn announce_content(&self, reload: Id) {
        if let Some(staged) = self.staged(reload).filter(|staged| !staged.announced.swap(true, Relaxed)) {
            self.cx.node.audience.tell_all(ServerMessage::Content(staged.content.client.clone()));
        }
    }
}
