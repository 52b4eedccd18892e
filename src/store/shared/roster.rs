//! Which nodes are alive, and which zones each holds, as PostgreSQL's own table of locks shows it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::session::{SESSION_TIMEOUT, holders, is_true};
use crate::{
    content::Content,
    model::{Name, Refusal},
    store::{
        Store,
        coordinator::Membership,
        copies,
        error::Result,
        sql::{Cell, Db},
    },
};

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub inbox: String,
    /// It is shutting down, and takes no zones.
    pub leaving: bool,
    /// It has no connection to NATS.
    pub cut_off: bool,
    /// Its load, beyond the 1 that each of its zones counts for.
    pub extra_load: u64,
}

/// Nodes go by their boot numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    pub members: BTreeMap<u32, Member>,
    /// All that should run.
    pub zones: BTreeSet<Name>,
    /// A zone that nobody holds is not listed.
    pub owners: BTreeMap<Name, u32>,
    /// The zones at which an entity waits.
    pub awaited: Vec<Name>,
}

fn enrolled(db: &mut Db) -> Result<Vec<(u32, Member)>> {
    db.all("SELECT boot, name, inbox, leaving, cut_off, extra_load FROM dormouse_node", &[], |row| {
        let (name, inbox) = (row[1].text()?.into(), row[2].text()?.into());
        let (leaving, cut_off) = (is_true(&row[3]), is_true(&row[4]));
        Ok((row[0].int()?, Member { name, inbox, leaving, cut_off, extra_load: row[5].int()? }))
    })
}

pub(super) fn forget_the_dead(db: &mut Db, me: &Membership) -> Result<()> {
    let holders = holders(db)?;
    let mut dead = enrolled(db)?.into_iter().filter(|(_, node)| !holders.contains_key(&me.node_lock(&node.inbox)));
    dead.try_for_each(|(boot, _)| db.execute("DELETE FROM dormouse_node WHERE boot = $1", &[Cell::Int(boot.into())]))
}

/// A node that froze halfway through sending a statement or reading its answer is not idle, so no timeout ends it.
fn end_the_frozen(db: &mut Db, sessions: impl Iterator<Item = i64>) -> Result<()> {
    let sessions: Vec<_> = sessions.map(|pid| pid.to_string()).collect();
    let sql = format!(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ANY ('{{{}}}'::int[]) \
         AND usename = current_user AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite') \
         AND state_change < now() - interval '{} seconds'",
        sessions.join(","),
        SESSION_TIMEOUT.as_secs() + 1
    );
    db.execute(&sql, &[])
}

impl Store {
    /// This is also the node's heartbeat. If it fails, the node holds no lock any more.
    pub async fn roster(&self, content: Arc<Content>) -> Result<Roster, Refusal> {
        self.as_member(move |db, me| {
            let (holders, mut roster, mut nodes) = (holders(db)?, Roster::default(), FxHashMap::default());
            for (boot, member) in enrolled(db)? {
                if let Some(session) = holders.get(&me.node_lock(&member.inbox)) {
                    nodes.insert(*session, boot);
                    roster.members.insert(boot, member);
                }
            }
            let owner = |zone: &Name| Some((zone.clone(), *nodes.get(holders.get(&me.zone_lock(zone))?)?));
            roster.awaited =
                db.all("SELECT DISTINCT zone FROM dormouse_arrival", &[], |row| Ok(row[0].text()?.into()))?;
            let (world, open) = (&content.rules.definitions, copies::open(db)?);
            let copies = open.iter().chain(&roster.awaited).filter(|zone| world.has_zone(zone));
            roster.zones = world.fixed_zones().chain(copies).cloned().collect();
            roster.owners = roster.zones.iter().filter_map(owner).collect();
            end_the_frozen(db, nodes.into_keys())?;
            Ok(roster)
        })
        .await
    }

    pub async fn report(&self, cut_off: bool, extra_load: u64) -> Result<(), Refusal> {
        let sql = "UPDATE dormouse_node SET cut_off = $2, extra_load = $3 WHERE inbox = $1";
        self.as_member(move |db, me| {
            db.execute(sql, &[me.inbox.as_str().into(), Cell::Bool(cut_off), Cell::Int(extra_load as i64)])
        })
        .await
    }

    /// Tells the others to count on this node no more.
    pub async fn give_notice(&self) -> Result<(), Refusal> {
        let sql = "UPDATE dormouse_node SET leaving = true WHERE inbox = $1";
        self.as_member(|db, me| db.execute(sql, &[me.inbox.as_str().into()])).await
    }
}
