//! Stands in for PostgreSQL in the cluster's simulation, and nowhere else.
//!
//! The store's own SQL runs on one SQLite database in memory. Sessions, their timeout and their advisory locks are
//! kept here, and so are the failures.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::{entry, session::SESSION_TIMEOUT};
use crate::{
    content::Content,
    model::Value,
    store::{
        Engine, Store,
        coordinator::Coordinator,
        error::{Error, Result},
        link::Address,
        sql::{Cell, Dialect, Driver, EachRow, Storage, sqlite::Sqlite},
        writer::Writer,
    },
};

/// What goes wrong with a machine's next commit that writes rows.
#[derive(Clone, Copy, Debug)]
pub enum CommitFault {
    Refused,
    /// The connection breaks before the commit.
    Interrupted,
    /// The connection breaks after it.
    AnswerLost,
}

/// A promise of the database to break, to show that the simulation notices.
#[derive(Clone, Copy, PartialEq)]
pub enum Broken {
    /// A lock is given to whoever asks for it, save the one for starting and reloading.
    Lock,
    /// Taking arrivals leaves them there.
    Claim,
}

struct Session {
    machine: usize,
    used_at: Instant,
    locks: BTreeSet<i64>,
    shares_world: bool,
}

struct State {
    sqlite: Sqlite,
    sessions: BTreeMap<i64, Session>,
    serial: i64,
    /// Until when each machine's statements fail, while the server notices nothing.
    cut_off: BTreeMap<usize, Instant>,
    /// Until when each machine's statements hang.
    stalled: BTreeMap<usize, Instant>,
    commit_faults: BTreeMap<usize, CommitFault>,
    broken: Option<Broken>,
    /// The first that anyone takes.
    entry_lock: Option<i64>,
    commits: u64,
}

impl State {
    fn is_cut_off(&self, machine: usize) -> bool {
        self.cut_off.get(&machine).is_some_and(|until| Instant::now() < *until)
    }

    fn end_idle_sessions(&mut self) {
        let now = Instant::now();
        self.sessions.retain(|_, session| now < session.used_at + SESSION_TIMEOUT);
    }
}

#[derive(Clone)]
pub struct FakePostgres(Arc<Mutex<State>>);

impl FakePostgres {
    pub fn new(broken: Option<Broken>) -> Self {
        let (sqlite, (sessions, cut_off, stalled, commit_faults)) =
            (Sqlite::in_memory(None).unwrap(), Default::default());
        let (serial, entry_lock, commits) = (0, None, 0);
        let state = State { sqlite, sessions, serial, cut_off, stalled, commit_faults, broken, entry_lock, commits };
        Self(Arc::new(state.into()))
    }

    /// As [`Store::join`]. The future is the writer's thread, and calls `committed` after each commit of rows.
    pub fn join<F: Fn()>(
        &self,
        machine: usize,
        content: &Content,
        save_every: u64,
        committed: F,
    ) -> Option<(Store, impl Future<Output = ()> + use<F>)> {
        let (coordinator, name) = (Arc::new(Machine(self.clone(), machine)), format!("machine {machine}"));
        let inbox = format!("{machine}.{}", fastrand::u64(..));
        let writer = entry::first(&Address::Memory(None), coordinator, content, save_every, (name, inbox));
        let (writer, mut apart) = (writer.inspect_err(|error| log::info!("{error}")).ok()?, None);
        let store = Store::around(writer, true, |writer| {
            apart = Some(writer);
            Ok(Engine::Threaded(None))
        });
        Some((store.ok()?, self.clone().run(machine, apart?, committed)))
    }

