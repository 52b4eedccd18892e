//! Stands in for NATS.

use std::{collections::BTreeMap, hash::Hash, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream::LocalBoxStream};
use parking_lot::Mutex;
use rustc_hash::FxHasher;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use crate::{cluster::transport::Transport, model::Refusal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weather {
    Drops,
    Delays,
    Reorders,
    /// A machine has no connection, and knows it.
    Disconnected(usize),
    /// What the first sends to the second vanishes.
    OneWay(usize, usize),
}

#[derive(Default)]
struct Inbox {
    machine: usize,
    frames: BTreeMap<(Instant, u64), Bytes>,
    /// When the last frame from each machine is due.
    last: BTreeMap<usize, Instant>,
    bell: Arc<Notify>,
}

#[derive(Default)]
pub struct Network {
    inboxes: BTreeMap<String, Inbox>,
    /// Each with its end.
    pub weather: Vec<(Weather, Instant)>,
    sent: u64,
    /// Of every frame, and its time.
    pub history: FxHasher,
}

impl Network {
    fn has(&self, weather: Weather) -> bool {
        self.weather.iter().any(|(it, until)| *it == weather && Instant::now() < *until)
    }

    fn send(&mut self, from: usize, inbox: &str, frame: Bytes) -> Option<()> {
        let to = self.inboxes.get(inbox)?.machine;
        let cuts = [Weather::Disconnected(from), Weather::Disconnected(to), Weather::OneWay(from, to)];
        if cuts.into_iter().any(|cut| self.has(cut)) || (self.has(Weather::Drops) && fastrand::u8(..8) == 0) {
            return None;
        }
        let overtaken = self.has(Weather::Reorders) && fastrand::u8(..6) == 0;
        let delay = fastrand::u64(..if overtaken || self.has(Weather::Delays) { 400 } else { 3 });
        (&frame, delay).hash(&mut self.history);
        self.sent += 1;
        let (inbox, mut at) = (self.inboxes.get_mut(inbox)?, Instant::now() + Duration::from_millis(delay));
        if !overtaken {
            at = *inbox.last.entry(from).and_modify(|last| *last = at.max(*last)).or_insert(at);
        }
        inbox.frames.insert((at, self.sent), frame);
        inbox.bell.notify_one();
        Some(())
    }
}

/// A machine's connection.
pub struct Port(pub Arc<Mutex<Network>>, pub usize);

async fn next_frame(network: &Mutex<Network>, name: &str, bell: &Notify) -> Option<Bytes> {
    loop {
        let due = {
            let mut network = network.lock();
            match network.inboxes.get_mut(name)?.frames.first_entry() {
                Some(first) if first.key().0 <= Instant::now() => return Some(first.remove()),
                first => first.map(|first| first.key().0),
            }
        };
        match due {
            Some(due) => drop(timeout_at(due, bell.notified()).await),
            None => bell.notified().await,
        }
    }
}

impl Transport for Port {
    async fn listen(&mut self, name: &str) -> Result<LocalBoxStream<'static, Bytes>, Refusal> {
        let inbox = Inbox { machine: self.1, ..Inbox::default() };
        let listener = (self.0.clone(), name.to_owned(), inbox.bell.clone());
        self.0.lock().inboxes.insert(name.into(), inbox);
        let next = async |it: (Arc<_>, String, Arc<_>)| Some((next_frame(&it.0, &it.1, &it.2).await?, it));
        Ok(futures_util::stream::unfold(listener, next).boxed_local())
    }

    fn is_connected(&self) -> bool {
        !self.0.lock().has(Weather::Disconnected(self.1))
    }

    /// So small that a view takes several.
    fn max_frame_bytes(&self) -> usize {
        2048
    }

    async fn publish(&self, inbox: &str, frame: Bytes) {
        self.0.lock().send(self.1, inbox, frame);
    }
}
