use std::{any::Any, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Id;

/// Something that happened. Any Rust type can be one, and a behavior picks out those it knows.
#[derive(Clone)]
pub struct Event {
    sender: Id,
    wants_receipt: bool,
    body: Arc<dyn Any + Send + Sync>,
}

impl Event {
    pub(crate) fn new(sender: Id, body: impl Any + Send + Sync) -> Self {
        Self { sender, wants_receipt: false, body: Arc::new(body) }
    }

    pub(crate) fn for_receipt(self) -> Self {
        Self { wants_receipt: true, ..self }
    }

    /// Whether the sender wants to hear what came of it.
    pub(crate) fn wants_receipt(&self) -> bool {
        self.wants_receipt
    }

    /// The event, if it is a `T`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.body.downcast_ref()
    }

    /// Whether the event is a `T`.
    pub fn is<T: Any>(&self) -> bool {
        self.body.is::<T>()
    }

    /// The entity that raised, sent or published it. For a watch's events, the entity watched.
    pub fn sender(&self) -> Id {
        self.sender
    }

    pub(crate) fn kind(&self) -> std::any::TypeId {
        (*self.body).type_id()
    }
}

/// Pairs an offer or a question with the event that ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket(pub(crate) Id);
