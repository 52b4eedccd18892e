//! One hook's notifications, as its sender takes them.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use tokio::time::{Instant, sleep, timeout};

use super::{
    Store,
    accounts::tables::now,
    error::Result,
    hooks::{self, Delivery, Hook},
    link::Access,
    sql::Db,
};
use crate::model::{Change, Millis, Name, Value};

/// How often a node of a cluster looks for what a dead node left, and any node tries a failing database.
const LOOK_EVERY: Duration = Duration::from_secs(2);

/// Counting reads every row that waits.
const RECOUNT_EVERY: Duration = Duration::from_secs(1);

pub struct HookQueue {
    store: Store,
    pub hook: Arc<Hook>,
    /// Set if other nodes take from it too: the longest that a delivery takes.
    lease: Option<Millis>,
    counted: Instant,
}

impl Store {
    /// Call it before the world starts. What waits for any other hook is deleted.
    pub async fn open_hooks(&self, names: Vec<Name>, lease: Option<Millis>) -> Vec<HookQueue> {
        let mut queues = Vec::new();
        for name in &names {
            let hook = Arc::new(Hook::new(name.clone()));
            self.0.hooks.known.lock().insert(name.clone(), hook.clone());
            queues.push(HookQueue { store: self.clone(), hook, lease, counted: Instant::now() });
        }
        for gone in self.write_hooks(move |db| hooks::keep_only(db, &names)).await.unwrap_or_default() {
            log::warn!("the settings no longer name the hook `{gone}`, so what waited for it is deleted");
        }
        for queue in &mut queues {
            queue.recount().await;
        }
        queues
    }

    pub fn hooks(&self) -> Vec<Arc<Hook>> {
        self.0.hooks.known.lock().values().cloned().collect()
    }

    /// All that a simulated world has sent to a hook since it started.
    pub fn notified(&self, hook: &str) -> Vec<Value> {
        let captured = self.0.hooks.captured.lock();
        captured.iter().filter(|it| *it.hook == *hook).filter_map(|it| serde_json::from_str(&it.body).ok()).collect()
    }

    /// Turns each [`Change::Notify`] into the changes that queue it.
    pub(super) fn queue_notifications(&self, changes: &mut Vec<Change>) {
        let notifications = changes.extract_if(.., |change| matches!(change, Change::Notify(_))).collect::<Vec<_>>();
        for change in notifications {
            match change {
                Change::Notify(notification) if self.manual().is_some() => self.0.hooks.capture(*notification),
                Change::Notify(notification) => changes.extend(self.0.hooks.admit(self.0.ids.next(), *notification)),
                _ => {}
            }
        }
    }

    async fn write_hooks<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Db) -> Result<T> + Send + 'static,
    ) -> Option<T> {
        self.on_writer(|writer| writer.link.transaction(Access::Write, work).ok()).await.flatten()
    }
}

impl HookQueue {
    /// Waits until one is due. Unless [`Self::finish`] follows, as after a crash, it is given again.
    pub async fn take(&mut self) -> Delivery {
        loop {
            let name = self.hook.name.clone();
            let next =
                self.store.look_up(move |link| link.transaction(Access::Read, |db| hooks::next(db, &name))).await;
            if matches!(next, Ok(None)) || self.counted.elapsed() >= RECOUNT_EVERY {
                self.recount().await;
            }
            let wait = match next {
                Ok(Some((id, due))) if due <= now() && self.store.healthy() => {
                    let lease = self.lease.unwrap_or(0);
                    match self.store.write_hooks(move |db| hooks::claim(db, id, lease)).await {
                        Some(Some(delivery)) => return delivery,
                        Some(None) => continue,
                        None => LOOK_EVERY,
                    }
                }
                Ok(Some((_, due))) if self.store.healthy() => Duration::from_millis((due - now()).max(0) as u64),
                Ok(None) => Duration::MAX,
                _ => LOOK_EVERY,
            };
            let wait = if self.lease.is_some() { wait.min(LOOK_EVERY) } else { wait };
            let _ = timeout(wait, self.hook.arrived.notified()).await;
        }
    }

    /// Deletes it, or has it tried again after a wait. An outage is waited out, or it would be sent twice.
    pub async fn finish(&self, Delivery { id, .. }: Delivery, retry: Option<Duration>) {
        let due = retry.map(|wait| now() + wait.as_millis() as i64);
        while self.store.write_hooks(move |db| hooks::release(db, id, due)).await.is_none() {
            sleep(LOOK_EVERY).await;
        }
        let _ = self.hook.waiting.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(due.is_none().into()));
    }

    /// Other nodes change the number too.
    async fn recount(&mut self) {
        let name = self.hook.name.clone();
        let count = self.store.look_up(move |link| link.transaction(Access::Read, |db| hooks::count(db, &name))).await;
        if let Some(count) = count.ok().filter(|_| self.store.healthy()) {
            self.hook.waiting.store(count, Relaxed);
        }
        self.counted = Instant::now();
    }
}
