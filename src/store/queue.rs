//! What waits for the writer, and when it is due.

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use parking_lot::{Condvar, Mutex};
use tokio::{sync::oneshot, time::Instant};

use super::{
    accounts::{Admission, SignIn},
    batch::{Batch, Entry},
    error::Error,
    sql::Pulse,
};
use crate::model::{Change, Id, MAX_DURATION, Millis};

const FIRST_RETRY: Duration = Duration::from_millis(50);
const SLOWEST_RETRY: Duration = Duration::from_secs(1);

/// A commit with one statement unanswered for this long counts as failing.
pub const STALL: Duration = Duration::from_secs(5);

/// With this many entries of the history waiting, work with items is refused.
pub const MAX_WAITING_HISTORY: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// Entities and map objects with changes that are not yet durable.
    pub waiting: u64,
    pub commits: u64,
    /// Rows written or deleted.
    pub rows: u64,
    /// Commits that failed.
    pub failures: u64,
    /// The time spent in commits that succeeded.
    pub commit_seconds: f64,
}

/// Work for the writer, which is a `W`.
pub type Job<W> = Box<dyn FnOnce(&mut W) + Send>;

type Jobs<W> = VecDeque<Job<W>>;

/// Those who wait for one commit. A reply that is dropped means that it failed.
#[derive(Default)]
pub struct Waiters {
    pub thens: Vec<Box<dyn FnOnce() + Send>>,
    pub flushes: Vec<oneshot::Sender<()>>,
    pub sign_ins: Vec<(SignIn, oneshot::Sender<Admission>)>,
}

#[derive(Default)]
struct State<J> {
    batch: Batch,
    /// The batch that is being written.
    flying: Option<Arc<Batch>>,
    waiters: Waiters,
    jobs: J,
    due: Option<Instant>,
    /// The wait before the next try. Only set while commits fail.
    backoff: Option<Duration>,
    last_commit: Duration,
    closed: bool,
    history_is_off: bool,
    /// How many entries of the history it has been given.
    entries: u64,
    stats: Stats,
}

pub struct Queue<W> {
    state: Mutex<State<Jobs<W>>>,
    bell: Condvar,
    /// The bell, for a simulated writer.
    #[cfg(test)]
    pub rung: tokio::sync::Notify,
    save_every: Duration,
    pub pulse: Pulse,
}

impl<W> Queue<W> {
    pub fn new(save_every: Millis, pulse: Pulse) -> Self {
        let save_every = Duration::from_millis(save_every.min(MAX_DURATION));
        Self {
            state: Mutex::default(),
            bell: Condvar::new(),
            #[cfg(test)]
            rung: Default::default(),
            save_every,
            pulse,
        }
    }

    fn ring(&self) {
        self.bell.notify_one();
        #[cfg(test)]
        self.rung.notify_one();
    }

    /// From when on [`Queue::wait`] would not block.
    #[cfg(test)]
    pub fn next_work(&self) -> Option<Instant> {
        let state = self.state.lock();
        if state.closed || !state.jobs.is_empty() { Some(Instant::now()) } else { state.due }
    }

    fn commit_within(&self, state: &mut State<Jobs<W>>, wait: Duration) {
        let due = Instant::now() + wait;
        if state.due.is_none_or(|before| due < before) {
            state.due = Some(due);
            self.ring();
        }
    }

    pub fn write(&self, changes: Vec<Change>) {
        let mut state = self.state.lock();
        if state.closed {
            // Dropping a `Then` may run anything, so not under the lock.
            return drop(state);
        }
        let mut hurried = false;
        for change in changes {
            hurried |= change.hurries();
            match change {
                Change::Then(then) => state.waiters.thens.push(then),
                Change::Moved(entry) if !state.history_is_off => {
                    state.entries += 1;
                    let number = state.entries;
                    state.batch.history.push((number, *entry));
                }
                other => state.batch.add(other),
            }
        }
        let anything = !state.batch.is_empty() || !state.waiters.thens.is_empty();
        if anything && state.backoff.is_none() {
            // The commit is to have ended by `save_every`, so it begins somewhat before.
            let lead = state.last_commit.clamp(self.save_every / 10, self.save_every / 2);
            self.commit_within(&mut state, if hurried { Duration::ZERO } else { self.save_every - lead });
        }
    }

    /// Does not wait for a backoff to end, so the answer is true of the database as it is now.
    fn join<T>(&self, add: impl FnOnce(&mut Waiters, oneshot::Sender<T>)) -> oneshot::Receiver<T> {
        let (reply, answer) = oneshot::channel();
        let mut state = self.state.lock();
        if !state.closed {
            add(&mut state.waiters, reply);
            self.commit_within(&mut state, Duration::ZERO);
        }
        answer
    }

    pub fn flush(&self) -> oneshot::Receiver<()> {
        self.join(|waiters, reply| waiters.flushes.push(reply))
    }

    pub fn sign_in(&self, sign_in: SignIn) -> oneshot::Receiver<Admission> {
        self.join(|waiters, reply| waiters.sign_ins.push((sign_in, reply)))
    }

