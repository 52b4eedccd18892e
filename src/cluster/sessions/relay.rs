//! A client's stream as its zone sees it: a sink that passes all on to the client's gateway.

use std::{any::Any, sync::Arc};

use crate::{
    cluster::{
        context::Context,
        transport::{NodeId, NodeMessage, Peers},
    },
    model::{Feed, Id, Ids, Name, Notice, ServerMessage, Sink},
};

pub struct Relay {
    peers: Arc<Peers>,
    ids: Arc<Ids>,
    stream: Id,
    /// This node's, if the gateway is another.
    socket_url: Option<Name>,
}

impl Relay {
    pub fn new(cx: &Context, stream: Id) -> Self {
        let socket_url = cx.node.options.socket_url.as_deref().filter(|_| stream.boot() != cx.me).map(Name::from);
        Self { peers: cx.peers.clone(), ids: cx.node.store.ids(), stream, socket_url }
    }

    fn gateway(&self) -> NodeId {
        self.stream.boot()
    }

    fn follow(&self, feed: Option<Id>) {
        self.peers.send(self.gateway(), NodeMessage::Follow { stream: self.stream, feed });
    }
}

impl Sink for Relay {
    fn deliver(&self, notice: &Notice) {
        if let (ServerMessage::Zone { name, width, height, map, .. }, Some(_)) = (&notice.message, &self.socket_url) {
            let (name, map, socket_url) = (name.clone(), map.clone(), self.socket_url.clone());
            let zone = ServerMessage::Zone { name, width: *width, height: *height, map, socket_url };
            return self.peers.tell(self.gateway(), self.stream, &zone.into());
        }
        self.peers.tell(self.gateway(), self.stream, notice);
    }

    fn new_feed(&self) -> Option<Box<dyn Feed>> {
        Some(Box::new(RelayFeed {
            peers: self.peers.clone(),
            gateway: self.gateway(),
            id: self.ids.next(),
            followers: 0,
        }))
    }
}

/// The streams of one gateway, which keeps the list of them.
struct RelayFeed {
    peers: Arc<Peers>,
    gateway: NodeId,
    id: Id,
    followers: usize,
}

impl Feed for RelayFeed {
    fn add(&mut self, sink: &dyn Sink) -> bool {
        let relay = (sink as &dyn Any).downcast_ref::<Relay>().filter(|relay| relay.gateway() == self.gateway);
        self.followers += usize::from(relay.is_some());
        relay.inspect(|relay| relay.follow(Some(self.id))).is_some()
    }

    fn remove(&mut self, sink: &dyn Sink) {
        if let Some(relay) = (sink as &dyn Any).downcast_ref::<Relay>() {
            self.followers -= 1;
            relay.follow(None);
        }
    }

    fn push(&mut self, notice: &Arc<Notice>) {
        if self.followers > 0 {
            self.peers.tell(self.gateway, self.id, notice);
        }
    }
}
