//! What the network side counts.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use prometheus::{Histogram, HistogramOpts};

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// The upper bounds of the buckets of [`RequestTime`], in seconds.
const BUCKETS: [f64; 14] = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

pub struct RequestTime(pub Histogram);

impl Default for RequestTime {
    fn default() -> Self {
        let options = HistogramOpts::new("request_seconds", "From reading a request to queuing its answer.");
        Self(Histogram::with_opts(options.buckets(BUCKETS.into())).expect("the buckets are in order"))
    }
}

impl RequestTime {
    pub fn record(&self, time: Duration) {
        self.0.observe(time.as_secs_f64());
    }
}

#[derive(Default)]
pub struct Meters {
    pub sockets_opened: Counter,
    pub sockets_closed: Counter,
    pub too_slow: Counter,
    pub dead: Counter,
    pub messages_sent: Counter,
    pub frames_sent: Counter,
    pub bytes_sent: Counter,
    pub requests: Counter,
    pub rate_limited: Counter,
    pub sign_ins: Counter,
    pub request_time: RequestTime,
}
