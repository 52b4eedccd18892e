//! The client runs a runtime of its own, so it may be used and dropped only on the store's threads.

use std::{error::Error as _, fmt, time::Duration};

use bytes::BytesMut;
use postgres::{
    Client, Config,
    config::{Host, SslMode},
    error::SqlState,
    fallible_iterator::FallibleIterator,
    types::{FromSql, IsNull, ToSql, Type, to_sql_checked},
};

use super::{Cell, Dialect, Driver, EachRow, LOCK_WAIT, Storage, numbered, tls::Tls};
use crate::store::error::{Error, Result};

static DIALECT: Dialect = Dialect {
    begin_read: "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE",
    table_options: "",
    boot_of_id: "split_part(id, '-', 1)::bigint",
    all_columns: "SELECT table_name::text, column_name::text FROM information_schema.columns \
                  WHERE table_schema = current_schema()",
    shared: true,
    has_schema_text: false,
    type_name: |storage| match storage {
        Storage::Int => "bigint",
        Storage::Float => "double precision",
        Storage::Bool => "boolean",
        Storage::Text => "text COLLATE \"C\"",
        // Unlike `jsonb`, it takes any JSON and gives back the same numbers.
        Storage::Json => "json",
    },
    rows: unnest,
    among_rows: |types| format!("IN ({})", unnest(types)),
};

/// Each column travels as one array.
fn unnest(types: &[Storage]) -> String {
    let cast = |storage: &Storage| if *storage == Storage::Json { "::json" } else { "" };
    let columns: Vec<_> = types.iter().zip(1..).map(|(storage, n)| format!("c{n}{}", cast(storage))).collect();
    let (arrays, names) = (numbered("$", types.len()), numbered("c", types.len()));
    format!("SELECT {} FROM unnest({arrays}) AS given ({names})", columns.join(", "))
}

const CONNECT_WAIT: Duration = Duration::from_secs(5);

/// Either end gives up on a peer that is silent for about this long.
const NETWORK_WAIT: Duration = Duration::from_secs(10);

/// The advisory lock on a whole world: "dorm", and the schema that holds it.
pub const WORLD_LOCK: &str = "1685025389, hashtext(current_schema())";

