//! What Python may spend between two waits. Steps are counted and not timed, so one seed gives one history.

use std::{borrow::Cow, time::Duration};

use monty_types::{MontyException, PrintWriterCallback, ResourceLimits, ResourceTracker};

use super::{data::Raise, meter::live_bytes, trace};

pub const MAX_STEPS: u64 = 1_000_000;
pub const MAX_MEMORY_BYTES: usize = 16 << 20;
pub const MAX_CALL_DEPTH: usize = 100;
pub const MAX_PRINTED_BYTES: usize = 16 << 10;

/// Stops only what steps cannot see: one built-in that runs on, such as `sum(range(10**12))`.
pub const MAX_TIME: Duration = Duration::from_secs(if cfg!(debug_assertions) { 20 } else { 1 });

/// The interpreter polls its print writer once in this many instructions.
const STEPS_PER_POLL: u64 = 256;

/// How far past the limit a run may go in search of a loop's tick, where the error gets a line.
const GRACE_STEPS: u64 = 4 * STEPS_PER_POLL;

#[derive(Clone, Copy)]
pub struct Budget {
    pub steps: u64,
    pub time: Duration,
    /// Whether memory that the host takes during the run is the script's doing.
    pub memory: bool,
}

impl Budget {
    pub const HANDLER: Self = Self { steps: MAX_STEPS, time: MAX_TIME, memory: true };

    pub(super) fn tracker(self) -> ResourceTracker {
        let limits = ResourceLimits::default().max_recursion_depth(MAX_CALL_DEPTH).max_memory(MAX_MEMORY_BYTES);
        ResourceTracker::new(limits.max_duration(self.time))
    }
}

/// The print writer is the interpreter's only call-back, so it keeps the accounts too.
pub struct Account {
    budget: Budget,
    steps: u64,
    baseline: isize,
    printed_bytes: usize,
    pub printed: String,
    /// The place of the call to one of [`MOVING_FUNCTIONS`] that is under way.
    pub calling_from: Option<crate::model::Name>,
}

/// The calls whose lines the history of items names. Each prints its place first, after the mark.
pub const MOVING_FUNCTIONS: [&str; 2] = ["commit", "exchange"];
pub const PLACE_MARK: char = '\u{1}';
const MAX_PLACE_BYTES: usize = 500;

impl Account {
    pub fn new(budget: Budget) -> Self {
        Self { budget, steps: 0, baseline: live_bytes(), printed_bytes: 0, printed: String::new(), calling_from: None }
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), Raise> {
        self.steps += steps;
        self.check(0)
    }

    /// How much more memory its thread holds than when it began.
    pub fn bytes_taken(&self) -> usize {
        (live_bytes() - self.baseline).max(0) as usize
    }

    /// Runs the host's own work, whose memory may not be the script's to pay for.
    pub fn for_host<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let before = live_bytes();
        let result = work();
        if !self.budget.memory {
            self.baseline += live_bytes() - before;
        }
        result
    }

    fn check(&self, grace: u64) -> Result<(), Raise> {
        if self.steps > self.budget.steps + grace {
            return Err(Raise::Fatal(format!("ran for more than {} steps without waiting", self.budget.steps)));
        }
        if live_bytes() - self.baseline > MAX_MEMORY_BYTES as isize * if grace > 0 { 2 } else { 1 } {
            return Err(Raise::Fatal(format!("used more than {MAX_MEMORY_BYTES} bytes of memory")));
        }
        Ok(())
    }
}

impl PrintWriterCallback for Account {
    /// A loop's tick is an empty print.
    fn stdout_write(&mut self, text: Cow<'_, str>) -> Result<(), MontyException> {
        if let Some(place) = text.strip_prefix(PLACE_MARK) {
            self.calling_from =
                Some(crate::model::one_line(&place[..place.floor_char_boundary(MAX_PLACE_BYTES)]).into());
            return Ok(());
        }
        if trace::hear(&text) {
            return Ok(());
        }
        let room = MAX_PRINTED_BYTES.saturating_sub(self.printed_bytes);
        self.printed.push_str(&text[..text.floor_char_boundary(room)]);
        if self.printed_bytes <= MAX_PRINTED_BYTES && text.len() > room {
            self.printed.push_str(" [the rest is cut]\n");
        }
        self.printed_bytes += text.len();
        Ok(self.spend(1 + text.len() as u64 / 64)?)
    }

    fn stdout_push(&mut self, letter: char) -> Result<(), MontyException> {
        self.stdout_write(Cow::Borrowed(letter.encode_utf8(&mut [0; 4])))
    }

    fn poll_flush(&mut self) -> Result<(), MontyException> {
        self.steps += STEPS_PER_POLL;
        Ok(self.check(GRACE_STEPS)?)
    }
}
