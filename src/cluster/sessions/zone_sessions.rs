//! The zone's end of a client's stream: who is attached to the entities of this node, from which gateway.

use std::sync::Arc;

use futures_util::FutureExt;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::relay::Relay;
use crate::{
    cluster::{
        context::Context,
        transport::{NodeId, NodeMessage, StreamKey},
    },
    entity::{Client, Command},
    model::{Area, Id, Name},
    world::{Zone, command},
    zone::Call,
};

enum Viewer {
    Player(Id, StreamKey),
    Spectator(Arc<Zone>),
}

#[derive(Default)]
struct State {
    by_stream: FxHashMap<Id, Viewer>,
    /// By player.
    latest: FxHashMap<Id, StreamKey>,
}

pub struct ZoneSessions {
    cx: Arc<Context>,
    state: Mutex<State>,
}

impl ZoneSessions {
    pub fn new(cx: &Arc<Context>) -> Arc<Self> {
        Arc::new(Self { cx: cx.clone(), state: Mutex::default() })
    }

    /// The kernel knows a stream as a visit of its own, and so ignores whatever comes late from an earlier one.
    pub fn add_player(&self, key: StreamKey, player: Id) -> Client {
        let mut state = self.state.lock();
        state.by_stream.insert(key.stream, Viewer::Player(player, key));
        state.latest.insert(player, key);
        Client { visit: key.stream, sink: Arc::new(Relay::new(&self.cx, key.stream)) }
    }

    pub async fn add_spectator(&self, stream: Id, zone: Arc<Zone>, area: Area) {
        self.state.lock().by_stream.insert(stream, Viewer::Spectator(zone.clone()));
        zone.post(Call::Spectate(stream, area, Arc::new(Relay::new(&self.cx, stream))));
        zone.tell(Call::Barrier).await;
    }

    pub fn latest(&self, player: Id) -> Option<StreamKey> {
        self.state.lock().latest.get(&player).copied()
    }

    /// Forgets a stream, and gives its player if it had one.
    pub fn remove(&self, stream: Id) -> Option<(Id, StreamKey)> {
        let mut state = self.state.lock();
        match state.by_stream.remove(&stream)? {
            Viewer::Player(player, key) => {
                if state.latest.get(&player).is_some_and(|latest| latest.stream == stream) {
                    state.latest.remove(&player);
                }
                Some((player, key))
            }
            Viewer::Spectator(zone) => {
                zone.post(Call::EndSpectating(stream));
                None
            }
        }
    }

    /// A player leaves for another node, and its stream with it.
    pub fn depart(&self, stream: Id) -> Option<StreamKey> {
        let (_, key) = self.remove(stream)?;
        self.cx.peers.send(stream.boot(), NodeMessage::Moved(key));
        Some(StreamKey { hop: key.hop + 1, ..key })
    }

    /// False if the gateway is out of reach. If it has given up on the stream meanwhile, this has it say so.
    pub fn confirm(&self, key: StreamKey, player: Id) -> bool {
        self.cx.peers.send(key.stream.boot(), NodeMessage::Attached(key, player))
    }

    pub fn players_in(&self, zone: &Name) -> Vec<Id> {
        let players: Vec<Id> = self.state.lock().latest.keys().copied().collect();
        players.into_iter().filter(|player| self.cx.node.zone_of(*player).as_ref() == Some(zone)).collect()
    }

    /// The zone has ended, with these entities in it.
    pub fn end_zone(&self, zone: &Name, entities: &FxHashSet<Id>) {
        let streams = self.streams(|_, viewer| match viewer {
            Viewer::Player(player, _) => entities.contains(player),
            Viewer::Spectator(watched) => watched.name == *zone,
        });
        for stream in streams {
            self.remove(stream);
            self.cx.peers.send(stream.boot(), NodeMessage::Ended { stream });
        }
    }

    pub fn on_gap(&self, gateway: NodeId) {
        for visit in self.streams(|stream, _| stream.boot() == gateway) {
            if let Some((player, _)) = self.remove(visit) {
                command(&*self.cx.node, player, Command::Detach { visit, linger: true }).now_or_never();
            }
        }
    }

    /// A stream may have been attached just as its gateway went away.
    pub fn tick(&self) {
        let gateways: FxHashSet<NodeId> = self.state.lock().by_stream.keys().map(|stream| stream.boot()).collect();
        gateways.into_iter().filter(|node| !self.cx.peers.reaches(*node)).for_each(|node| self.on_gap(node));
    }

    fn streams(&self, wanted: impl Fn(Id, &Viewer) -> bool) -> Vec<Id> {
        self.state.lock().by_stream.iter().filter(|(id, viewer)| wanted(**id, viewer)).map(|(id, _)| *id).collect()
    }
}