/// Where a database is, and how to sign in to it.
pub struct Server {
    config: Config,
    tls: Tls,
    /// Tells this process's writing connection from any other's.
    writer_name: String,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        // Read as they stand, these would put part of a password where the host or the user belongs.
        if url.rsplit_once('@').is_some_and(|(before, _)| before.contains('@') || before.contains("password=")) {
            return Err(Error::failed("an `@` in a name or password must be written `%40`"));
        }
        let query_at = url.rfind('@').unwrap_or(0);
        let (base, query) = url[query_at..].find('?').map_or((url, ""), |at| url.split_at(query_at + at));
        let (mut verify, mut roots, mut options) = (false, None, Vec::new());
        for option in query.trim_start_matches('?').split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", "verify-full" | "verify-ca")) => {
                    verify = true;
                    options.push("sslmode=require");
                }
                Some(("sslrootcert", path)) => roots = Some(path),
                _ => options.push(option),
            }
        }
        let mut config: Config = format!("{base}?{}", options.join("&")).parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_WAIT);
        }
        config.tcp_user_timeout(NETWORK_WAIT).keepalives_idle(NETWORK_WAIT).keepalives_interval(NETWORK_WAIT / 3);
        config.notice_callback(|notice| log::debug!("PostgreSQL says: {notice}"));
        let writer_name = format!("dormouse {:016x}", getrandom::u64().map_err(Error::failed)?);
        Ok(Self { config, tls: Tls::new(verify, roots)?, writer_name })
    }

    pub fn reader(&self) -> Result<Postgres> {
        self.connect("dormouse reader")
    }

    /// The lock is held by the very connection that writes, so losing one is losing the other.
    pub fn writer(&self) -> Result<Postgres> {
        let mut writer = self.unlocked_writer()?;
        match writer.0.batch_execute(&format!("SELECT pg_advisory_lock({WORLD_LOCK})")) {
            Ok(()) => Ok(writer),
            Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                Err(Error::failed("it is in use by another Dormouse server"))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub fn unlocked_writer(&self) -> Result<Postgres> {
        let mut writer = self.connect(&self.writer_name)?;
        // Else the first text that the encoding lacks would fail every commit from then on.
        writer.query("SELECT current_setting('server_encoding')", &[], &mut |row| match row[0].text()? {
            "UTF8" | "SQL_ASCII" => Ok(()),
            other => Err(Error::failed(format!("its encoding is {other}; create it with ENCODING 'UTF8'"))),
        })?;
        // After a network fault, PostgreSQL may still be keeping this server's last connection, and its lock.
        let end_the_last = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
                            WHERE application_name = $1 AND pid <> pg_backend_pid()";
        writer.query(end_the_last, &[self.writer_name.as_str().into()], &mut |_| Ok(()))?;
        Ok(writer)
    }

    fn connect(&self, name: &str) -> Result<Postgres> {
        let mut config = self.config.clone();
        let mut client = config.application_name(name).connect(self.tls.clone()).or_else(|error| {
            let optional = config.get_ssl_mode() == SslMode::Prefer && Tls::caused(&error);
            if optional { config.ssl_mode(SslMode::Disable).connect(self.tls.clone()) } else { Err(error) }
        })?;
        client.batch_execute(&format!(
            "SET lock_timeout = {}; SET tcp_keepalives_idle = {}; SET tcp_keepalives_interval = 3;
             SET tcp_keepalives_count = 3;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
            LOCK_WAIT.as_millis(),
            NETWORK_WAIT.as_secs(),
        ))?;
        Ok(Postgres(client))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let host = if let Some(Host::Tcp(host)) = self.config.get_hosts().first() { host } else { "" };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        write!(f, "postgres://{host}:{port}/{}", self.config.get_dbname().unwrap_or_default())
    }
}

pub struct Postgres(Client);

impl Driver for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// Unnamed statements take one round trip, and cannot go stale when a reload changes a table.
    fn query(&mut self, sql: &str, parameters: &[Cell], each: EachRow) -> Result<()> {
        let typed = parameters.iter().map(|cell| match cell {
            Cell::Int(_) => (cell, Type::INT8),
            Cell::Float(_) => (cell, Type::FLOAT8),
            Cell::Bool(_) => (cell, Type::BOOL),
            Cell::Text(_) | Cell::Null => (cell, Type::UNKNOWN),
        });
        let mut rows = self.0.query_typed_raw(sql, typed)?;
        while let Some(row) = rows.next()? {
            each(&(0..row.len()).map(|index| row.try_get(index)).collect::<Result<Vec<Cell>, _>>()?)?;
        }
        Ok(())
    }

    fn for_rows(&mut self, sql: &str, types: &[Storage], cells: &[Cell]) -> Result<()> {
        let arrays = types.iter().enumerate().map(|(column, storage)| {
            let array: Vec<&Cell> = cells[column..].iter().step_by(types.len()).collect();
            match storage {
                Storage::Int => (array, Type::INT8_ARRAY),
                Storage::Float => (array, Type::FLOAT8_ARRAY),
                Storage::Bool => (array, Type::BOOL_ARRAY),
                Storage::Text | Storage::Json => (array, Type::TEXT_ARRAY),
            }
        });
        self.0.query_typed_raw(sql, arrays)?.count()?;
        Ok(())
    }

    fn recover(&mut self) -> bool {
        self.0.batch_execute("ROLLBACK").is_ok()
    }
}

type Fault = Box<dyn std::error::Error + Sync + Send>;

impl ToSql for Cell<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql(kind, out),
            Self::Float(number) => number.to_sql(kind, out),
            Self::Bool(truth) => truth.to_sql(kind, out),
            // Values are checked for NUL long before this. One that got through would fail every commit after it.
            Self::Text(text) if text.contains('\0') => text.replace('\0', "\u{fffd}").to_sql(kind, out),
            Self::Text(text) => text.to_sql(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Cell<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Fault> {
        Ok(match *kind {
            Type::INT8 => Self::Int(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Int(i32::from_sql(kind, raw)?.into()),
            Type::FLOAT8 => Self::Float(f64::from_sql(kind, raw)?),
            Type::BOOL => Self::Bool(bool::from_sql(kind, raw)?),
            _ => str::from_utf8(raw)?.into(),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::INT4 | Type::FLOAT8 | Type::BOOL | Type::TEXT | Type::VARCHAR | Type::JSON)
    }
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        match (error.as_db_error(), error.source()) {
            // Bad data, a broken constraint, a row past a limit, or a trigger's refusal.
            (Some(answer), _)
                if ["22", "23", "54", "P0"].iter().any(|class| answer.code().code().starts_with(class)) =>
            {
                Self::Rejected(answer.message().into())
            }
            (Some(answer), _) => Self::failed(answer.message()),
            (None, Some(cause)) => Self::failed(format!("{error}: {cause}")),
            (None, None) => Self::failed(error),
        }
    }
}
