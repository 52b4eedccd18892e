//! What is sent to a lone node's copy while it opens or closes waits here, in order.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{model::Name, zone::Call};

#[derive(Default)]
pub struct Held {
    pub calls: Vec<Call>,
    /// A task is opening or closing the copy.
    pub claimed: bool,
    /// It has rows, though it is not kept.
    pub is_saved: bool,
}

#[derive(Default)]
pub struct HeldCalls {
    pub by_copy: Mutex<BTreeMap<Name, Held>>,
    /// Is told when a copy is to be opened.
    pub wanted: Notify,
}

impl HeldCalls {
    /// Gives each copy that is to be opened to one caller only, with its `is_saved`.
    pub fn claim_all(&self) -> Vec<(Name, bool)> {
        let claim = |(name, held): (&Name, &mut Held)| {
            (!std::mem::replace(&mut held.claimed, true)).then(|| (name.clone(), held.is_saved))
        };
        self.by_copy.lock().iter_mut().filter_map(claim).collect()
    }
}
