//! The connections that read, so that a lookup never waits for a commit.

use std::{
    io,
    sync::{
        Arc,
        mpsc::{self, SyncSender},
    },
    thread,
};

use parking_lot::Mutex;

use super::{
    link::{Access, Address, DbConnection},
    threads::BlockingPool,
};

/// A further lookup is refused `unavailable`.
const MAX_LOOKUPS_WAITING: usize = 16_384;

/// How many zones load at once, each on a connection of its own.
const LONG_READS_AT_ONCE: usize = 4;

pub type Lookup = Box<dyn FnOnce(&mut DbConnection) + Send>;

pub struct Reader {
    address: Address,
    /// The connection of the last long read, since opening one costs as much as there are tables.
    /// Before `lookups`, so that the thread is the last to hold it: see [`super::sql::postgres`].
    pub spare: Arc<Mutex<Option<DbConnection>>>,
    lookups: SyncSender<Lookup>,
    pool: BlockingPool,
}

impl Reader {
    /// Its thread ends when it is dropped.
    pub fn start(address: &Address) -> io::Result<Self> {
        let (lookups, incoming) = mpsc::sync_channel::<Lookup>(MAX_LOOKUPS_WAITING);
        let mut link = DbConnection::new(address.clone(), Access::Read);
        let spare = Arc::<Mutex<Option<DbConnection>>>::default();
        let kept = spare.clone();
        thread::Builder::new().name("store reader".into()).spawn(move || {
            incoming.iter().for_each(|job| job(&mut link));
            drop(kept);
        })?;
        Ok(Self {
            address: address.clone(),
            spare,
            lookups,
            pool: BlockingPool::new("store loader", LONG_READS_AT_ONCE),
        })
    }

    /// Drops the lookup if too many wait.
    pub fn send(&self, lookup: Lookup) {
        let _ = self.lookups.try_send(lookup);
    }

    pub async fn read_at_length<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut DbConnection) -> T + Send + 'static,
    ) -> Option<T> {
        let (address, spare) = (self.address.clone(), self.spare.clone());
        let read = move || {
            let mut link = spare.lock().take().unwrap_or_else(|| DbConnection::new(address, Access::Read));
            let outcome = work(&mut link);
            *spare.lock() = Some(link);
            outcome
        };
        self.pool.run(read).await
    }
}
