//! One boot of a world on a clock that moves only when told.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{runtime::Runtime, sync::Notify, task::LocalSet, time::Instant};

use crate::{
    content::Content,
    model::{Millis, Refusal},
    store::Store,
    world::{Options, Witness, World},
    zone::activity,
};

/// The store commits, unasked, when this many writes wait.
const MOST_WAITING: usize = 1000;

/// A server saves at least this often, by default.
const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Bystander {
    wrote: Notify,
    hurried: AtomicBool,
    /// Nothing is committed until the test says so.
    pub holding: AtomicBool,
    pub faults: Mutex<Vec<String>>,
    /// When each of the latest writes was made, back to [`SAVE_EVERY`] before the last.
    recent: Mutex<VecDeque<Instant>>,
}

impl Witness for Bystander {
    fn wrote(&self, hurried: bool) {
        let (mut recent, now) = (self.recent.lock(), Instant::now());
        while recent.pop_front_if(|at| now - *at >= SAVE_EVERY).is_some() {}
        recent.push_back(now);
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
            // Work that needs the database, such as a first sign-in, would wait for ever on held commits.
            let unblock = async {
                while self.bystander.holding.load(Relaxed) {
                    settle(100).await;
                    self.world.store().commit();
                }
                std::future::pending().await
            };
            let result = tokio::select! { biased; result = work => result, never = unblock => never };
            settle(3).await;
            result
        })
    }

    pub fn pass(&self, ms: Millis) {
        self.tasks.block_on(&self.runtime, async {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            settle(3).await;
        });
    }

    /// Moves the clock on at once, as if the machine had slept.
    pub fn leap(&self, ms: Millis) {
        self.run(async { tokio::time::advance(Duration::from_millis(ms)).await });
        self.pass(0);
    }

    /// Gives whether commits were held before.
    pub fn hold(&self, held: bool) -> bool {
        let before = self.bystander.holding.swap(held, Relaxed);
        if before && !held {
            self.run(async { self.bystander.wrote.notify_one() });
        }
        before
    }

    pub fn commit(&self) {
        self.run(async { self.world.store().commit() });
    }

    /// Commits what a server would have by now. Only a crash can show the difference, so it is left until then.
    pub fn commit_overdue(&self) {
        let _virtual_time = self.virtual_time();
        let recent = self.bystander.recent.lock().iter().filter(|at| at.elapsed() < SAVE_EVERY).count();
        if !self.bystander.holding.load(Relaxed) {
            self.world.store().commit_some(self.world.store().waiting().saturating_sub(recent));
        }
    }

    /// Whatever reads the clock outside [`Stage::run`] needs this.
    pub fn virtual_time(&self) -> tokio::runtime::EnterGuard<'_> {
        self.runtime.enter()
    }

    pub fn now(&self) -> Millis {
        let _virtual_time = self.virtual_time();
        self.world.now()
    }
}

/// Zones and their world hold each other, until the zones are closed.
impl Drop for Stage {
    fn drop(&mut self) {
        self.world.abandon();
    }
}

/// Ends once no actor has stirred for this many rounds. Some tasks, such as the one that commits, pass work on
/// without counting as activity.
async fn settle(rounds: u32) {
    let mut quiet_rounds = 0;
    while quiet_rounds < rounds {
        let before = activity();
        tokio::task::yield_now().await;
        quiet_rounds = if activity() == before { quiet_rounds + 1 } else { 0 };
    }
}

async fn commit_when_asked(store: Store, bystander: Arc<Bystander>) {
    loop {
        bystander.wrote.notified().await;
        if !bystander.holding.load(Relaxed)
            && (bystander.hurried.swap(false, Relaxed) || store.waiting() > MOST_WAITING)
        {
            store.commit();
        }
    }
}