    async fn run(self, machine: usize, mut writer: Writer, committed: impl Fn()) {
        let queue = writer.queue.clone();
        loop {
            match queue.next_work() {
                None => queue.rung.notified().await,
                Some(at) if at > Instant::now() => drop(timeout_at(at, queue.rung.notified()).await),
                Some(_) => {
                    // With no wait, it comes between any two turns of a zone.
                    match fastrand::u8(..20) {
                        0 => sleep(Duration::from_millis(fastrand::u64(..60))).await,
                        1..8 => sleep(Duration::from_millis(1)).await,
                        _ => {}
                    }
                    let (stalled, before) = {
                        let state = self.0.lock();
                        (state.stalled.get(&machine).copied(), state.commits)
                    };
                    match stalled.filter(|until| *until > Instant::now()) {
                        Some(until) => sleep_until(until).await,
                        None if !writer.step() => return,
                        None if self.0.lock().commits > before => committed(),
                        None => {}
                    }
                }
            }
        }
    }

    pub fn fail_next_commit(&self, machine: usize, fault: CommitFault) {
        self.0.lock().commit_faults.insert(machine, fault);
    }

    pub fn cut_off(&self, machine: usize, until: Instant) {
        self.0.lock().cut_off.insert(machine, until);
    }

    pub fn stall(&self, machine: usize, until: Instant) {
        self.0.lock().stalled.insert(machine, until);
    }

    pub fn end_session(&self, machine: usize) {
        self.0.lock().sessions.retain(|_, session| session.machine != machine);
    }

    pub fn heal(&self) {
        let mut state = self.0.lock();
        (state.cut_off, state.commit_faults) = Default::default();
    }

    /// A machine has another each time that it connects.
    pub fn sessions(&self) -> Vec<i64> {
        let mut state = self.0.lock();
        state.end_idle_sessions();
        state.sessions.keys().copied().collect()
    }

    /// Whether a machine could still commit.
    pub fn has_session(&self, machine: usize) -> bool {
        let mut state = self.0.lock();
        state.end_idle_sessions();
        state.sessions.values().any(|session| session.machine == machine)
    }

    /// What is committed.
    pub fn rows(&self, sql: &str) -> Vec<Vec<Value>> {
        let value = |cell: &Cell| cell.int::<i64>().map_or_else(|_| cell.text().ok().into(), Value::from);
        let mut rows = Vec::new();
        let mut keep = |row: &[Cell]| {
            rows.push(row.iter().map(value).collect());
            Ok(())
        };
        self.0.lock().sqlite.query(sql, &[], &mut keep).unwrap_or_else(|error| panic!("{sql}: {error}"));
        rows
    }
}

struct Machine(FakePostgres, usize);

impl Coordinator for Machine {
    fn connect(&self) -> Result<Box<dyn Driver>> {
        let (Self(server, machine), mut state) = (self, self.0.0.lock());
        if state.is_cut_off(*machine) {
            return Err(Error::failed("there is no route to it"));
        }
        state.serial += 1;
        let session =
            Session { machine: *machine, used_at: Instant::now(), locks: BTreeSet::new(), shares_world: false };
        let id = state.serial;
        state.sessions.insert(id, session);
        Ok(Box::new(Connection { server: server.clone(), machine: *machine, id, wrote: false }))
    }

    /// Nothing could change meanwhile, on one thread.
    fn wait(&self, _: Duration) -> bool {
        false
    }
}

struct Connection {
    server: FakePostgres,
    machine: usize,
    id: i64,
    /// In this transaction.
    wrote: bool,
}

impl Connection {
    fn touch(&self, state: &mut State) -> Result<()> {
        state.end_idle_sessions();
        let reaches = !state.is_cut_off(self.machine);
        let session = state.sessions.get_mut(&self.id).filter(|_| reaches);
        session.map(|session| session.used_at = Instant::now()).ok_or_else(|| Error::failed("the connection is closed"))
    }

    fn commit(&mut self, state: &mut State) -> Result<()> {
        let wrote = std::mem::take(&mut self.wrote);
        let fault = if wrote { state.commit_faults.remove(&self.machine) } else { None };
        if matches!(fault, None | Some(CommitFault::AnswerLost)) {
            state.sqlite.query("COMMIT", &[], &mut |_| Ok(()))?;
            state.commits += u64::from(wrote);
        }
        if matches!(fault, Some(CommitFault::Interrupted | CommitFault::AnswerLost)) {
            state.sessions.remove(&self.id);
        }
        fault.map_or(Ok(()), |fault| Err(Error::failed(format!("{fault:?}"))))
    }

