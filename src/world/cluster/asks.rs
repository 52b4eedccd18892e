//! Questions between nodes. Each gets one reply, or fails when its link breaks or its time is up.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::try_join_all};
use rustc_hash::FxHashMap;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    sync::oneshot,
    time::{Instant, sleep, timeout},
};

use super::{
    Cluster, TICK,
    item::{Ask, Item, NodeId, Query},
    unavailable,
};
use crate::{
    entity::Host,
    model::{Id, Name, Refusal, Value},
    world::reach::Reach,
    zone::Call,
};

/// How long a node has to reply. Reading a world's folder, or making a great many entities, may be slow.
const REPLY_WAIT: Duration = Duration::from_secs(120);

/// How long whatever is meant for a zone waits for some node to run it.
pub const ZONE_WAIT: Duration = Duration::from_secs(10);

type Outcome = Result<Value, Refusal>;

#[derive(Default)]
pub struct Asks(FxHashMap<Id, (NodeId, oneshot::Sender<Outcome>)>);

fn no_reply() -> Refusal {
    unavailable("A node of the cluster did not answer.")
}

pub fn not_running(zone: &str) -> Refusal {
    unavailable(format!("No node within reach runs the zone `{zone}` just now."))
}

impl Cluster {
    /// The question goes out at once, in order with other items, whether or not the reply is awaited.
    pub(super) fn ask<T: DeserializeOwned>(
        self: &Arc<Self>,
        node: NodeId,
        ask: Ask,
    ) -> impl Future<Output = Result<T, Refusal>> + use<T> {
        let (cluster, ticket, (sender, reply)) = (self.clone(), self.node.next_id(), oneshot::channel());
        let asks = &mut self.asks.lock().0;
        if self.courier.send(node, Item::Ask { ticket, ask: Box::new(ask) }) {
            asks.insert(ticket, (node, sender));
        }
        async move {
            let outcome = timeout(REPLY_WAIT, reply).await;
            cluster.asks.lock().0.remove(&ticket);
            let value = outcome.ok().and_then(Result::ok).ok_or_else(no_reply)??;
            serde_json::from_value(value).map_err(|_| no_reply())
        }
    }

    pub(super) fn note_reply(&self, ticket: Id, outcome: Outcome) {
        if let Some((_, sender)) = self.asks.lock().0.remove(&ticket) {
            let _ = sender.send(outcome);
        }
    }

    pub(super) fn fail_asks_of(&self, peer: NodeId) {
        self.asks.lock().0.retain(|_, (node, _)| *node != peer);
    }

    pub(super) fn consider(self: &Arc<Self>, from: NodeId, ticket: Id, ask: Ask) {
        let (courier, outcome) = (self.courier.clone(), self.clone().reply_to(ask));
        let mut replying = Box::pin(async move { courier.send(from, Item::Reply { ticket, outcome: outcome.await }) });
        // It is begun now, so that a command keeps its place among the letters.
        if (&mut replying).now_or_never().is_none() {
            actix::spawn(replying);
        }
    }

    async fn reply_to(self: Arc<Self>, ask: Ask) -> Outcome {
        match ask {
            Ask::Command { to, hops, command } => encode(self.open_command(to, hops, command).await),
            Ask::Seat { pass, role, resuming } => encode(self.seat(pass, role, resuming).await),
            Ask::Collect(zone) => {
                self.collect().await;
                // The second barrier is behind the reports of the newcomers' first turns.
                for zone in [self.node.zone(&zone)?, self.node.zone(&zone)?] {
                    zone.tell(Call::Barrier).await;
                }
                Ok(Value::Null)
            }
            Ask::Query(zone, query) => self.answer_query(&zone, query).await,
            Ask::Save => encode(self.node.save().await),
            Ask::Stage { reload, fingerprint, pull } => encode(Ok(self.stage(reload, &fingerprint, pull).await)),
            Ask::Settle { reload } => encode(self.settle(reload).await),
            Ask::Ready => encode(self.node.while_open().await.map(drop)),
        }
    }

    /// Null if the zone does not run here, and otherwise a list of the one answer.
    async fn answer_query(&self, zone: &str, query: Query) -> Outcome {
        let Ok(_open) = self.node.while_open().await else { return Ok(Value::Null) };
        let Some(zone) = self.node.zone(zone).ok().filter(|zone| self.is_open(&zone.name)) else {
            return Ok(Value::Null);
        };
        let zone = Reach::Here(zone);
        let answer = match query {
            Query::Prepare(wanted) => encode(zone.prepare(wanted).await),
            Query::Plant(snapshots) => encode(zone.plant(snapshots).await),
            Query::List(query, limit) => encode(zone.list(query, limit).await),
            Query::Info => encode(zone.info(&self.node).await),
            Query::Solids => encode(zone.solids().await),
        };
        Ok(vec![answer?].into())
    }

    /// Asks a zone's node, once. `None` if it has none.
    pub async fn try_query<T: DeserializeOwned>(
        self: &Arc<Self>,
        zone: &Name,
        query: Query,
    ) -> Result<Option<T>, Refusal> {
        let Some(owner) = self.owner_of(zone) else { return Ok(None) };
        Ok(self.ask::<Option<(T,)>>(owner, Ask::Query(zone.clone(), query)).await?.map(|answer| answer.0))
    }

    /// Waits for a zone that is between nodes.
    pub async fn query<T: DeserializeOwned>(self: &Arc<Self>, zone: &Name, query: Query) -> Result<T, Refusal> {
        let deadline = Instant::now() + ZONE_WAIT;
        while Instant::now() < deadline {
            match self.try_query(zone, query.clone()).await {
                Ok(Some(answer)) => return Ok(answer),
                // With no reply, nobody knows whether the entities were made.
                Err(refusal) if matches!(query, Query::Plant(_)) => return Err(refusal),
                _ => sleep(TICK / 2).await,
            }
        }
        Err(not_running(zone))
    }

    pub async fn save(self: &Arc<Self>) -> Result<(), Refusal> {
        let roster = self.node.store.roster(self.node.content()).await?;
        try_join_all(roster.members.keys().map(|node| self.ask::<()>(*node, Ask::Save))).await.map(drop)
    }
}

fn encode(outcome: Result<impl Serialize, Refusal>) -> Outcome {
    outcome.map(|answer| serde_json::to_value(answer).expect("every key is a string"))
}
