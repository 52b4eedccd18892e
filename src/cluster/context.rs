//! What every part of the cluster works with: this node, its links to the others, and the thread that they share.

use std::{sync::Arc, time::Duration};

use actix::Arbiter;
use tokio::sync::{mpsc, oneshot};

use super::{
    leases::Leases,
    transport::{Calls, NodeId, NodeMessage, Peers, unavailable},
};
use crate::{
    model::{Change, Name, Refusal, is_copy, list_copy},
    world::{Node, check_room, stopped},
};

/// How long whatever is meant for a zone waits for some node to run it.
pub const ZONE_WAIT: Duration = Duration::from_secs(10);

/// A node without NATS waits this long for the others to say the same, in case NATS itself is down.
const STRANDED_AFTER: Duration = Duration::from_secs(6);

pub struct Context {
    pub node: Arc<Node>,
    pub me: NodeId,
    pub peers: Arc<Peers>,
    pub calls: Calls,
    pub leases: Leases,
    thread: mpsc::UnboundedSender<Box<dyn FnOnce() + Send>>,
}

pub fn not_running(zone: &str) -> Refusal {
    unavailable(format!("No node within reach runs the zone `{zone}` just now."))
}

impl Context {
    pub fn new(node: Arc<Node>, me: NodeId) -> Arc<Self> {
        let (thread, mut jobs) = mpsc::unbounded_channel::<Box<dyn FnOnce() + Send>>();
        let work = async move {
            while let Some(job) = jobs.recv().await {
                job();
            }
        };
        if node.options.threads == 0 {
            drop(actix::spawn(work))
        } else {
            _ = Arbiter::new().spawn(work)
        }
        let peers = Arc::new(Peers::new(me));
        let calls = Calls::new(peers.clone(), node.store.ids());
        Arc::new(Self { node, me, peers, calls, leases: Leases::default(), thread })
    }

    /// Starts a task on the cluster's thread.
    pub fn spawn<F: Future + 'static>(&self, task: impl FnOnce() -> F + Send + 'static) {
        let _ = self.thread.send(Box::new(|| drop(actix::spawn(task()))));
    }

    /// The same, for its result. The task goes on if the caller gives up.
    pub async fn run<F: Future<Output: Send> + 'static>(
        &self,
        task: impl FnOnce() -> F + Send + 'static,
    ) -> Result<F::Output, Refusal> {
        let (sender, result) = oneshot::channel();
        self.spawn(|| async { sender.send(task().await) });
        result.await.map_err(|_| stopped())
    }

    /// This node has no NATS and another does, so its zones and its clients are better off there.
    pub fn is_stranded(&self) -> bool {
        let members = &self.leases.roster.read().members;
        self.peers.time_disconnected() > STRANDED_AFTER
            && members.get(&self.me).is_some_and(|me| me.cut_off)
            && members.values().any(|other| !other.cut_off && !other.leaving)
    }

    /// This node's load, beyond the 1 of each zone that the others can count for themselves.
    pub fn extra_load(&self) -> u64 {
        self.node.zones().iter().map(|zone| zone.load() - 1).sum()
    }

    /// Has every node read the roster now.
    pub fn roster_changed(&self) {
        self.leases.roster_due.notify_one();
        self.peers.broadcast(|| NodeMessage::RosterChanged);
    }

    pub fn is_closed_copy(&self, zone: &str) -> bool {
        is_copy(zone) && !self.leases.is_open(zone) && !self.leases.roster.read().zones.contains(zone)
    }

    pub fn check_entry(&self, zone: &str) -> Result<(), Refusal> {
        let open = || self.leases.roster.read().zones.iter().filter(|zone| is_copy(zone)).count();
        if self.is_closed_copy(zone) { check_room(open(), &self.node.options) } else { Ok(()) }
    }

    /// Lists a copy as open, so that some node takes it.
    pub async fn open_copy(&self, zone: &Name) -> Result<(), Refusal> {
        self.check_entry(zone)?;
        self.node.store.write(vec![list_copy(zone, true), Change::Hurry]);
        self.node.store.flush().await.map(|()| self.roster_changed())
    }

    /// `None` while it has none, or one that is out of reach.
    pub fn owner_of(&self, zone: &str) -> Option<NodeId> {
        if self.leases.is_open(zone) {
            return Some(self.me);
        }
        let owner = self.leases.roster.read().owners.get(zone).copied();
        owner.filter(|owner| *owner != self.me && self.peers.reaches(*owner))
    }
}
