//! What a [`Store`] is made of, and its ways to the writer and the readers.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::{Mutex, RwLock};
use tokio::sync::oneshot;

use super::{
    accounts::{Hasher, Sessions},
    error::{Error, Result, unavailable},
    hooks::Hooks,
    layout::Layout,
    link::{Access, DbConnection},
    queue::{Queue, STALL},
    reader::Reader,
    sql::Db,
    staff_tables::KnownStaff,
    writer::Writer,
};
use crate::model::{Change, Ids, Refusal};

#[derive(Clone)]
pub struct Store(pub(super) Arc<Handle>);

pub(super) struct Handle {
    pub queue: Arc<Queue<Writer>>,
    pub layout: Arc<RwLock<Arc<Layout>>>,
    pub ids: Arc<Ids>,
    pub keeps_everything: bool,
    pub engine: Engine,
    pub hasher: Hasher,
    pub sessions: Arc<Sessions>,
    pub known_staff: KnownStaff,
    pub hooks: Hooks,
}

pub(super) enum Engine {
    /// The writer has a thread. A database in memory has one connection, so there the writer reads too.
    Threaded(Option<Reader>),
    Manual(Manual),
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.queue.close(Box::new(|writer| drop(writer.close())));
    }
}

pub(super) struct Manual {
    pub writer: Box<Mutex<Writer>>,
    /// Those to `write` that have not reached the queue.
    pub calls: Mutex<VecDeque<Vec<Change>>>,
}

impl Store {
    pub(super) fn manual(&self) -> Option<&Manual> {
        if let Engine::Manual(manual) = &self.0.engine { Some(manual) } else { None }
    }

    pub(super) async fn on_writer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer) -> T + Send + 'static,
    ) -> Option<T> {
        if let Some(manual) = self.manual() {
            return Some(work(&mut manual.writer.lock()));
        }
        let (reply, answer) = oneshot::channel();
        self.0.queue.run(Box::new(|writer| drop(reply.send(work(writer)))));
        answer.await.ok()
    }

    /// A short read, refused if the database fails or takes too long.
    pub(super) async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut DbConnection) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let outcome = match &self.0.engine {
            Engine::Threaded(Some(reader)) => {
                let (reply, answer) = oneshot::channel();
                reader.send(Box::new(|link| {
                    if !reply.is_closed() {
                        let _ = reply.send(read(link));
                    }
                }));
                tokio::time::timeout(STALL, answer).await.ok().and_then(Result::ok)
            }
            _ => self.on_writer(|writer| read(&mut writer.link)).await,
        };
        outcome.unwrap_or_else(|| Err(Error::failed("it does not answer"))).map_err(|error| {
            // In a still world, this may be the only sign that the database is down.
            if self.healthy() {
                log::error!("cannot read the database: {error}");
                self.0.queue.run(Box::new(|writer| drop(writer.commit_or_probe(true))));
            }
            unavailable()
        })
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.look_up(|link| link.transaction(Access::Read, read)).await
    }

    /// A read that may be slow, on a connection of its own so that no sign-in waits for it.
    pub(super) async fn search<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let Engine::Threaded(Some(reader)) = &self.0.engine else { return self.read(read).await };
        let found = reader.read_at_length(|link| link.transaction(Access::Read, read)).await;
        found.ok_or_else(unavailable)?.map_err(|error| {
            log::error!("cannot read the database: {error}");
            unavailable()
        })
    }

    pub(super) async fn once_committed<T>(&self, mut answer: oneshot::Receiver<T>) -> Result<T, Refusal> {
        match self.manual() {
            Some(manual) => {
                let _ = manual.writer.lock().commit();
                answer.try_recv().ok()
            }
            None => self.await_writer(answer, STALL).await,
        }
        .ok_or_else(unavailable)
    }

    /// Waits as long as the commit takes, unless the database goes silent for `patience`.
    pub(super) async fn await_writer<T>(&self, mut answer: oneshot::Receiver<T>, patience: Duration) -> Option<T> {
        loop {
            let left = patience.checked_sub(self.0.queue.silence())?;
            if let Ok(answer) = tokio::time::timeout(left, &mut answer).await {
                return answer.ok();
            }
        }
    }
}
