//! Spreads independent simulations over every core. Results keep their order, so the cores decide nothing.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

/// As a main thread has, which the limits on nesting count on.
const STACK_BYTES: usize = 8 << 20;

/// Is told a stage's name, how many of its jobs are done, and how many there are.
pub trait Progress: Fn(&'static str, usize, usize) + Sync {}

impl<F: Fn(&'static str, usize, usize) + Sync> Progress for F {}

pub struct Workers<'a>(pub &'a dyn Progress);

impl Workers<'_> {
    pub fn map<J: Sync, R: Send>(&self, stage: &'static str, jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
        self.map_part(stage, jobs, (0, jobs.len()), work)
    }

    /// For jobs that come after `before` others, of `total`.
    pub fn map_part<J: Sync, R: Send>(
        &self,
        stage: &'static str,
        jobs: &[J],
        (before, total): (usize, usize),
        work: impl Fn(&J) -> R + Sync,
    ) -> Vec<R> {
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(before));
        self.0(stage, before, total);
        let take_jobs = || {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|at| *at < jobs.len());
            let results = taken.map(|at| (at, work(&jobs[at])));
            results.inspect(|_| self.0(stage, done.fetch_add(1, Relaxed) + 1, total)).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_jobs);
            let threads: Vec<_> = (0..cores).map(spawn).map(|thread| thread.expect("a thread can start")).collect();
            let join =
                |thread: thread::ScopedJoinHandle<_>| thread.join().unwrap_or_else(|p| std::panic::resume_unwind(p));
            threads.into_iter().flat_map(join).collect()
        });
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
