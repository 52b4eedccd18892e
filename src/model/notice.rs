//! Messages on their way to clients, and what takes them there.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};

use super::{Priority, ServerMessage, Tile};

/// A message on its way to any number of clients, encoded at most once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub message: ServerMessage,
    pub priority: Priority,
    /// On the `spawn`, `appear` and `move` of an entity that its zone tracks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub track: Option<Track>,
    /// On a `chat` or `sound` for one player, whose speaker is global and so is not introduced by the zone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_global_speaker: bool,
    #[serde(skip)]
    json: OnceLock<String>,
}

/// What all viewers of a moving entity know of it. Since it is the same for all, so are the bytes of a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Stands for the entity while any player sees it.
    pub slot: u32,
    /// The `ms` of a straight step and of a diagonal one.
    pub pace: [u32; 2],
    /// For a step at that pace, its index in [`Track::DIRECTIONS`].
    pub direction: Option<u8>,
    /// Whoever gets this notice does not yet know the slot, or the pace.
    pub is_new: bool,
}

impl Track {
    /// The odd ones are diagonal.
    pub const DIRECTIONS: [(i32, i32); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

    pub fn direction(from: Tile, to: Tile) -> Option<u8> {
        let step = (to.x.checked_sub(from.x)?, to.y.checked_sub(from.y)?);
        Self::DIRECTIONS.iter().position(|known| *known == step).map(|index| index as u8)
    }
}

impl Notice {
    pub fn new(message: ServerMessage, priority: Priority) -> Self {
        Self { message, priority, track: None, has_global_speaker: false, json: OnceLock::new() }
    }

    pub fn json(&self) -> &str {
        self.json.get_or_init(|| serde_json::to_string(&self.message).expect("every key is a string"))
    }

    pub fn is_step(&self) -> bool {
        matches!(self.message, ServerMessage::Move { ms: 1.., .. })
    }

    /// Makes this move stand for an earlier one of its entity too, which is then not sent. It becomes a jump.
    pub fn replace_move(&mut self, earlier: &Self) {
        if let ServerMessage::Move { ms: ms @ 1.., .. } = &mut self.message {
            (*ms, self.json) = (0, OnceLock::new());
        }
        if let Some(track) = &mut self.track {
            track.direction = None;
            track.is_new |= earlier.track.is_some_and(|earlier| earlier.is_new);
        }
    }
}

impl PartialEq for Notice {
    fn eq(&self, other: &Self) -> bool {
        (&self.message, self.priority, self.track) == (&other.message, other.priority, other.track)
    }
}

impl From<ServerMessage> for Notice {
    fn from(message: ServerMessage) -> Self {
        Self::new(message, Priority::Normal)
    }
}

/// Where one client's messages go: a socket's outbox, another node, or a test.
pub trait Sink: Any + Send + Sync {
    /// Takes a message without waiting. It is called from any thread, and must not call into the world.
    /// After a [`ServerMessage::Error`], the sink closes and ignores the rest.
    fn deliver(&self, notice: &Notice);

    /// An empty feed that this sink could follow, if it is of a kind that can.
    fn new_feed(&self) -> Option<Box<dyn Feed>> {
        None
    }
}

/// Takes a message once for any number of sinks of one kind.
///
/// To each follower it is as if it had been delivered: it keeps its place among what that sink is given directly.
pub trait Feed: Send {
    /// False if the sink is of another kind. A sink follows one feed at a time.
    fn add(&mut self, sink: &dyn Sink) -> bool;
    fn remove(&mut self, sink: &dyn Sink);
    fn push(&mut self, notice: &Arc<Notice>);
}
