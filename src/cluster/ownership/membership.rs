//! The node's connection to PostgreSQL: keeping it busy, noticing its loss, coming back, and leaving.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::future::LocalBoxFuture;
use tokio::time::{Instant, sleep, timeout};

use super::{balancer::await_successors, handover::Handover};
use crate::{
    cluster::{
        context::Context,
        transport::{MEET_WAIT, NodeId, NodeMessage, TICK, unavailable},
    },
    content::Content,
    model::{Problem, Refusal, ServerMessage},
    store::{Exclusion, Roster, SESSION_TIMEOUT},
    world::problem,
};

/// A database that has not answered for this long has surely given this node's zones away.
const DATABASE_SILENCE: Duration = SESSION_TIMEOUT.saturating_add(Duration::from_secs(3));

/// After an outage, the first node back waits this long for the others, so as not to take every zone.
const REGROUP: Duration = Duration::from_millis(500);

/// How often a node that missed a reload looks whether its own folder has caught up.
const REREAD_EVERY: Duration = Duration::from_secs(5);

/// A node tells the others, through the database, when it has had no NATS for this long.
const CUT_OFF_AFTER: Duration = Duration::from_secs(2);

/// How long a node that stops waits to see its zones taken.
const SUCCESSOR_WAIT: Duration = Duration::from_secs(3);

type Reading = Result<Arc<Content>, Vec<Problem>>;

/// Reads the folder of some content again, after a `git pull` if asked.
pub type Reread = Box<dyn Fn(Arc<Content>, bool) -> LocalBoxFuture<'static, Reading> + Send + Sync>;

pub struct Membership {
    cx: Arc<Context>,
    pub handover: Handover,
    reread: Reread,
    /// Is told of each node that has left.
    on_gone: Box<dyn Fn(NodeId) + Send + Sync>,
    stopped: AtomicBool,
}

