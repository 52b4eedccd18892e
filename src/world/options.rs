use std::{sync::Arc, time::SystemTime};

use crate::model::Millis;

#[derive(Clone)]
pub struct Options {
    pub seed: u64,
    /// The most threads that the zones are spread over. With 0 everything runs on the caller's.
    pub threads: usize,
    pub linger_ms: Millis,
    pub answer_ms: Millis,
    /// What this process is called in `/admin/zones`.
    pub node: String,
    /// The time to begin at.
    pub now: Millis,
    pub witness: Option<Arc<dyn Witness>>,
}

impl Default for Options {
    fn default() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as Millis;
        Self { seed: 0, threads: 0, linger_ms: 10_000, answer_ms: 30_000, node: "local".into(), now, witness: None }
    }
}

/// What the simulator needs to be told.
pub trait Witness: Send + Sync {
    /// The store was given changes, which may ask for a commit now.
    fn wrote(&self, hurried: bool);
    fn fault(&self, message: &str);
}
