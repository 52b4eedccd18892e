//! The socket's messages.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Id, Map, Name, Refusal, Tile, TileUpdate, Value};

/// The protocol's version, as a client names it in `hello`.
pub const PROTOCOL: u32 = 1;

/// A client's `req` is any number or string, and comes back as it was sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    Hello { protocol: u32, token: String, version: Option<String>, content: Option<String> },
    ActionRequested { req: Value, action: String, args: Option<Map> },
    InteractionRequested { req: Value, target: String, interaction: String, args: Option<Map> },
    Set { req: Value, property: String, value: Value },
    Accepted { req: Value, value: Option<Value> },
    Refused { req: Value, reason: Option<String> },
    Cancel { req: Value },
    Bye,
}

/// What a client is told of the world's definitions. It holds nothing server-only.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClientContent {
    /// A hash of the rest.
    pub content: String,
    /// The world's name.
    pub name: String,
    pub templates: Map,
    pub items: Map,
    pub recipes: Map,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub effects: Map,
    pub scripts: Map,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    Welcome {
        id: Id,
        content: String,
        /// The world's clock.
        now: u64,
    },
    Content(Arc<ClientContent>),
    Zone {
        name: Name,
        width: u32,
        height: u32,
        map: String,
        /// In a cluster, the socket of the zone's own node, if the client is on another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        socket_url: Option<Name>,
    },
    /// Cells that have been painted over the zone's map.
    Tiles {
        tiles: Vec<TileUpdate>,
    },
    Spawn {
        id: Id,
        template: Name,
        x: i32,
        y: i32,
        state: Map,
    },
    Appear {
        id: Id,
        template: Name,
        x: i32,
        y: i32,
        state: Map,
    },
    Move {
        id: Id,
        x: i32,
        y: i32,
        ms: u64,
    },
    StateChange {
        id: Id,
        behavior: Name,
        state: Name,
    },
    Update {
        id: Id,
        state: Map,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        removed: Vec<Name>,
    },
    HealthLoss {
        id: Id,
        amount: u64,
        current: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
    },
    Die {
        id: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
    },
    Chat {
        id: Id,
        text: String,
        #[serde(flatten)]
        origin: Box<Origin>,
    },
    Sound {
        name: String,
        id: Id,
    },
    Panel {
        name: String,
        from: Id,
        title: Option<String>,
        /// Null hides it.
        body: Value,
    },
    Disappear {
        id: Id,
    },
    Despawn {
        id: Id,
    },
    ActionRequested {
        req: u64,
        action: String,
        args: Map,
        from: Id,
        /// How long the client has to answer.
        ms: u64,
    },
    /// The server no longer waits for the answer to one of its questions.
    Withdrawn {
        req: u64,
        reason: Withdrawal,
    },
    /// Another player's gift or trade has ended, as the one who did not ask for it sees it.
    Traded {
        with: Id,
        #[serde(flatten)]
        outcome: Map,
    },
    Accepted {
        req: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<Box<Value>>,
    },
    Refused {
        req: Value,
        #[serde(flatten)]
        refusal: Refusal,
    },
    /// The last message on its socket.
    Error {
        #[serde(flatten)]
        refusal: Refusal,
        #[serde(skip_serializing_if = "Option::is_none")]
        update_url: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withdrawal {
    TimedOut,
    Cancelled,
    /// One of the two has died, left or gone too far.
    Ended,
}

/// Where a line of chat comes from, if that is not just the entity that it is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The sender's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl ServerMessage {
    pub fn error(reason: &'static str, message: &'static str) -> Self {
        Self::Error { refusal: Refusal::new(reason, message), update_url: None }
    }

    /// `spawn` for an entity that has just come to be, and `appear` for any other.
    pub fn introduction(id: Id, template: Name, Tile { x, y }: Tile, state: Map, fresh: bool) -> Self {
        if fresh { Self::Spawn { id, template, x, y, state } } else { Self::Appear { id, template, x, y, state } }
    }

    /// Another entity that had a hand in it, and that its client would want to see.
    pub fn other_party(&self) -> Option<Id> {
        match self {
            Self::HealthLoss { by, .. } | Self::Die { by, .. } => *by,
            Self::Panel { from, .. } | Self::ActionRequested { from, .. } => Some(*from),
            Self::Traded { with, .. } => Some(*with),
            _ => None,
        }
    }

    /// The entity whose stream of messages this belongs to.
    pub fn about(&self) -> Option<Id> {
        match self {
            Self::Spawn { id, .. }
            | Self::Appear { id, .. }
            | Self::Move { id, .. }
            | Self::StateChange { id, .. }
            | Self::Update { id, .. }
            | Self::HealthLoss { id, .. }
            | Self::Die { id, .. }
            | Self::Chat { id, .. }
            | Self::Sound { id, .. }
            | Self::Disappear { id }
            | Self::Despawn { id } => Some(*id),
            _ => None,
        }
    }

    /// The entity that a `chat` or `sound` comes from.
    pub(crate) fn speaker_mut(&mut self) -> Option<&mut Id> {
        if let Self::Chat { id, .. } | Self::Sound { id, .. } = self { Some(id) } else { None }
    }
}
