//! Everything that one cause sets off without time passing.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use parking_lot::Mutex;

use crate::model::Id;

/// How many sends, jumps and offers one cause may set off. Past that they fail, which ends any loop.
pub const MAX_CHAIN: u32 = 200_000;

/// What a spawn counts as towards [`MAX_CHAIN`].
pub const SPAWN_COST: u32 = 20;

struct Ending {
    waits_for_sequel: bool,
    run: Box<dyn FnOnce(bool) + Send>,
}

/// Rides along with each message that a request or a timer leads to. An answer waits in it for the last of them,
/// which is how a request's effects come before its `accepted`, however many entities they pass through.
#[derive(Clone, Default)]
pub struct Chain(Arc<Links>);

#[derive(Default)]
struct Links {
    spent: AtomicU32,
    unsaved: AtomicBool,
    /// What every node calls this cause, once it has crossed to another.
    cause: OnceLock<Id>,
    endings: Mutex<Vec<Ending>>,
    sequel: OnceLock<Chain>,
}

impl Chain {
    /// Runs once the chain is over, whether or not the database keeps up.
    pub fn finally(&self, ending: impl FnOnce() + Send + 'static) {
        self.0.endings.lock().push(Ending { waits_for_sequel: false, run: Box::new(|_| ending()) });
    }

    /// Runs once the chain and its sequels are over. It is told whether all that they had to save was saved.
    pub(crate) fn once_saved(&self, ending: impl FnOnce(bool) + Send + 'static) {
        self.0.endings.lock().push(Ending { waits_for_sequel: true, run: Box::new(ending) });
    }

    /// What goes on from this chain once a write is durable. Only a client's answer waits for it.
    pub(crate) fn sequel(&self) -> &Self {
        self.0.sequel.get_or_init(|| {
            let sequel = Self::default();
            sequel.0.spent.store(self.0.spent.load(Relaxed), Relaxed);
            sequel
        })
    }

    /// Its name among nodes. The first one given stays.
    pub fn cause(&self, name: impl FnOnce() -> Id) -> Id {
        *self.0.cause.get_or_init(name)
    }

    pub(crate) fn spend(&self, cost: u32) -> bool {
        self.0.spent.load(Relaxed) < MAX_CHAIN && self.0.spent.fetch_add(cost, Relaxed) < MAX_CHAIN
    }

    /// Keeps the chain going until the result is called. Dropping it uncalled marks the chain unsaved.
    pub fn until_durable(&self, then: impl FnOnce(&Chain) + Send + 'static) -> Box<dyn FnOnce() + Send> {
        struct Pending(Option<Chain>);
        impl Drop for Pending {
            fn drop(&mut self) {
                self.0.iter().for_each(|chain| chain.0.unsaved.store(true, Relaxed));
            }
        }
        let mut pending = Pending(Some(self.clone()));
        Box::new(move || {
            // Naming the whole guard moves it into the closure, and not only its field.
            let pending = &mut pending;
            if let Some(chain) = pending.0.take() {
                then(&chain);
            }
        })
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        let saved = !*self.unsaved.get_mut();
        for ending in self.endings.get_mut().drain(..) {
            match self.sequel.get() {
                Some(sequel) if ending.waits_for_sequel && saved => sequel.0.endings.lock().push(ending),
                _ => (ending.run)(saved),
            }
        }
    }
}
