//! The little that differs between SQLite and PostgreSQL. All other SQL is written once, with `$1` for parameters.

pub mod alter;
pub mod postgres;
pub mod server;
pub mod sqlite;
mod tls;

use std::{borrow::Cow, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::error::{Error, Result};
use crate::model::Id;

/// How long a statement waits for another program's lock before it fails.
const LOCK_WAIT: Duration = Duration::from_secs(1);

/// How many rows share one statement.
const ROWS_AT_ONCE: usize = 1000;

/// One value in a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    pub fn text(&self) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Error::failed(format!("{self:?} is not text"))) }
    }

    pub fn int<T: TryFrom<i64>>(&self) -> Result<T> {
        let number = if let Self::Int(number) = self { T::try_from(*number).ok() } else { None };
        number.ok_or_else(|| Error::failed(format!("{self:?} is not a whole number in range")))
    }

    pub fn id(&self) -> Result<Id> {
        let text = self.text()?;
        text.parse().map_err(|_| Error::failed(format!("{text:?} is not an entity's id")))
    }

    pub fn to_static(&self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Int(number) => Cell::Int(*number),
            Self::Float(number) => Cell::Float(*number),
            Self::Bool(truth) => Cell::Bool(*truth),
            Self::Text(text) => text.to_string().into(),
        }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Id> for Cell<'_> {
    fn from(id: Id) -> Self {
        id.to_string().into()
    }
}

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Int,
    Float,
    Bool,
    Text,
    Json,
}

pub struct Dialect {
    /// Begins a transaction that sees one moment throughout.
    pub begin_read: &'static str,
    pub begin_write: &'static str,
    /// Follows the columns in `CREATE TABLE`.
    pub table_options: &'static str,
    /// Gives the table and the name of every column.
    pub all_columns: &'static str,
    /// Whether another program's tables may lie beside a world's.
    pub shared: bool,
    pub has_sequences: bool,
    /// Whether tables are defined by statements in `sqlite_schema`.
    has_schema_text: bool,
    pub type_name: fn(Storage) -> &'static str,
    /// The rows that [`Driver::for_rows`] supplies, as `INSERT` takes them.
    rows: fn(&[Storage]) -> String,
    /// Follows a bracketed list of columns, to match those rows.
    among_rows: fn(&[Storage]) -> String,
}

pub type EachRow<'f> = &'f mut dyn FnMut(&[Cell]) -> Result<()>;

pub trait Driver: Send {
    fn dialect(&self) -> &'static Dialect;
    fn query(&mut self, sql: &str, parameters: &[Cell], each: EachRow) -> Result<()>;
    /// Runs a statement for many rows, whose cells lie end to end.
    fn for_rows(&mut self, sql: &str, types: &[Storage], cells: &[Cell]) -> Result<()>;
    /// Ends any transaction, and says whether the connection is still of use.
    fn recover(&mut self) -> bool;
}

/// When a connection last began a statement, which tells a long commit from a hung one.
#[derive(Clone)]
pub struct Pulse(Arc<Mutex<Instant>>);

impl Default for Pulse {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }
}

impl Pulse {
    pub fn beat(&self) {
        *self.0.lock() = Instant::now();
    }

    pub fn silence(&self) -> Duration {
        self.0.lock().elapsed()
    }
}

/// A table's name and some of its columns, the key's first.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Quoted, as are the columns.
    pub table: String,
    columns: Vec<String>,
    types: Vec<Storage>,
    keys: usize,
}

impl Shape {
    pub fn new<'a>(table: &str, keys: usize, columns: impl IntoIterator<Item = (&'a str, Storage)>) -> Self {
        let (columns, types) = columns.into_iter().map(|(name, storage)| (quote(name), storage)).unzip();
        Self { table: quote(table), columns, types, keys }
    }

    /// How many of its columns are the key.
    pub fn keys(&self) -> usize {
        self.keys
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|name| name.trim_matches('"'))
    }

    pub fn select(&self) -> String {
        format!("SELECT {} FROM {}", self.columns.join(", "), self.table)
    }

    /// `more` is any further constraints, each after a comma.
    pub fn create(&self, dialect: &Dialect, more: &str) -> String {
        let typed = self.columns.iter().zip(&self.types);
        let columns: Vec<_> =
            typed.map(|(name, storage)| format!("{name} {}", (dialect.type_name)(*storage))).collect();
        let (columns, key) = (columns.join(", "), self.columns[..self.keys].join(", "));
        format!("CREATE TABLE {} ({columns}, PRIMARY KEY ({key}){more}){}", self.table, dialect.table_options)
    }

    /// `columns` are separated by commas. The index is named after the table and the first of them.
    pub fn index(&self, columns: &str) -> String {
        let first = columns.split([',', ' ']).next().unwrap_or_default();
        let name = format!("{}_by_{first}", self.table).replace('"', "");
        format!("CREATE INDEX {} ON {} ({columns})", quote(&name), self.table)
    }
}

pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// An open connection.
pub struct Db {
    driver: Box<dyn Driver>,
    pulse: Pulse,
}

impl Db {
    pub fn new(driver: Box<dyn Driver>, pulse: Pulse) -> Self {
        Self { driver, pulse }
    }

    pub fn dialect(&self) -> &'static Dialect {
        self.driver.dialect()
    }

    pub fn recover(&mut self) -> bool {
        self.driver.recover()
    }

    pub fn each(&mut self, sql: &str, parameters: &[Cell], mut each: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        self.pulse.beat();
        self.driver.query(sql, parameters, &mut each)
    }

    pub fn execute(&mut self, sql: &str, parameters: &[Cell]) -> Result<()> {
        self.each(sql, parameters, |_| Ok(()))
    }

    pub fn all<T>(&mut self, sql: &str, parameters: &[Cell], read: impl Fn(&[Cell]) -> Result<T>) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, parameters, |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    pub fn one<T>(&mut self, sql: &str, parameters: &[Cell], read: impl Fn(&[Cell]) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.pop())
    }

    /// Undoes `work`, and gives the cause, if the database rejects its values. The transaction goes on.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Result<(), String>> {
        self.execute("SAVEPOINT attempt", &[])?;
        let outcome = match work(self) {
            Err(Error::Rejected(cause)) => self.execute("ROLLBACK TO attempt", &[]).map(|()| Err(cause))?,
            other => Ok(other?),
        };
        self.execute("RELEASE attempt", &[]).map(|()| outcome)
    }

    /// Inserts or updates rows, whose cells come end to end. Columns outside the shape keep their values.
    pub fn upsert<'a>(&mut self, shape: &Shape, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.accumulate(shape, &[], cells)
    }

    /// As [`Db::upsert`], but adds to the columns in `sums`. No two of the rows may have one key.
    pub fn accumulate<'a>(
        &mut self,
        shape: &Shape,
        sums: &[&str],
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> Result<()> {
        let statement = |dialect: &Dialect| {
            let (keys, rest) = shape.columns.split_at(shape.keys);
            let update = |name: &String| match sums.contains(&name.trim_matches('"')) {
                true => format!("{name} = excluded.{name} + {}.{name}", shape.table),
                false => format!("{name} = excluded.{name}"),
            };
            let updates: Vec<_> = rest.iter().map(update).collect();
            let action = if rest.is_empty() { "NOTHING".into() } else { format!("UPDATE SET {}", updates.join(", ")) };
            format!(
                "INSERT INTO {} ({}) {} ON CONFLICT ({}) DO {action}",
                shape.table,
                shape.columns.join(", "),
                (dialect.rows)(&shape.types),
                keys.join(", "),
            )
        };
        self.for_rows(statement, &shape.types, cells)
    }

    /// Deletes the rows whose first `width` columns are among `cells`.
    pub fn delete<'a>(&mut self, shape: &Shape, width: usize, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.delete_if(shape, width, "TRUE", cells)
    }

    /// The same, for those that also meet a condition.
    pub fn delete_if<'a>(
        &mut self,
        shape: &Shape,
        width: usize,
        condition: &str,
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> Result<()> {
        let types = &shape.types[..width];
        let statement = |dialect: &Dialect| {
            let columns = shape.columns[..width].join(", ");
            format!("DELETE FROM {} WHERE {condition} AND ({columns}) {}", shape.table, (dialect.among_rows)(types))
        };
        self.for_rows(statement, types, cells)
    }

    fn for_rows<'a>(
        &mut self,
        statement: impl FnOnce(&Dialect) -> String,
        types: &[Storage],
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> Result<()> {
        let mut cells = cells.into_iter().peekable();
        if cells.peek().is_none() {
            return Ok(());
        }
        let (statement, mut chunk) = (statement(self.dialect()), Vec::new());
        while cells.peek().is_some() {
            chunk.clear();
            chunk.extend(cells.by_ref().take(ROWS_AT_ONCE * types.len()));
            self.pulse.beat();
            self.driver.for_rows(&statement, types, &chunk)?;
        }
        Ok(())
    }
}

/// `$1, $2, $3`, with another prefix where asked.
fn numbered(prefix: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(", ")
}
