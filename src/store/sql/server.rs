//! Where a PostgreSQL database is, and how to connect to it. Its URL means what it means to `psql`.

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use postgres::{
    Client, Config,
    config::{Host, SslMode},
    error::SqlState,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    Cell, Driver, LOCK_WAIT,
    postgres::Postgres,
    quote,
    tls::{self, Certificates},
};
use crate::store::error::{Error, Result};

const CONNECT_WAIT: Duration = Duration::from_secs(5);

/// Either end gives up on a peer that is silent for about this long.
const NETWORK_WAIT: Duration = Duration::from_secs(10);

/// The advisory lock on a whole world: "dorm", and the schema that holds it.
pub const WORLD_LOCK: &str = "1685025389, hashtext(current_schema())";

pub struct Server {
    config: Config,
    tls: MakeRustlsConnect,
    /// What is tried when the server turns down the first choice, with TLS or without.
    second_choice: Option<SslMode>,
    schema: Option<String>,
    /// Tells this process's writing connection from any other's.
    writer_name: String,
    keeps_sessions: AtomicBool,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        // Read as they stand, these would put part of a password where the host or the user belongs.
        if url.rsplit_once('@').is_some_and(|(before, _)| before.contains('@') || before.contains("password=")) {
            return Err(Error::failed("an `@` in a name or password must be written `%40`"));
        }
        // It is not a URL by the standard: it may list hosts, a password may hold `?`, and `+` is no space.
        let (base, query) = url.rsplit_once('?').filter(|(_, query)| !query.contains('@')).unwrap_or((url, ""));
        let query = query.replace('+', "%2B");
        let (mut mode, mut certificates, mut schema) = (String::from("prefer"), Certificates::default(), None);
        let mut rest = format!("{base}?");
        for (key, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            match (&*key, &*value) {
                ("sslmode", _) => mode = value,
                ("ssl", "true") | ("requiressl", "1") => mode = "require".into(),
                ("sslrootcert", _) => certificates.roots = Some(value),
                ("sslcert", _) => certificates.client = Some(value),
                ("sslkey", _) => certificates.client_key = Some(value),
                ("schema", _) => schema = Some(value),
                // Each asks for what is so already, or for nothing that matters here.
                ("gssencmode", "disable" | "prefer") | ("sslsni", "1") | ("ssl_min_protocol_version", "TLSv1.2") => {}
                ("sslcompression" | "client_encoding" | "fallback_application_name", _) => {}
                _ => {
                    let key = if key == "keepalives_count" { "keepalives_retries" } else { &key };
                    let [key, value] = [key, &value].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
                    rest += &format!("{key}={value}&");
                }
            }
        }
        let (first_choice, second_choice) = match &*mode {
            "disable" => (SslMode::Disable, None),
            "allow" => (SslMode::Disable, Some(SslMode::Require)),
            "prefer" if certificates.roots.is_none() => (SslMode::Prefer, Some(SslMode::Disable)),
            "prefer" => (SslMode::Prefer, None),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
            _ => {
                return Err(Error::failed(
                    "`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full",
                ));
            }
        };
        (certificates.check_issuer, certificates.check_name) = (mode.starts_with("verify"), mode == "verify-full");

        let mut config: Config = rest.parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_WAIT);
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        config.tcp_user_timeout(NETWORK_WAIT).keepalives_idle(NETWORK_WAIT).keepalives_interval(NETWORK_WAIT / 3);
        config.ssl_mode(first_choice).notice_callback(|notice| log::debug!("PostgreSQL says: {notice}"));
        let writer_name = format!("dormouse {:016x}", getrandom::u64().map_err(Error::failed)?);
        let tls = certificates.connector()?;
        Ok(Self { config, tls, second_choice, schema, writer_name, keeps_sessions: false.into() })
    }

    pub fn reader(&self) -> Result<Postgres> {
        self.set_up(self.dial("dormouse reader")?)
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
        let mut client = self.dial(&self.writer_name)?;
        if !self.keeps_sessions.load(Relaxed) {
            self.refuse_transaction_pooler(&mut client)?;
            self.keeps_sessions.store(true, Relaxed);
        }
        let (mut writer, mut has_schema) = (self.set_up(client)?, false);
        writer.query("SELECT current_setting('server_encoding'), current_schema()::text", &[], &mut |row| {
            has_schema = row[1] != Cell::Null;
            // Else the first text that the encoding lacks would fail every commit from then on.
            match row[0].text()? {
                "UTF8" | "SQL_ASCII" => Ok(()),
                other => Err(Error::failed(format!("its encoding is {other}; create it with ENCODING 'UTF8'"))),
            }
        })?;
        match (has_schema, &self.schema) {
            (true, _) => {}
            (false, Some(schema)) => {
                writer.0.batch_execute(&format!("CREATE SCHEMA IF NOT EXISTS {}", quote(schema)))?
            }
            (false, None) => return Err(Error::failed("no schema of its search_path exists; add `schema=NAME`")),
        }
        // After a network fault, PostgreSQL may still be keeping this server's last connection, and its lock.
        let end_the_last = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
                            WHERE application_name = $1 AND pid <> pg_backend_pid()";
        writer.query(end_the_last, &[self.writer_name.as_str().into()], &mut |_| Ok(()))?;
        Ok(writer)
    }

    /// Such a pooler lends one session to several clients, or several to one, and a lock belongs to a session.
    fn refuse_transaction_pooler(&self, client: &mut Client) -> Result<()> {
        let session = |client: &mut Client| -> Result<i32> {
            Ok(client.query_typed_one("SELECT pg_backend_pid()", &[])?.try_get(0)?)
        };
        let (mut other, mine) = (self.dial("dormouse reader")?, session(client)?);
        other.batch_execute("BEGIN")?;
        let is_pooled = session(&mut other)? == mine || session(client)? != mine;
        other.batch_execute("ROLLBACK")?;
        match is_pooled {
            true => Err(Error::failed(
                "it is reached through a pooler in transaction mode, which cannot hold a server's lock; \
                 use the database's direct address, or the pooler's session mode",
            )),
            false => Ok(()),
        }
    }

    fn dial(&self, name: &str) -> Result<Client> {
        let mut config = self.config.clone();
        let error = match config.application_name(name).connect(self.tls.clone()) {
            Ok(client) => return Ok(client),
            Err(error) => error,
        };
        // It is the code for a connection that pg_hba.conf does not let in.
        let turned_down = error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
        let mode = self.second_choice.filter(|_| turned_down || tls::fault(&error).is_some());
        match mode.map(|mode| config.ssl_mode(mode).connect(self.tls.clone())) {
            Some(Ok(client)) => {
                tls::fault(&error).inspect(|fault| log::warn!("the connection to {self} is not encrypted: {fault}"));
                Ok(client)
            }
            Some(Err(second)) if second.code() == Some(&SqlState::INVALID_PASSWORD) => Err(second.into()),
            _ => Err(error.into()),
        }
    }

    fn set_up(&self, mut client: Client) -> Result<Postgres> {
        let path = self.schema.as_ref().map(|schema| format!("SET search_path = {};", quote(schema)));
        client.batch_execute(&format!(
            "{} SET lock_timeout = {}; SET tcp_keepalives_idle = {}; SET tcp_keepalives_interval = 3;
             SET tcp_keepalives_count = 3;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
            path.unwrap_or_default(),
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
        write!(f, "postgres://{host}:{port}/{}", self.config.get_dbname().unwrap_or_default())?;
        self.schema.iter().try_for_each(|schema| write!(f, "?schema={schema}"))
    }
}
