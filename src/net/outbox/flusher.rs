//! Decides when one worker thread's outboxes are written.
//!
//! A write costs the same whatever it carries, so the price of a crowd is the number of writes. While a worker makes
//! few, each message goes at once. When it makes many, it writes to each client once a *round*. A round begins every
//! `flush_ms`, or in a crowd later, if writing would otherwise leave the thread no time for requests.

use std::{
    mem,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

pub trait Flush: Send + Sync {
    /// Writes what waits, without blocking. It is told which list it has been taken from, and says how many messages waited.
    fn flush(&self, listed: Due) -> usize;
}

/// A worker that writes more often than this is busy.
const QUIET_WRITES_PER_MS: usize = 2;

/// After this many writes the worker looks up, so that a long round holds back no request or answer.
const WRITES_PER_TURN: usize = 32;

/// Between two rounds a worker leaves this many times what the first spent writing, up to [`LONGEST_REST`].
const REST_PER_WORK: u32 = 2;
const LONGEST_REST: Duration = Duration::from_millis(100);

/// It rests only if its writes carry this many messages each. With fewer, waiting would add writes as fast as it saved them.
const CROWDED_WRITE: usize = 8;

/// A worker whose rounds take longer than this is behind.
const BEHIND: Duration = Duration::from_millis(150);

/// When an outbox will next be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Due {
    Never,
    NextRound,
    Now,
}

#[derive(Default)]
struct Lists {
    now: Vec<Arc<dyn Flush>>,
    next_round: Vec<Arc<dyn Flush>>,
    busy: bool,
}

#[derive(Default)]
pub struct Flusher {
    lists: Mutex<Lists>,
    bell: Notify,
    behind: AtomicBool,
}

impl Flusher {
    /// Runs on the calling thread, which must be the one that serves the sockets.
    pub fn start(period: Duration) -> Arc<Self> {
        let flusher = Arc::<Self>::default();
        actix_web::rt::spawn(flusher.clone().run(period));
        flusher
    }

    /// Lists an outbox, and says when it will be written. For [`Due::Now`], the caller must then [`Self::ring`].
    pub(super) fn list(&self, outbox: Arc<dyn Flush>, wanted: Due) -> Due {
        let mut lists = self.lists.lock();
        if lists.busy && wanted == Due::NextRound {
            lists.next_round.push(outbox);
            return Due::NextRound;
        }
        lists.now.push(outbox);
        Due::Now
    }

    pub(super) fn ring(&self) {
        self.bell.notify_one();
    }

    /// While it is, moves are merged for all its clients, and their answers go with the next round.
    pub(super) fn is_behind(&self) -> bool {
        self.behind.load(Relaxed)
    }

    async fn run(self: Arc<Self>, period: Duration) {
        let quiet_writes = QUIET_WRITES_PER_MS * period.as_millis() as usize;
        let (mut began, mut writes) = (Instant::now(), 0);
        loop {
            self.bell.notified().await;
            if began.elapsed() >= period {
                (began, writes) = (Instant::now(), 0);
            }
            writes += self.flush_urgent();
            if writes > quiet_writes && !period.is_zero() {
                self.work_in_rounds(period, quiet_writes).await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Returns once a round is small enough for a quiet worker.
    async fn work_in_rounds(&self, period: Duration, quiet_writes: usize) {
        self.lists.lock().busy = true;
        let (mut timer, mut round, mut busy) = (pin!(tokio::time::sleep(period)), Vec::new(), true);
        while busy {
            tokio::select! {
                biased;
                () = &mut timer => {}
                () = self.bell.notified() => {
                    self.flush_urgent();
                    continue;
                }
            }
            let (began, mut writing, mut messages) = (Instant::now(), Duration::ZERO, 0);
            {
                let mut lists = self.lists.lock();
                mem::swap(&mut round, &mut lists.next_round);
                busy = round.len() > quiet_writes;
                lists.busy = busy;
            }
            for turn in round.chunks(WRITES_PER_TURN) {
                let turn_began = Instant::now();
                messages += turn.iter().map(|outbox| outbox.flush(Due::NextRound)).sum::<usize>();
                writing += turn_began.elapsed();
                self.behind.fetch_or(began.elapsed() > BEHIND, Relaxed);
                tokio::task::yield_now().await;
                self.flush_urgent();
            }
            let is_crowded = messages >= round.len() * CROWDED_WRITE;
            let rest = if is_crowded { LONGEST_REST.min(writing * REST_PER_WORK) } else { Duration::ZERO };
            round.clear();
            self.behind.store(busy && began.elapsed() > BEHIND, Relaxed);
            timer.as_mut().reset(began + period.max(writing + rest));
        }
    }

    fn flush_urgent(&self) -> usize {
        let urgent = mem::take(&mut self.lists.lock().now);
        urgent.iter().for_each(|outbox| _ = outbox.flush(Due::Now));
        urgent.len()
    }
}
