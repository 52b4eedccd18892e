//! How a node comes into a cluster: as its founder, as a newcomer, or after losing its connection.

use std::{sync::Arc, time::Duration};

use super::{
    roster::forget_the_dead,
    session::{SESSION_TIMEOUT, holds, try_lock, unlock},
};
use crate::{
    content::Content,
    model::Millis,
    store::{
        Store,
        coordinator::{Coordinator, DISBAND, Membership},
        error::{Error, OpenError, Result},
        evolve::Evolution,
        format::{self, ARRIVAL, Claim, Schema},
        layout::Layout,
        link::{Access, Address, DbConnection},
        sql::{Cell, Db, server::WORLD_LOCK},
        threads,
        writer::Writer,
    },
};

/// Goes up whenever two versions could misread each other's messages, or the tables below.
const CLUSTER_PROTOCOL: i64 = 2;

/// How long a starting node waits for another's start or reload.
const ENTRY_WAIT: Duration = Duration::from_secs(600);
const ENTRY_POLL: Duration = Duration::from_millis(50);

/// How long a node with new content leaves the running nodes to come back, after PostgreSQL has restarted.
const RETURN_WAIT: Duration = Duration::from_secs(3);

/// How long a node may work on a migration between two statements.
pub(super) const LONG_TRANSACTION: &str = "SET LOCAL idle_in_transaction_session_timeout = '10min'";

const HAS_CLUSTER: &str = "SELECT to_regclass('dormouse_cluster') IS NOT NULL";

/// Why a node could not come back.
pub enum Exclusion {
    /// The cluster has reloaded, to the content with this fingerprint.
    OtherContent(String),
    Failure(String),
}

impl Store {
    /// As [`Store::open`], for one node of several. Only the first of them fits the saved data to its content.
    pub fn join(url: &str, content: &Content, save_every: Millis, name: &str) -> Result<Self, OpenError> {
        let address = Address::parse(url)?;
        let Address::Postgres(server) = &address else {
            let message = "the nodes of a cluster share one database, so `nats` needs a postgres:// `database`".into();
            return Err(OpenError { message, problems: Vec::new() });
        };
        threads::outside_runtime(|| {
            let inbox = random().and_then(|high| Ok(format!("{high:016x}{:016x}", random()?)));
            let writer = inbox.and_then(|it| first(&address, server.clone(), content, save_every, (name.into(), it)));
            let writer =
                writer.map_err(|error| OpenError::new(format_args!("join the cluster at {address}"), error))?;
            Self::threaded(writer, &address)
        })
    }

    /// Resigns, and enters again with no zones.
    pub async fn rejoin(&self, content: Arc<Content>) -> Result<(), Exclusion> {
        let outcome = self.on_writer(move |writer| again(writer, &content)).await;
        outcome.unwrap_or_else(|| Err(Exclusion::Failure("the store is closed".into())))
    }
}

pub fn first(
    address: &Address,
    coordinator: Arc<dyn Coordinator>,
    content: &Content,
    save_every: Millis,
    (name, inbox): (String, String),
) -> Result<Writer> {
    let mut me = Membership { coordinator, name, inbox, schema: String::new() };
    let mut link = DbConnection::new(address.clone(), Access::Write);
    connect(&mut link, &mut me, ENTRY_WAIT)?;
    if link.transaction(Access::Write, |db| others_may_return(db, content))? {
        link.disconnect();
        me.coordinator.wait(RETURN_WAIT);
        connect(&mut link, &mut me, ENTRY_WAIT)?;
    }
    let (schema, claim) = link.transaction(Access::Write, |db| {
        db.execute(LONG_TRANSACTION, &[])?;
        if holds(db, &format!("SELECT pg_try_advisory_xact_lock({WORLD_LOCK})"), &[])? {
            found(db, content)?;
        }
        let theirs = fingerprint(db)?;
        if theirs != content.fingerprint {
            return Err(Error::failed(format!(
                "its nodes run other content ({theirs}) than this one has ({}); give this node the same world \
                 folder, reload them with the new one, or stop them all first",
                content.fingerprint
            )));
        }
        let claim = Claim::next_boot(db)?;
        enrol(db, &me, claim.boot)?;
        Ok((schema(db)?, claim))
    })?;
    link.transaction(Access::Write, |db| unlock(db, me.entry_lock()))?;
    let mut writer = Writer::around(link, &schema, content, claim.boot, save_every);
    writer.membership = Some(me);
    Ok(writer)
}

