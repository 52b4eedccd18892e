//! What can be done to a database from outside its server, running or not.

use std::{fs, path::Path};

use rusqlite::{
    Connection,
    backup::{Backup, StepResult},
};

use super::{
    error::{Error, OpenError, Result},
    evolve::Evolution,
    format::{self, FORMAT},
    history::{balances::Audit, tables},
    link::{Access, Address, DbConnection},
    sql::{
        Db,
        sqlite::{Sqlite, beside},
    },
    threads::outside_runtime,
};
use crate::content::Content;

/// What a start would do to the saved data, in words. Migrations are run to see, but nothing is written.
pub fn plan(url: &str, content: &Content) -> Result<Vec<String>, OpenError> {
    let address = Address::parse(url)?;
    let is_new = matches!(&address, Address::File(path) if !path.exists());
    let surveyed = if is_new { Address::Memory(None) } else { address.clone() };
    outside_runtime(|| {
        DbConnection::new(surveyed, Access::Read).transaction(Access::Read, |db| Evolution::survey(db, content))
    })
    .map(|evolution| evolution.evolved.steps)
    .map_err(|error| OpenError::new(format_args!("start on the database {address}"), error))
}

/// Adds up the history, and compares it with what is held at the same instant.
pub fn audit(url: &str) -> Result<Audit, OpenError> {
    let address = Address::parse(url)?;
    let add_up = |db: &mut Db| match format::inspect(db)?.1 {
        0 => Err(Error::failed("no world is saved in it")),
        FORMAT if tables::is_on(db)? => Audit::of(db),
        FORMAT => Err(Error::failed("its history is switched off")),
        _ => Err(Error::failed("it has no history until this version of Dormouse has started on it")),
    };
    let outcome = match &address {
        Address::File(path) if !path.exists() => Err(Error::failed("there is no such file")),
        _ => outside_runtime(|| DbConnection::new(address.clone(), Access::Read).transaction(Access::Read, add_up)),
    };
    outcome.map_err(|error| OpenError::new(format_args!("audit the database {address}"), error))
}

/// Copies one moment of a SQLite database to a new file, which appears only once it is whole and durable.
pub fn backup(url: &str, target: &Path) -> Result<(), OpenError> {
    let address = Address::parse(url)?;
    let outcome = match &address {
        Address::Memory(_) => Err(Error::failed("it saves nothing")),
        Address::Postgres(_) => Err(Error::failed("this command copies SQLite files; for PostgreSQL, use pg_dump")),
        Address::File(path) if !path.exists() => Err(Error::failed("there is no such file")),
        Address::File(_) if target.exists() => Err(Error::failed("that file exists, and a backup replaces nothing")),
        Address::File(_) if beside(target, "-wal").exists() => {
            Err(Error::failed("an older database's `-wal` file is there, which SQLite would mix into the copy"))
        }
        Address::File(path) => {
            match DbConnection::new(address.clone(), Access::Read).transaction(Access::Read, format::inspect) {
                Ok((_, 1..)) => copy(path, target),
                Ok((_, 0)) => Err(Error::failed("it is not a Dormouse database")),
                Err(error) => Err(error),
            }
        }
    };
    outcome
        .map_err(|error| OpenError::new(format_args!("back up the database {address} to {}", target.display()), error))
}

fn copy(source: &Path, target: &Path) -> Result<()> {
    let target = std::path::absolute(target).map_err(Error::failed)?;
    let partial = beside(&target, &format!(".{}.partial", std::process::id()));
    let file = fs::File::create_new(&partial).map_err(Error::failed)?;
    let finish = || {
        file.sync_all()?;
        fs::rename(&partial, &target)?;
        // Only on Unix can a folder be opened, and only there does a rename need this to last.
        target.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| fs::File::open(folder)?.sync_all())
    };
    // It holds password hashes, so it is no easier to read than the database.
    let guard = || file.set_permissions(fs::metadata(source)?.permissions());
    let outcome = guard().map_err(Error::failed).and_then(|()| copy_pages(source, &partial));
    outcome.and_then(|()| finish().map_err(Error::failed)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

fn copy_pages(source: &Path, target: &Path) -> Result<()> {
    let (source, mut target) = (Sqlite::reader(source)?, Connection::open(target)?);
    // All pages in one step are one read transaction, which the server's writes neither wait for nor restart.
    if Backup::new(&source.connection, &mut target)?.step(-1)? != StepResult::Done {
        return Err(Error::failed("another program has it locked"));
    }
    // One file, which can be read where nothing can be written.
    Ok(target.execute_batch("PRAGMA journal_mode = DELETE")?)
}
