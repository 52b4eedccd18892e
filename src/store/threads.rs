//! Keeps blocking work off the async threads.

use std::{panic, sync::Arc, thread};

use tokio::sync::{Semaphore, oneshot};

/// Runs each piece of work on a thread of its own, only so many at a time. Idle, it has no thread.
pub struct BlockingPool {
    name: &'static str,
    turns: Arc<Semaphore>,
}

impl BlockingPool {
    pub fn new(name: &'static str, size: usize) -> Self {
        Self { name, turns: Semaphore::new(size).into() }
    }

    /// `None` if the work panicked, or no thread could be had.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        // The thread holds the turn, so that a caller who gives up does not free it early.
        let turn = self.turns.clone().acquire_owned().await.ok()?;
        let (reply, answer) = oneshot::channel();
        let thread = thread::Builder::new().name(self.name.into()).stack_size(STACK_BYTES).spawn(move || {
            let _ = reply.send(work());
            drop(turn);
        });
        thread.ok()?;
        answer.await.ok()
    }
}

/// Migrations run Python on these threads.
pub const STACK_BYTES: usize = 8 << 20;

/// Waits for `work` on another thread. The PostgreSQL client panics on one that is inside a runtime.
pub fn outside_runtime<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
