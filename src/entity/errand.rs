//! What a turn leaves to the world, because it needs the database or other zones.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Chain, Host};
use crate::model::{Character, Event, Id, Name, Refusal, Ticket};

/// The most parcels that may wait for one service, and for any other entity.
const MAX_WAITING_FOR_SERVICE: u32 = 100_000;
const MAX_WAITING: u32 = 1000;

pub enum Errand {
    /// Parcels for this entity may be in the database: it is told, or if it is gone for good they go back.
    Announce(Id),
    /// Reads the parcels that wait for an entity, which hears [`Fetched`](super::Fetched).
    Fetch(Id, Ticket),
    Deliver(Id, Event),
    /// Finds a character by name or id, and runs the errands that follow from that.
    Character(String, Box<dyn FnOnce(Option<Found>) -> Vec<Errand> + Send>),
    /// Every player who is online hears the event.
    Broadcast(Event),
}

/// A character, online or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    pub character: Character,
    pub online: bool,
    /// `None` if they have never joined.
    pub zone: Option<Name>,
}

pub struct QueuedErrand {
    pub errand: Errand,
    /// If not, it must wait until the database has all that was written before it.
    pub is_ready: bool,
    pub host: Arc<dyn Host>,
    pub chain: Chain,
}

/// One node's errands, and what it knows of the parcels that wait.
pub struct Errands {
    queue: UnboundedSender<QueuedErrand>,
    /// About how many wait for each entity that has any. Reading the database corrects it.
    pub waiting: Mutex<FxHashMap<Id, u32>>,
}

impl Errands {
    pub fn new() -> (Self, UnboundedReceiver<QueuedErrand>) {
        let (queue, incoming) = unbounded_channel();
        (Self { queue, waiting: Mutex::default() }, incoming)
    }

    pub fn run(&self, errand: Errand, is_ready: bool, host: Arc<dyn Host>, chain: Chain) {
        // It fails only once the world has stopped.
        let _ = self.queue.send(QueuedErrand { errand, is_ready, host, chain });
    }

    pub fn waiting_for(&self, id: Id) -> u32 {
        self.waiting.lock().get(&id).copied().unwrap_or(0)
    }

    /// Refuses one more parcel, after so many that are not counted yet.
    pub fn check_room(&self, to: Id, uncounted: u32) -> Result<(), Refusal> {
        let limit = if to.is_service() { MAX_WAITING_FOR_SERVICE } else { MAX_WAITING };
        match self.waiting_for(to) + uncounted < limit {
            true => Ok(()),
            false => Err(Refusal::new("not_allowed", "Too many parcels are waiting there.")),
        }
    }

    pub fn count(&self, id: Id, change: i32) {
        let mut waiting = self.waiting.lock();
        match waiting.get(&id).copied().unwrap_or(0).saturating_add_signed(change) {
            0 => waiting.remove(&id),
            count => waiting.insert(id, count),
        };
    }
}
