//! An outbox for each node, sent in batches. This node's own never leaves the process.

use std::{collections::BTreeMap, mem::take, sync::Arc, time::Duration};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use super::{
    link::{Frame, NodeId, PeerLink},
    message::NodeMessage,
    network::Transport,
};
use crate::{
    model::{Id, Notice},
    store::Member,
};

/// A node that falls this many messages behind drops them, which breaks their link, and so sheds its load.
const MAX_WAITING: usize = 1_000_000;

struct Peer {
    name: String,
    inbox: Arc<str>,
    link: PeerLink,
    outbox: Vec<NodeMessage>,
    heartbeat_due: bool,
}

#[derive(Default)]
struct Outboxes {
    own: Vec<NodeMessage>,
    peers: BTreeMap<NodeId, Peer>,
}

pub struct Peers {
    me: NodeId,
    outboxes: Mutex<Outboxes>,
    for_me: Notify,
    for_peers: Notify,
    /// When the transport was last seen to be connected.
    connected_at: Mutex<Instant>,
}

pub struct Received {
    pub from: NodeId,
    /// Something before these messages, to or from that node, may have been lost.
    pub after_gap: bool,
    pub messages: Vec<NodeMessage>,
}

/// True if there were too many, and they are gone.
fn shed(messages: &mut Vec<NodeMessage>) -> bool {
    let too_many = messages.len() > MAX_WAITING;
    if too_many {
        log::error!("this node is overloaded: it drops {} messages, and will send their views again", messages.len());
        messages.clear();
    }
    too_many
}

/// Makes one message of those in a row that are for the same clients, as a crowd's steps are.
fn join_tells(mut messages: Vec<NodeMessage>) -> Vec<NodeMessage> {
    messages.dedup_by(|later, earlier| match (later, earlier) {
        (NodeMessage::Tell { to, notices: more }, NodeMessage::Tell { to: same, notices }) if to == same => {
            notices.append(more);
            true
        }
        _ => false,
    });
    messages
}

impl Peers {
    pub fn new(me: NodeId) -> Self {
        let (outboxes, for_me, for_peers) = Default::default();
        Self { me, outboxes, for_me, for_peers, connected_at: Instant::now().into() }
    }

    /// False if the node is out of reach.
    fn put(&self, to: NodeId, put: impl FnOnce(&mut Vec<NodeMessage>)) -> bool {
        let outboxes = &mut *self.outboxes.lock();
        let (outbox, bell) = match outboxes.peers.get_mut(&to) {
            _ if to == self.me => (&mut outboxes.own, &self.for_me),
            Some(peer) if peer.link.is_up() => (&mut peer.outbox, &self.for_peers),
            _ => return false,
        };
        if outbox.is_empty() {
            bell.notify_one();
        }
        put(outbox);
        true
    }

    pub fn send(&self, to: NodeId, message: NodeMessage) -> bool {
        self.put(to, |outbox| outbox.push(message))
    }

    /// To every other node within reach.
    pub fn broadcast(&self, message: impl Fn() -> NodeMessage) {
        let peers = &mut self.outboxes.lock().peers;
        peers.values_mut().filter(|peer| peer.link.is_up()).for_each(|peer| peer.outbox.push(message()));
        self.for_peers.notify_one();
    }

    /// Tells a stream or a feed of that node. A zone tells all who see an event in a row, so it crosses to each node once.
    pub fn tell(&self, node: NodeId, whom: Id, notice: &Notice) {
        self.put(node, |outbox| match outbox.last_mut() {
            Some(NodeMessage::Tell { to, notices }) if notices[0] == *notice => to.push(whom),
            _ => outbox.push(NodeMessage::Tell { to: vec![whom], notices: vec![notice.clone()] }),
        });
    }

    pub fn time_disconnected(&self) -> Duration {
        self.connected_at.lock().elapsed()
    }

    pub fn reaches(&self, node: NodeId) -> bool {
        node == self.me || self.outboxes.lock().peers.get(&node).is_some_and(|peer| peer.link.is_up())
    }

