use std::{sync::Arc, time::SystemTime};

use crate::model::{Millis, Refusal};

/// The most copies of zones that a world has open. In a cluster each takes one of PostgreSQL's locks.
const MAX_OPEN_COPIES: usize = 4096;

/// Refuses one more copy, beside those that are open.
pub fn check_room(open: usize, options: &Options) -> Result<(), Refusal> {
    let full = || format!("The world has {open} copies of zones open, which is the most; try again later.");
    if open < options.max_copies { Ok(()) } else { Err(Refusal::new("unavailable", full())) }
}

#[derive(Clone)]
pub struct Options {
    pub seed: u64,
    /// The most threads that the zones are spread over. With 0 everything runs on the caller's.
    pub threads: usize,
    pub linger_ms: Millis,
    pub answer_ms: Millis,
    pub max_copies: usize,
    /// What this process is called in `/admin/zones`.
    pub node: String,
    /// Where a client can open a socket on this very node.
    pub socket_url: Option<String>,
    /// The time to begin at.
    pub now: Millis,
    pub witness: Option<Arc<dyn Witness>>,
}

impl Default for Options {
    fn default() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as Millis;
        Self {
            seed: 0,
            threads: 0,
            linger_ms: 10_000,
            answer_ms: 30_000,
            max_copies: MAX_OPEN_COPIES,
            node: "local".into(),
            socket_url: None,
            now,
            witness: None,
        }
    }
}

/// What the simulator needs to be told.
pub trait Witness: Send + Sync {
    /// The store was given changes, which may ask for a commit now.
    fn wrote(&self, hurried: bool);
    fn fault(&self, message: &str);
}
