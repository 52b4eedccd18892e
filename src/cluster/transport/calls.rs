//! Questions between nodes. Each gets one reply, or fails when its link breaks or its time is up.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{sync::oneshot, time::timeout};

use super::{
    link::NodeId,
    message::{NodeMessage, Question},
    network::unavailable,
    peers::Peers,
};
use crate::model::{Id, Ids, Refusal, Value};

/// How long a node has to reply. Reading a world's folder, or making a great many entities, may be slow.
const REPLY_WAIT: Duration = Duration::from_secs(120);

type Outcome = Result<Value, Refusal>;

pub struct Calls {
    peers: Arc<Peers>,
    ids: Arc<Ids>,
    open: Mutex<FxHashMap<Id, (NodeId, oneshot::Sender<Outcome>)>>,
}

pub fn encode(outcome: Result<impl Serialize, Refusal>) -> Outcome {
    outcome.map(|answer| serde_json::to_value(answer).expect("every key is a string"))
}

impl Calls {
    pub fn new(peers: Arc<Peers>, ids: Arc<Ids>) -> Self {
        Self { peers, ids, open: Mutex::default() }
    }

    /// The question goes out at once, in order with other messages, whether or not the reply is awaited.
    pub fn ask<T: DeserializeOwned>(
        &self,
        node: NodeId,
        question: Question,
    ) -> impl Future<Output = Result<T, Refusal>> + use<T> {
        let (ticket, (sender, reply), mut open) = (self.ids.next(), oneshot::channel(), self.open.lock());
        if self.peers.send(node, NodeMessage::Ask { ticket, question: Box::new(question) }) {
            open.insert(ticket, (node, sender));
        }
        async move {
            let no_reply = || unavailable("A node of the cluster did not answer.");
            let value = timeout(REPLY_WAIT, reply).await.ok().and_then(Result::ok).ok_or_else(no_reply)??;
            serde_json::from_value(value).map_err(|_| no_reply())
        }
    }

    pub fn finish(&self, ticket: Id, outcome: Outcome) {
        self.open.lock().remove(&ticket).map(|(_, sender)| sender.send(outcome));
    }

    pub fn fail_all_to(&self, peer: NodeId) {
        self.open.lock().retain(|_, (node, _)| *node != peer);
    }
}