    /// The one boolean that a statement about locks or settings gives, if it is such a statement.
    fn ask_of_locks(&self, state: &mut State, sql: &str, parameters: &[Cell]) -> Option<bool> {
        let key = parameters.first().and_then(|key| key.int::<i64>().ok()).unwrap_or(0);
        let others = || state.sessions.iter().filter(|(id, _)| **id != self.id).map(|(_, session)| session);
        let (taken, alone) = (others().any(|it| it.locks.contains(&key)), !others().any(|it| it.shares_world));
        let session = state.sessions.get_mut(&self.id)?;
        Some(match sql.strip_prefix("SELECT ")?.split('(').next()? {
            "pg_try_advisory_lock" => {
                let is_broken = *state.entry_lock.get_or_insert(key) != key && state.broken == Some(Broken::Lock);
                (!taken || is_broken) && (session.locks.insert(key) || panic!("a lock was taken twice"))
            }
            "pg_advisory_unlock" => session.locks.remove(&key),
            "pg_try_advisory_xact_lock" => alone,
            "pg_try_advisory_lock_shared" => {
                session.shares_world = true;
                true
            }
            "current_setting" | "pg_terminate_backend" => true,
            _ => return None,
        })
    }
}

impl Driver for Connection {
    fn dialect(&self) -> &'static Dialect {
        self.server.0.lock().sqlite.dialect()
    }

    fn query(&mut self, sql: &str, parameters: &[Cell], each: EachRow) -> Result<()> {
        let server = self.server.clone();
        let state = &mut *server.0.lock();
        self.touch(state)?;
        if let Some(answer) = self.ask_of_locks(state, sql, parameters) {
            return each(&[Cell::Bool(answer)]);
        }
        let in_sqlite = match sql.split_once(' ').unwrap_or((sql, "")) {
            ("COMMIT", _) => return self.commit(state),
            ("SET", _) => return Ok(()),
            ("SELECT", rest) if rest.starts_with("classid") => {
                let mut held = state.sessions.iter().flat_map(|(id, it)| it.locks.iter().map(move |key| (*key, *id)));
                return held.try_for_each(|(key, id)| each(&[Cell::Int(key), Cell::Int(id)]));
            }
            ("SELECT", rest) if rest.starts_with("current_schema") => "SELECT 'public'".into(),
            ("SELECT", rest) if rest.starts_with("to_regclass") => {
                "SELECT count(*) FROM sqlite_schema WHERE name = 'dormouse_cluster'".into()
            }
            ("DROP", rest) if rest.contains(',') => {
                return Ok(state.sqlite.connection.execute_batch(&sql.replace(',', "; DROP TABLE IF EXISTS"))?);
            }
            ("DELETE", rest) if rest.ends_with("RETURNING traveller") => {
                let sql = sql.replace("json_array_elements_text($1::text::json)", "value FROM json_each($1)");
                match state.broken {
                    Some(Broken::Claim) => sql.replace("DELETE", "SELECT traveller").replace("RETURNING traveller", ""),
                    _ => sql,
                }
            }
            _ => sql.to_owned(),
        };
        let before = state.sqlite.connection.total_changes();
        state.sqlite.query(&in_sqlite, parameters, each)?;
        self.wrote |= state.sqlite.connection.total_changes() > before;
        Ok(())
    }

    fn for_rows(&mut self, sql: &str, types: &[Storage], cells: &[Cell]) -> Result<()> {
        let state = &mut *self.server.0.lock();
        self.wrote = true;
        self.touch(state).and_then(|()| state.sqlite.for_rows(sql, types, cells))
    }

    fn recover(&mut self) -> bool {
        let state = &mut *self.server.0.lock();
        self.wrote = false;
        state.sqlite.recover() && self.touch(state).is_ok()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut state = self.server.0.lock();
        if !state.is_cut_off(self.machine) {
            state.sessions.remove(&self.id);
        }
    }
}
