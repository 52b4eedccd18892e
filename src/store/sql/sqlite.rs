use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, Statement, ToSql,
    types::{Assign, ValueRef},
};

use super::{Cell, Dialect, Driver, EachRow, LOCK_WAIT, Storage, numbered};
use crate::store::error::{Error, Result};

static DIALECT: Dialect = Dialect {
    begin_read: "BEGIN",
    begin_write: "BEGIN IMMEDIATE",
    table_options: " WITHOUT ROWID",
    all_columns: "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'",
    shared: false,
    has_sequences: false,
    has_schema_text: true,
    type_name: |storage| match storage {
        Storage::Int => "INTEGER",
        Storage::Float => "REAL",
        Storage::Bool => "BOOLEAN",
        Storage::Text | Storage::Json => "TEXT",
    },
    rows: |types| format!("VALUES ({})", numbered("$", types.len())),
    among_rows: |types| format!("= ({})", numbered("$", types.len())),
};

const STATEMENTS_KEPT: usize = 512;

pub struct Sqlite {
    pub connection: Connection,
    /// After the connection, so that it is released last.
    _lock: Option<File>,
}

impl Sqlite {
    fn open(path: &Path, flags: OpenFlags, lock: Option<File>) -> Result<Self> {
        let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
        // Else a quoted name that is no column would be read as a string.
        connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        Ok(Self { connection, _lock: lock })
    }

    #[cfg(test)]
    pub fn over(connection: Connection) -> Self {
        Self { connection, _lock: None }
    }

    /// Connections that give the same name share one database, which lasts while any of them is open.
    pub fn in_memory(name: Option<u64>) -> Result<Self> {
        let path = name.map_or(":memory:".into(), |name| format!("file:/dormouse-{name}?vfs=memdb"));
        Self::open(Path::new(&path), OpenFlags::default(), None)
    }

    /// Leaves the file's bytes as they are, and no new file beside it.
    pub fn reader(path: &Path) -> Result<Self> {
        let path = resolve(path)?;
        // On closing, a writable connection folds a log into the file, and only it removes the log that it made.
        let has_log = beside(&path, "-wal").exists();
        let flags = if has_log { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
        let reader = Self::open(&path, flags, None)?;
        reader.connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(reader)
    }

    /// Makes the file if there is none, and keeps other servers from it.
    pub fn writer(path: &Path) -> Result<Self> {
        let path = resolve(path)?;
        // The lock is on a file of its own, since closing any handle to the database would free SQLite's locks.
        // Windows cannot lock a file that is open only to append.
        let lock = File::options().create(true).write(true).truncate(false).open(beside(&path, "-lock"));
        let lock = lock.map_err(Error::failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::failed("it is in use by another Dormouse server"),
            TryLockError::Error(error) => Error::failed(format!("it cannot be locked: {error}")),
        })?;
        let writer = Self::open(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE, Some(lock))?;
        writer.connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 67108864",
        )?;
        Ok(writer)
    }
}

/// An absolute path with links followed, so that one file has one lock, and no name is special to SQLite.
fn resolve(path: &Path) -> Result<PathBuf> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Error::failed)?;
    match path.parent() {
        _ if path.is_dir() => Err(Error::failed("it is a folder")),
        Some(folder) if !folder.is_dir() => Err(Error::failed(format!("there is no folder {}", folder.display()))),
        _ => Ok(path),
    }
}

pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// SQLite counts `$2` as a name, and numbers names as it meets them. This gives each one's place among the cells.
fn places(statement: &Statement) -> Result<Vec<usize>> {
    let place = |index| statement.parameter_name(index)?.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1);
    let places: Option<_> = (1..=statement.parameter_count()).map(place).collect();
    places.ok_or_else(|| Error::failed("a parameter is not written as $N"))
}

fn bind(statement: &mut Statement, places: &[usize], cells: &[Cell]) -> rusqlite::Result<()> {
    places.iter().zip(1usize..).try_for_each(|(place, index)| statement.raw_bind_parameter(index, &cells[*place]))
}

impl Driver for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn query(&mut self, sql: &str, parameters: &[Cell], each: EachRow) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let (places, width) = (places(&statement)?, statement.column_count());
        bind(&mut statement, &places, parameters)?;
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            let mut cells = Vec::with_capacity(width);
            for index in 0..width {
                cells.push(match row.get_ref(index)? {
                    ValueRef::Null => Cell::Null,
                    ValueRef::Integer(number) => Cell::Int(number),
                    ValueRef::Real(number) => Cell::Float(number),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Cell::Text(String::from_utf8_lossy(bytes)),
                });
            }
            each(&cells)?;
        }
        Ok(())
    }

    fn for_rows(&mut self, sql: &str, types: &[Storage], cells: &[Cell]) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let places = places(&statement)?;
        for row in cells.chunks(types.len()) {
            bind(&mut statement, &places, row)?;
            statement.raw_execute()?;
        }
        Ok(())
    }

    fn recover(&mut self) -> bool {
        if !self.connection.is_autocommit()
            && let Err(error) = self.connection.execute_batch("ROLLBACK")
        {
            log::warn!("a transaction could not be rolled back: {error}");
        }
        true
    }
}

impl ToSql for Cell<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(*number),
            Self::Float(number) => ValueRef::Real(*number),
            Self::Bool(truth) => ValueRef::Integer((*truth).into()),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
        };
        value.to_sql(parameter)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::failed("it is not a Dormouse database, nor any SQLite file"),
            Some(ErrorCode::DatabaseBusy) => Self::failed("another program has it locked"),
            Some(ErrorCode::TooBig | ErrorCode::ConstraintViolation) => Self::Rejected(error.to_string()),
            _ => Self::failed(error),
        }
    }
}
