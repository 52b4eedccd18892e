//! What nodes say to each other. A change that an older node would misread needs a new `CLUSTER_PROTOCOL`.

use serde::{Deserialize, Serialize};

use crate::{
    entity::{Command, GlobalNews, PackedEvent},
    model::{Area, Character, ClientMessage, Id, Name, Notice, Refusal, ServerMessage, Value},
    world::Query,
};

/// A *stream* is an unbroken run of messages to one client, from a `zone` on. The client's node makes its id, and
/// begins a new one whenever it may have missed something.
#[derive(Serialize, Deserialize)]
pub enum NodeMessage {
    /// Messages for each of these streams and feeds.
    Tell {
        to: Vec<Id>,
        notices: Vec<Notice>,
    },
    /// From here on the stream is also told what this feed is, or what no feed is.
    Follow {
        stream: Id,
        feed: Option<Id>,
    },
    /// `accepted` or `refused`, with a ticket for its `req`.
    Answer(ServerMessage),
    /// The stream of this player comes from the sender now.
    Attached(StreamKey, Id),
    /// Its player has left the sender for another node.
    Moved(StreamKey),
    /// Its zone has stopped.
    Ended {
        stream: Id,
    },

    Mail {
        to: Id,
        hops: u8,
        body: Box<Body>,
    },
    Ask {
        ticket: Id,
        question: Box<Question>,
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
    Global(Box<GlobalNews>),

    /// What follows is in the terms of the reloaded content.
    Reloaded {
        reload: Id,
    },
    RosterChanged,
}

#[derive(Serialize, Deserialize)]
pub enum Body {
    Event { event: PackedEvent, cause: Id },
    FromClient { stream: Id, message: ClientMessage },
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    Command {
        to: Id,
        hops: u8,
        command: Command,
    },
    Attach {
        key: StreamKey,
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
    Pause {
        reload: Id,
    },
    /// Ends once the node has done with a reload.
    Ready,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StreamKey {
    pub visit: Id,
    pub stream: Id,
    /// How many nodes travel has passed the stream through.
    pub hop: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Role {
    Player(Character),
    Spectator(Name, Area),
}

#[derive(Serialize, Deserialize)]
pub enum Attachment {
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
    pub globals: Vec<GlobalNews>,
}
