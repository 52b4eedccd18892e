//! One boot of a world on a clock that moves only when told.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{runtime::Runtime, sync::Notify, task::LocalSet};

use crate::{
    content::Content,
    model::{Millis, Refusal},
    store::Store,
    world::{Options, Witness, World},
    zone::activity,
};

/// The store commits, unasked, when this many writes wait.
const MOST_WAITING: usize = 1000;

#[derive(Default)]
pub struct Bystander {
    wrote: Notify,
    hurried: AtomicBool,
    /// Nothing is committed until the test says so.
    pub holding: AtomicBool,
    pub faults: Mutex<Vec<String>>,
}

impl Witness for Bystander {
    fn wrote(&self, hurried: bool) {
        self.hurried.fetch_or(hurried, Relaxed);
        self.wrote.notify_one();
    }

    fn fault(&self, message: &str) {
        self.faults.lock().push(message.to_owned());
    }
}

pub struct Stage {
    pub world: World,
    pub bystander: Arc<Bystander>,
    tasks: LocalSet,
    runtime: Runtime,
}

impl Stage {
    pub fn start(content: Arc<Content>, store: Store, seed: u64, now: Millis) -> Result<Self, Refusal> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        let runtime = runtime.map_err(|error| Refusal::new("unavailable", error.to_string()))?;
        let (tasks, bystander) = (LocalSet::new(), Arc::new(Bystander::default()));
        tasks.spawn_local(commit_when_asked(store.clone(), bystander.clone()));
        let options = Options { seed, now, witness: Some(bystander.clone()), ..Options::default() };
        let world = tasks.block_on(&runtime, World::start(content, store, options))?;
        let stage = Self { world, bystander, tasks, runtime };
        stage.run(async {});
        Ok(stage)
    }

    /// Runs something, and then every actor, until all are asleep.
    pub fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.tasks.block_on(&self.runtime, async {
            let result = work.await;
            // Some tasks, such as the one that commits, pass work on without counting as activity.
            let mut quiet_rounds = 0;
            while quiet_rounds < 3 {
                let before = activity();
                tokio::task::yield_now().await;
                quiet_rounds = if activity() == before { quiet_rounds + 1 } else { 0 };
            }
            result
        })
    }

    pub fn pass(&self, ms: Millis) {
        self.run(async { tokio::time::sleep(Duration::from_millis(ms)).await });
    }

    pub fn now(&self) -> Millis {
        let _virtual_time = self.runtime.enter();
        self.world.now()
    }
}

/// Zones and their world hold each other, until the zones are closed.
impl Drop for Stage {
    fn drop(&mut self) {
        self.world.abandon();
    }
}

async fn commit_when_asked(store: Store, bystander: Arc<Bystander>) {
    loop {
        bystander.wrote.notified().await;
        let due = bystander.hurried.swap(false, Relaxed) || store.waiting() > MOST_WAITING;
        if due && !bystander.holding.load(Relaxed) {
            store.commit();
        }
    }
}
