//! What nodes say to each other. A change that an older node would misread needs a new `CLUSTER_PROTOCOL`.

use serde::{Deserialize, Serialize};

use crate::{
    entity::{Command, GlobalNews, PackedEvent},
    model::{
        Area, Character, ClientMessage, Id, ListQuery, Map, Name, NewEntity, Notice, Priority, Refusal, ServerMessage,
        Snapshot, Tile, Value,
    },
};

/// A node's boot number, which is also the first part of every id that it makes.
pub type NodeId = u32;

/// A *leg* is one unbroken stream to a client, from a `zone` message on. The client's node makes its id, and begins a
/// new one whenever it may have missed something. A *hop* counts the nodes that travel has passed a leg through.
#[derive(Serialize, Deserialize)]
pub enum Item {
    /// One message, for each of these legs.
    Tell {
        legs: Vec<Id>,
        message: ServerMessage,
        priority: Priority,
    },
    /// `accepted` or `refused`, with a ticket for its `req`.
    Answer(ServerMessage),
    /// The leg comes from the sender now.
    Seated {
        leg: Id,
        hop: u32,
        player: Id,
    },
    /// Its player has left the sender for another node.
    Moved {
        leg: Id,
        hop: u32,
    },
    /// Its zone has stopped.
    Ended {
        leg: Id,
    },

    Letter {
        to: Id,
        hops: u8,
        body: Box<Body>,
    },
    Ask {
        ticket: Id,
        ask: Box<Ask>,
    },
    Reply {
        ticket: Id,
        outcome: Result<Value, Refusal>,
    },

    Arrived {
        id: Id,
        zone: Name,
        template: Name,
    },
    Left {
        id: Id,
    },
    Census(Box<Census>),
    Global(Box<News>),

    /// What follows is in the terms of the reloaded content.
    Reloaded {
        reload: Id,
    },
    /// The roster has changed.
    Look,
}

#[derive(Serialize, Deserialize)]
pub enum Body {
    Event { event: PackedEvent, cause: Id },
    FromClient { leg: Id, message: ClientMessage },
}

#[derive(Serialize, Deserialize)]
pub enum Ask {
    Command {
        to: Id,
        hops: u8,
        command: Command,
    },
    Seat {
        pass: Pass,
        role: Role,
        resuming: bool,
    },
    /// An entity waits for this zone in the database.
    Collect(Name),
    Query(Name, Query),
    Save,
    Stage {
        reload: Id,
        fingerprint: String,
        pull: bool,
    },
    Settle {
        reload: Id,
    },
    /// Ends once the node has done with a reload.
    Ready,
}

/// What an admin asks of one zone.
#[derive(Clone, Serialize, Deserialize)]
pub enum Query {
    Prepare(Vec<NewEntity>),
    Plant(Vec<Snapshot>),
    List(ListQuery, usize),
    Info,
    Solids,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pass {
    pub visit: Id,
    pub leg: Id,
    pub hop: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Role {
    Player(Character),
    Spectator(Name, Area),
}

#[derive(Serialize, Deserialize)]
pub enum Seating {
    Done,
    /// Ask whoever runs this zone.
    In(Name),
}

/// All that is in some zones, in place of what was known of them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Census {
    pub zones: Vec<Name>,
    /// By zone and template.
    pub entities: Vec<(Name, Name, Vec<Id>)>,
    pub globals: Vec<News>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct News {
    pub id: Id,
    pub now: Option<(Name, Tile, Map)>,
    pub notices: Vec<(ServerMessage, Priority)>,
    pub fresh: bool,
}

impl From<&GlobalNews> for News {
    fn from(news: &GlobalNews) -> Self {
        let notices = news.notices.iter().map(|notice| (notice.message.clone(), notice.priority)).collect();
        Self { id: news.id, now: news.now.clone(), notices, fresh: news.fresh }
    }
}

impl From<News> for GlobalNews {
    fn from(News { id, now, notices, fresh }: News) -> Self {
        let notices = notices.into_iter().map(|(message, priority)| Notice::new(message, priority)).collect();
        Self { id, now, notices, fresh }
    }
}