impl Membership {
    pub fn new(handover: Handover, reread: Reread, on_gone: impl Fn(NodeId) + Send + Sync + 'static) -> Arc<Self> {
        let (cx, on_gone) = (handover.0.cx.clone(), Box::new(on_gone));
        Arc::new(Self { cx, handover, reread, on_gone, stopped: false.into() })
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub fn health(&self) -> Result<(), Refusal> {
        match self.cx.leases.lost.load(Relaxed) {
            true => Err(unavailable("This node is out of the cluster, and runs no zone. Its log says why.")),
            false if self.cx.is_stranded() => Err(unavailable("This node cannot reach NATS, and runs no zone.")),
            false => Ok(()),
        }
    }

    /// Reads the roster, and waits to hear each node on it. Gives it, and whether all were heard.
    pub async fn meet_the_others(&self) -> Result<(Roster, bool), Refusal> {
        let (cx, deadline) = (&self.cx, Instant::now() + MEET_WAIT);
        let roster = cx.node.store.roster(cx.node.content()).await?;
        self.follow(roster.clone());
        let met = || cx.leases.roster.read().members.keys().all(|node| cx.peers.reaches(*node));
        while !met() && Instant::now() < deadline {
            sleep(TICK / 25).await;
        }
        Ok((roster, met()))
    }

    fn follow(&self, roster: Roster) {
        let (leases, gone) = (&self.cx.leases, self.cx.peers.follow(&roster.members));
        if roster.awaited.iter().any(|zone| leases.is_open(zone)) {
            leases.arrivals_due.notify_one();
        }
        self.handover.0.mail.directory.forget_closed_copies(&roster.zones);
        *leases.roster.write() = roster;
        self.handover.0.mail.retry();
        gone.into_iter().for_each(&self.on_gone);
        leases.roster_read.notify_waiters();
        leases.balance_due.notify_one();
    }

    pub async fn keep_watch(self: Arc<Self>) {
        let cx = &self.cx;
        while !self.is_stopped() {
            match cx.node.store.roster(cx.node.content()).await {
                _ if self.is_stopped() => return,
                Ok(roster) if !cx.leases.lost.load(Relaxed) => {
                    let (cut_off, load) = (cx.peers.time_disconnected() > CUT_OFF_AFTER, cx.extra_load());
                    let is_news =
                        roster.members.get(&cx.me).is_some_and(|me| (me.cut_off, me.extra_load) != (cut_off, load));
                    self.follow(roster);
                    if is_news {
                        // A failure shows in the next roster.
                        let _ = cx.node.store.report(cut_off, load).await;
                    }
                }
                Ok(_) => self.rejoin().await,
                Err(refusal) => {
                    self.handover.lose_all(&refusal.message);
                    self.rejoin().await;
                }
            }
            let _ = timeout(TICK, cx.leases.roster_due.notified()).await;
        }
    }

    /// The connection itself may hang for much longer, and players would go on in a zone that runs elsewhere.
    pub fn doubt_a_silent_database(&self) {
        if self.cx.node.store.silence() > DATABASE_SILENCE {
            self.handover.lose_all("The database does not answer.");
        }
    }

    async fn rejoin(&self) {
        self.cx.node.store.resign().await;
        self.handover.0.mail.forget_departures();
        let mut told = String::new();
        while let Err((why, wait)) = self.try_to_rejoin().await {
            if self.is_stopped() {
                return;
            }
            if why != told {
                log::warn!("this node cannot rejoin the cluster yet: {why}");
                told = why;
            }
            sleep(wait).await;
        }
        log::info!("this node has rejoined the cluster");
        self.cx.peers.broadcast(|| NodeMessage::RosterChanged);
        sleep(REGROUP).await;
    }

    /// Has the world to itself, so nothing that was begun under the old connection's locks goes on under the new one.
    async fn try_to_rejoin(&self) -> Result<(), (String, Duration)> {
        let node = &self.cx.node;
        let open = node.open.write().await;
        if !*open {
            return Err(("it is stopping".into(), TICK));
        }
        self.handover.lose_all("");
        let mut outcome = node.store.rejoin(node.content()).await;
        if let Err(Exclusion::OtherContent(theirs)) = &outcome
            && let Ok(content) = self.reread(theirs, false).await
        {
            *node.content.write() = content.clone();
            node.audience.tell_all(ServerMessage::Content(content.client.clone()));
            outcome = node.store.rejoin(content).await;
        }
        self.cx.leases.lost.store(outcome.is_err(), Relaxed);
        outcome.map_err(|exclusion| match exclusion {
            Exclusion::Failure(why) => (why, TICK),
            Exclusion::OtherContent(theirs) => {
                node.audience.tell_all(ServerMessage::error("unavailable", "This server is out of date."));
                (format!("the others have reloaded to content ({theirs}) that its folder does not hold"), REREAD_EVERY)
            }
        })
    }

    /// This node's folder, if it holds the content with that fingerprint.
    pub async fn reread(&self, fingerprint: &str, pull: bool) -> Reading {
        let content = (self.reread)(self.cx.node.content(), pull).await?;
        let differs = || problem("its world folder holds other content; give every node the same files first");
        Some(content).filter(|content| content.fingerprint == fingerprint).ok_or_else(differs)
    }

    /// Hands over every zone, and closes the store.
    pub async fn leave(self: Arc<Self>) -> Result<(), Refusal> {
        let (cx, zones) = (&self.cx, self.cx.leases.all());
        let _ = cx.node.store.give_notice().await;
        let released = self.handover.release_all().await;
        let _ = timeout(SUCCESSOR_WAIT, await_successors(cx, &zones)).await;
        self.stopped.store(true, Relaxed);
        // What a failing database kept from being handed over gets its last chance here.
        cx.node.pause_all().await;
        let (held, closed) = (cx.leases.all(), cx.node.store.close().await);
        if held.is_empty() { released.and(closed) } else { closed }
    }
}