fn again(writer: &mut Writer, content: &Content) -> Result<(), Exclusion> {
    writer.resign();
    let (mut me, boot) = (writer.membership.clone().expect("only a node rejoins"), writer.ids.next().boot());
    let entered = connect(&mut writer.link, &mut me, Duration::from_secs(1)).and_then(|()| {
        writer.link.transaction(Access::Write, |db| {
            let theirs = fingerprint(db)?;
            if theirs != content.fingerprint {
                return Ok(Err(theirs));
            }
            enrol(db, &me, boot)?;
            schema(db).map(Ok)
        })
    });
    let failure = |error: Error| Exclusion::Failure(error.to_string());
    let outcome = entered.map_err(failure).and_then(|entered| {
        let schema = entered.map_err(Exclusion::OtherContent)?;
        *writer.layout.write() = Layout::new(&schema, &content.rules.definitions).into();
        writer.as_member(|db, me| unlock(db, me.entry_lock())).map_err(failure)
    });
    if outcome.is_err() {
        writer.link.disconnect();
    }
    drop(writer.queue.discard(outcome.is_err()));
    outcome
}

fn random() -> Result<u64> {
    getrandom::u64().map_err(Error::failed)
}

/// Ends with the entry lock held.
fn connect(link: &mut DbConnection, me: &mut Membership, patience: Duration) -> Result<()> {
    link.adopt(|| me.coordinator.connect())?;
    me.schema = link.transaction(Access::Write, |db| {
        if !holds(db, "SELECT current_setting('server_version_num')::int >= 140000", &[])? {
            return Err(Error::failed("a cluster needs PostgreSQL 14 or later"));
        }
        for timeout in ["idle_session_timeout", "idle_in_transaction_session_timeout"] {
            db.execute(&format!("SET {timeout} = {}", SESSION_TIMEOUT.as_millis()), &[])?;
        }
        Ok(db.one("SELECT current_schema()::text", &[], |row| row[0].text().map(String::from))?.unwrap_or_default())
    })?;
    let mut waited = Duration::ZERO;
    while !link.transaction(Access::Write, |db| try_lock(db, me.entry_lock()))? {
        waited += ENTRY_POLL;
        if waited > patience || !me.coordinator.wait(ENTRY_POLL) {
            return Err(Error::failed("another node is still starting or reloading"));
        }
    }
    Ok(())
}

/// Nodes with other content did not say that they stop, and none is connected.
fn others_may_return(db: &mut Db, content: &Content) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM dormouse_cluster, dormouse_node WHERE content <> $1 AND NOT leaving)";
    Ok(holds(db, &format!("SELECT pg_try_advisory_xact_lock({WORLD_LOCK})"), &[])?
        && holds(db, HAS_CLUSTER, &[])?
        && holds(db, sql, &[content.fingerprint.as_str().into()])?)
}

/// No other node is connected, so no zone runs, and the content may be new.
fn found(db: &mut Db, content: &Content) -> Result<()> {
    let mut evolution = Evolution::survey(db, content)?;
    evolution.apply(db)?;
    let claim = Claim::read(db)?;
    if claim.boot > 0 {
        evolution.evolved.steps.iter().for_each(|step| log::info!("{step}"));
    }
    db.execute(DISBAND, &[])?;
    db.execute(&ARRIVAL.create(db.dialect(), ""), &[])?;
    db.execute(
        "CREATE TABLE dormouse_node (boot bigint PRIMARY KEY, name text, inbox text, leaving bool, cut_off bool, \
         extra_load bigint)",
        &[],
    )?;
    db.execute("CREATE TABLE dormouse_cluster (protocol bigint, content text, reload text, outcome text)", &[])?;
    let row = [Cell::Int(CLUSTER_PROTOCOL), content.fingerprint.as_str().into()];
    db.execute("INSERT INTO dormouse_cluster VALUES ($1, $2, '', '')", &row)
}

/// Takes a share of the world's lock, which keeps a lone server out, and gives what the cluster runs.
fn fingerprint(db: &mut Db) -> Result<String> {
    if !holds(db, &format!("SELECT pg_try_advisory_lock_shared({WORLD_LOCK})"), &[])? {
        return Err(Error::failed("it is in use by a Dormouse server that was started without `nats`"));
    }
    if !holds(db, HAS_CLUSTER, &[])? {
        return Err(Error::Superseded);
    }
    let read = |row: &[Cell]| Ok((row[0].int::<i64>()?, row[1].text()?.to_owned()));
    match db.one("SELECT protocol, content FROM dormouse_cluster", &[], read)? {
        Some((CLUSTER_PROTOCOL, content)) => Ok(content),
        _ => {
            Err(Error::failed("its nodes run a version of Dormouse that this one cannot talk to; stop them all first"))
        }
    }
}

fn enrol(db: &mut Db, me: &Membership, boot: u32) -> Result<()> {
    // Without it, the others would take this node for dead as soon as that session ended.
    if !try_lock(db, me.node_lock(&me.inbox))? {
        return Err(Error::failed("this node's last connection has not ended yet"));
    }
    forget_the_dead(db, me)?;
    let row = [Cell::Int(boot.into()), me.name.as_str().into(), me.inbox.as_str().into()];
    db.execute("INSERT INTO dormouse_node VALUES ($1, $2, $3, false, false, 0) ON CONFLICT DO NOTHING", &row)
}

pub(super) fn schema(db: &mut Db) -> Result<Schema> {
    let (tables, _) = format::inspect(db)?;
    Schema::read(db, &tables)
}
