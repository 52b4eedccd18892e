//! A database's address, and a connection to it that mends itself.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::Arc,
};

use super::{
    error::{Error, OpenError, Result},
    format::Claim,
    sql::{Db, Driver, Pulse, server::Server, sqlite::Sqlite},
};

#[derive(Clone)]
pub enum Address {
    /// With a name, several connections may share it.
    Memory(Option<u64>),
    File(PathBuf),
    Postgres(Arc<Server>),
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, OpenError> {
        let address = match url.split_once("://") {
            Some((scheme, rest)) if ["postgres", "postgresql"].contains(&&*scheme.trim().to_lowercase()) => {
                Server::parse(&format!("postgres://{}", rest.trim())).map(|server| Self::Postgres(server.into()))
            }
            None if url == "memory" => Ok(Self::Memory(None)),
            // A mistyped URL must not become a file's name, nor show its password in a message.
            None if !(url.is_empty() || url.contains("password=") || url.contains(':') && url.contains('@')) => {
                Ok(Self::File(url.into()))
            }
            _ => Err(Error::failed("it must be the path of a SQLite file, a `postgres://` URL, or `memory`")),
        };
        address.map_err(|error| OpenError::new("use the `database` setting", error))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Memory(_) => f.write_str("in memory"),
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(server) => server.fmt(f),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub struct DbConnection {
    address: Address,
    access: Access,
    db: Option<Db>,
    pub pulse: Pulse,
    /// What a writer must still find on each new connection, or else someone wrote while it held no lock.
    pub claim: Option<Claim>,
    /// A node's locks end with its connection, so it must not write on a new one as if nothing had happened.
    mends_itself: bool,
}

impl DbConnection {
    /// Connects when first used.
    pub fn new(address: Address, access: Access) -> Self {
        Self { address, access, db: None, pulse: Pulse::default(), claim: None, mends_itself: true }
    }

    /// The one place where the right to write is taken, at the start and after every lost connection.
    fn connect(&self) -> Result<Db> {
        if !self.mends_itself {
            return Err(Error::failed("the connection was lost"));
        }
        self.pulse.beat();
        let driver: Box<dyn Driver> = match (&self.address, self.access) {
            (Address::Memory(name), _) => Box::new(Sqlite::in_memory(*name)?),
            (Address::File(path), Access::Read) => Box::new(Sqlite::reader(path)?),
            (Address::File(path), Access::Write) => Box::new(Sqlite::writer(path)?),
            (Address::Postgres(server), Access::Read) => Box::new(server.reader()?),
            (Address::Postgres(server), Access::Write) => Box::new(server.writer()?),
        };
        let mut db = Db::new(driver, self.pulse.clone());
        match self.claim {
            Some(claim) if Claim::read(&mut db)? != claim => Err(Error::Superseded),
            _ => Ok(db),
        }
    }

    /// Changes to a connection of a cluster's node, which takes its own locks.
    pub fn adopt(&mut self, connect: impl FnOnce() -> Result<Box<dyn Driver>>) -> Result<()> {
        (self.mends_itself, self.db) = (false, None);
        self.db = Some(Db::new(connect()?, self.pulse.clone()));
        Ok(())
    }

    pub fn disconnect(&mut self) {
        self.db = None;
    }

    /// Runs `work` in one transaction, which is committed if it succeeds.
    pub fn transaction<T>(&mut self, access: Access, work: impl FnOnce(&mut Db) -> Result<T>) -> Result<T> {
        let db = self.begin(access)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| work(db)));
        let outcome = outcome.unwrap_or_else(|_| Err(Error::failed("the server panicked"))).and_then(|value| {
            db.execute("COMMIT", &[]).map_err(|error| Error::Unsure(error.to_string()))?;
            Ok(value)
        });
        if outcome.is_err() && !db.recover() {
            self.disconnect();
        }
        outcome
    }

    fn begin(&mut self, access: Access) -> Result<&mut Db> {
        loop {
            let was_open = self.db.is_some();
            let mut db = self.db.take().map_or_else(|| self.connect(), Ok)?;
            let begin = if access == Access::Read { db.dialect().begin_read } else { db.dialect().begin_write };
            let Err(error) = db.execute(begin, &[]) else { return Ok(self.db.insert(db)) };
            self.db = db.recover().then_some(db);
            // A connection that was lost while idle says nothing of how the database is now.
            if self.db.is_some() || !was_open {
                return Err(error);
            }
        }
    }
}
