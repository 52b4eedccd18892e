//! Decides when one worker thread's outboxes are written.
//!
//! A write costs the same whatever it carries, so the price of a crowd is the number of writes. While a worker makes
//! few, each message goes at once. When it makes many, it writes to each client once every `flush_ms`.

use std::{mem, pin::pin, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

pub trait Flush: Send + Sync {
    /// Writes what waits, without blocking.
    fn flush(&self);
}

/// A worker that writes more often than this is busy.
const QUIET_WRITES_PER_MS: usize = 2;

/// After this many writes the worker looks up, so that a long round holds back no request or answer.
const WRITES_PER_TURN: usize = 32;

/// When an outbox will next be written.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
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
            timer.as_mut().reset(Instant::now() + period);
            {
                let mut lists = self.lists.lock();
                mem::swap(&mut round, &mut lists.next_round);
                busy = round.len() > quiet_writes;
                lists.busy = busy;
            }
            for turn in round.chunks(WRITES_PER_TURN) {
                turn.iter().for_each(|outbox| outbox.flush());
                tokio::task::yield_now().await;
                self.flush_urgent();
            }
            round.clear();
        }
    }

    fn flush_urgent(&self) -> usize {
        let urgent = mem::take(&mut self.lists.lock().now);
        urgent.iter().for_each(|outbox| outbox.flush());
        urgent.len()
    }
}