    /// Keeps a link to each member, and returns the nodes that have gone.
    pub fn follow(&self, members: &BTreeMap<NodeId, Member>) -> Vec<NodeId> {
        let peers = &mut self.outboxes.lock().peers;
        for (node, Member { name, inbox, .. }) in members.iter().filter(|(node, _)| **node != self.me) {
            peers.entry(*node).or_insert_with(|| {
                log::info!("the node {name} is in the cluster");
                self.for_peers.notify_one();
                let (name, inbox) = (name.clone(), inbox.as_str().into());
                Peer { name, inbox, link: PeerLink::default(), outbox: Vec::new(), heartbeat_due: true }
            });
        }
        let gone = peers.extract_if(.., |node, _| !members.contains_key(node));
        gone.inspect(|(_, peer)| log::info!("the node {} has left the cluster", peer.name)).map(|it| it.0).collect()
    }

    /// Returns the nodes that have just gone out of reach.
    pub fn tick(&self) -> Vec<NodeId> {
        let mut silent = Vec::new();
        for (node, peer) in &mut self.outboxes.lock().peers {
            peer.heartbeat_due = true;
            if peer.link.tick() {
                log::warn!("the node {} cannot be heard over NATS", peer.name);
                peer.outbox.clear();
                silent.push(*node);
            }
        }
        self.for_peers.notify_one();
        silent
    }

    /// Zones' threads wait for the lock, so the messages are written out without it.
    fn take_frames(&self, max_bytes: usize) -> Vec<(Arc<str>, Bytes)> {
        let due = |(node, peer): (&NodeId, &mut Peer)| {
            (take(&mut peer.heartbeat_due) || !peer.outbox.is_empty()).then(|| (*node, take(&mut peer.outbox)))
        };
        let batches: Vec<_> = self.outboxes.lock().peers.iter_mut().filter_map(due).collect();
        let mut frames = Vec::new();
        for (node, mut messages) in batches {
            let (mut batch, was_shed) = (Vec::new(), shed(&mut messages));
            for message in join_tells(messages) {
                serde_json::to_writer(&mut batch, &message).expect("every key is a string");
                batch.push(b'\n');
            }
            if let Some(Peer { link, inbox, .. }) = self.outboxes.lock().peers.get_mut(&node) {
                if was_shed {
                    link.skip();
                }
                frames.extend(link.frames(self.me, &batch, max_bytes).into_iter().map(|frame| (inbox.clone(), frame)));
            }
        }
        frames
    }

    pub async fn keep_sending(self: Arc<Self>, transport: impl Transport) {
        loop {
            self.for_peers.notified().await;
            if transport.is_connected() {
                *self.connected_at.lock() = Instant::now();
            }
            for (inbox, frame) in self.take_frames(transport.max_frame_bytes()) {
                transport.publish(&inbox, frame).await;
            }
        }
    }

    /// Waits for what this node sends to itself.
    pub async fn receive_own(&self) -> Received {
        self.for_me.notified().await;
        let mut messages = take(&mut self.outboxes.lock().own);
        Received { from: self.me, after_gap: shed(&mut messages), messages }
    }

    /// `None` if the frame is from no node that this one knows.
    pub fn receive(&self, frame: Bytes) -> Option<Received> {
        let frame = Frame::read(frame)?;
        let (from, mut outboxes) = (frame.from, self.outboxes.lock());
        let peer = outboxes.peers.get_mut(&from)?;
        let heard = peer.link.hear(frame);
        if heard.broke {
            log::debug!("a new session with the node {} begins", peer.name);
            peer.outbox.clear();
        }
        drop(outboxes);
        let lines = heard.batch.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        let complain = |error| log::error!("a message from another node cannot be read: {error}");
        let messages = lines.filter_map(|line| serde_json::from_slice(line).map_err(complain).ok()).collect();
        Some(Received { from, after_gap: heard.broke, messages })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Ids, ServerMessage};

    #[test]
    fn a_batch_of_steps_crosses_once_for_all_its_viewers() {
        let (peers, ids) = (Peers::new(1), Ids::new(1));
        let steps = [1, 2, 3].map(|x| ServerMessage::Move { id: ids.next(), x, y: 0, ms: 100 }.into());
        let viewers = [(); 40].map(|()| ids.next());
        steps.iter().for_each(|step| viewers.iter().for_each(|viewer| peers.tell(1, *viewer, step)));
        let sent = join_tells(take(&mut peers.outboxes.lock().own));
        assert!(matches!(&sent[..], [NodeMessage::Tell { to, notices }] if *to == viewers && *notices == steps));
    }
}