    pub fn run(&self, job: Job<W>) {
        let mut state = self.state.lock();
        if !state.closed {
            state.jobs.push_back(job);
            self.ring();
        }
    }

    /// Takes nothing more. `last` is the writer's last job. False if it was closed before.
    pub fn close(&self, last: Job<W>) -> bool {
        let mut state = self.state.lock();
        let was_open = !mem::replace(&mut state.closed, true);
        if was_open {
            state.jobs.push_back(last);
            self.ring();
        }
        was_open
    }

    /// Sleeps until a commit is due or there is a job, and says which. `None` when all is over.
    pub fn wait(&self) -> Option<(bool, Option<Job<W>>)> {
        let mut state = self.state.lock();
        loop {
            match (state.due.is_some_and(|due| due <= Instant::now()), state.jobs.pop_front()) {
                (_, None) if state.closed => return None,
                (false, None) => {}
                work => return Some(work),
            }
            match state.due {
                Some(due) => drop(self.bell.wait_until(&mut state, due.into_std())),
                None => self.bell.wait(&mut state),
            }
        }
    }

    /// Everything that waits, less what `trim` removes. The writer must follow this with `succeeded` or `failed`.
    pub fn take(&self, trim: impl FnOnce(&mut Batch)) -> (Arc<Batch>, Waiters) {
        let mut state = self.state.lock();
        if state.backoff.is_some() {
            trim(&mut state.batch);
        }
        let batch = Arc::new(mem::take(&mut state.batch));
        self.pulse.beat();
        (state.flying, state.due) = (Some(batch.clone()), None);
        (batch, mem::take(&mut state.waiters))
    }

    /// `written` is the rows and the time that they took, if a transaction was needed.
    pub fn succeeded(&self, written: Option<(usize, Duration)>) {
        let mut state = self.state.lock();
        state.flying = None;
        if let Some((rows, time)) = written {
            state.last_commit = time;
            state.stats.commits += 1;
            state.stats.rows += rows as u64;
            state.stats.commit_seconds += time.as_secs_f64();
        }
        if state.backoff.take().is_some() {
            log::info!("the database works again, and all that waited is saved");
            if !state.batch.is_empty() || !state.waiters.thens.is_empty() {
                self.commit_within(&mut state, Duration::ZERO);
            }
        }
    }

    /// Puts the batch back, under whatever came since. Returns those waiting for what will never be.
    pub fn failed(
        &self,
        batch: Arc<Batch>,
        mut thens: Vec<Box<dyn FnOnce() + Send>>,
        error: &Error,
    ) -> impl Sized + use<W> {
        let mut state = self.state.lock();
        state.flying = None;
        let newer = mem::replace(&mut state.batch, Arc::into_inner(batch).expect("only the writer holds a batch"));
        state.batch.absorb(newer);
        thens.append(&mut state.waiters.thens);
        if !matches!(error, Error::Superseded) {
            state.waiters.thens = mem::take(&mut thens);
        }
        state.stats.failures += 1;
        let backoff = state.backoff.map_or(FIRST_RETRY, |last| SLOWEST_RETRY.min(last * 2));
        state.backoff = Some(backoff);
        self.commit_within(&mut state, backoff);
        thens
    }

    /// Those that are still waiting, for the caller to drop.
    pub fn give_up(&self) -> Waiters {
        mem::take(&mut self.state.lock().waiters)
    }

    /// Empties the queue for good, and returns what it held for the caller to drop.
    pub fn discard(&self, failing: bool) -> (Batch, Waiters) {
        let mut state = self.state.lock();
        (state.due, state.backoff) = (None, failing.then_some(SLOWEST_RETRY));
        (mem::take(&mut state.batch), mem::take(&mut state.waiters))
    }

    /// What is not yet durable of one entity.
    pub fn waiting_for(&self, id: Id) -> Entry {
        let state = self.state.lock();
        let mut entry = Entry::default();
        for batch in state.flying.as_deref().into_iter().chain([&state.batch]) {
            entry.absorb(batch.entities.get(&id).cloned().unwrap_or_default());
        }
        entry
    }

    pub fn switch_history(&self, on: bool) {
        self.state.lock().history_is_off = !on;
    }

    pub fn is_recording(&self) -> bool {
        !self.state.lock().history_is_off
    }

    pub fn has_room_for_history(&self) -> bool {
        let state = self.state.lock();
        state.batch.history.len() + state.flying.as_ref().map_or(0, |batch| batch.history.len()) < MAX_WAITING_HISTORY
    }

    pub fn failing(&self) -> bool {
        self.state.lock().backoff.is_some()
    }

    /// How long the commit under way has gone with no answer from the database.
    pub fn silence(&self) -> Duration {
        if self.state.lock().flying.is_some() { self.pulse.silence() } else { Duration::ZERO }
    }

    pub fn healthy(&self) -> bool {
        let state = self.state.lock();
        !state.closed && state.backoff.is_none() && (state.flying.is_none() || self.pulse.silence() < STALL)
    }

    pub fn stats(&self) -> Stats {
        let state = self.state.lock();
        let waiting = state.batch.len() + state.flying.as_ref().map_or(0, |batch| batch.len());
        Stats { waiting: waiting as u64, ..state.stats }
    }
}
