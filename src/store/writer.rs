//! The one connection that writes: opening, commits, reloads and closing.

use std::{
    mem,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::RwLock;

use super::{
    accounts::{Admission, SignIn},
    batch::{Batch, Unwritten},
    coordinator::{DISBAND, Membership},
    error::{Error, Result},
    evolve::{Evolution, Evolved},
    format::{self, Claim, Schema},
    history::{self, tables::HOUR},
    layout::Layout,
    link::{Access, Address, DbConnection},
    queue::{Queue, Waiters},
};
use crate::{
    content::Content,
    model::{Change, Ids, Millis},
};

/// How long a stop, or a reload whose commit got no answer, keeps trying a failing database.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// How many entries of the history one transaction prunes at least, if so many are due.
const PRUNED_AT_ONCE: usize = 4096;

const PAUSE: Duration = Duration::from_millis(200);

pub struct Writer {
    pub link: DbConnection,
    pub queue: Arc<Queue<Self>>,
    /// Locked for writing while a reload changes the tables.
    pub layout: Arc<RwLock<Arc<Layout>>>,
    pub ids: Arc<Ids>,
    /// Set on a node of a cluster.
    pub membership: Option<Membership>,
    boot: u32,
    unwritten: Unwritten,
    /// Refused sign-ins that the database may have all the same.
    to_undo: Vec<SignIn>,
    last_complaint: String,
    /// How long the history is kept, and when it is next pruned.
    retention: Millis,
    prune_at: Millis,
}

impl Writer {
    pub fn open(address: &Address, content: &Content, save_every: Millis) -> Result<Self> {
        // Merely opening a file for writing changes it, so one that is not ours is refused before that.
        if matches!(address, Address::File(path) if path.exists()) {
            DbConnection::new(address.clone(), Access::Read).transaction(Access::Read, format::inspect)?;
        }
        let mut link = DbConnection::new(address.clone(), Access::Write);
        let (evolution, claim) = link.transaction(Access::Write, |db| {
            let mut evolution = Evolution::survey(db, content)?;
            evolution.apply(db)?;
            if db.dialect().shared {
                db.execute(DISBAND, &[])?;
            }
            Ok((evolution, Claim::next_boot(db)?))
        })?;
        link.claim = Some(claim);
        if claim.boot > 1 {
            evolution.evolved.steps.iter().for_each(|step| log::info!("{step}"));
        }
        Ok(Self::around(link, &evolution.schema, content, claim.boot, save_every))
    }

    pub fn around(link: DbConnection, schema: &Schema, content: &Content, boot: u32, save_every: Millis) -> Self {
        Self {
            queue: Queue::new(save_every, link.pulse.clone()).into(),
            layout: RwLock::new(Layout::new(schema, &content.rules.definitions).into()).into(),
            ids: Ids::new(boot).into(),
            membership: None,
            unwritten: Unwritten::new(boot),
            to_undo: Vec::new(),
            last_complaint: String::new(),
            retention: Millis::MAX,
            prune_at: Millis::MAX,
            boot,
            link,
        }
    }

    pub fn run(mut self) {
        while self.step() {}
    }

    /// Waits for work, and does it. False when all is over.
    pub fn step(&mut self) -> bool {
        let Some((due, job)) = self.queue.wait() else { return false };
        if due {
            // A failure is logged, and tried again when the queue says so.
            let _ = self.commit();
        }
        job.into_iter().for_each(|job| job(self));
        true
    }

    /// Makes all that waits durable, in one transaction. Returns whether there was anything.
    pub fn commit(&mut self) -> Result<bool> {
        self.commit_or_probe(false)
    }

    /// With `probe`, the database is tried even when nothing waits.
    pub fn commit_or_probe(&mut self, probe: bool) -> Result<bool> {
        let (batch, waiters) = self.queue.take(|batch| batch.forget_unwritten(&self.unwritten));
        let Waiters { thens, flushes, sign_ins } = waiters;
        let (sign_ins, replies): (Vec<_>, Vec<_>) = sign_ins.into_iter().unzip();
        let idle = batch.is_empty() && sign_ins.is_empty() && self.to_undo.is_empty();
        let needed = probe || !idle || self.queue.failing();

        let began = tokio::time::Instant::now();
        let mut outcome = if needed { self.write(&batch, &sign_ins) } else { Ok((0, Vec::new())) };
        let unsure = matches!(outcome, Err(Error::Unsure(_)));
        if unsure {
            outcome = self.write(&batch, &sign_ins);
        }
        if unsure || outcome.is_ok() {
            self.unwritten.pass(batch.entities.keys());
        }

        match outcome {
            Ok((rows, admissions)) => {
                self.to_undo.clear();
                self.last_complaint.clear();
                self.queue.succeeded(needed.then(|| (rows, began.elapsed())));
                thens.into_iter().for_each(|then| then());
                for reply in flushes {
                    let _ = reply.send(());
                }
                for ((sign_in, reply), admission) in sign_ins.into_iter().zip(replies).zip(admissions) {
                    // Whoever gave up waiting never got the token.
                    self.to_undo.extend(reply.send(admission).is_err().then_some(sign_in));
                }
                // It keeps ahead of new entries, and a still world writes nothing.
                if let Some((_, newest)) = batch.history.last().filter(|(_, newest)| newest.at >= self.prune_at)
                    && let Err(error) = self.prune(newest.at, PRUNED_AT_ONCE.max(2 * batch.history.len()))
                {
                    log::warn!("cannot prune the history: {error}");
                    self.prune_at = newest.at + HOUR;
                }
                Ok(needed)
            }
            Err(error) => {
                if unsure {
                    self.to_undo.extend(sign_ins);
                }
                let complaint = error.to_string();
                if mem::replace(&mut self.last_complaint, complaint) != self.last_complaint {
                    let meanwhile = if self.membership.is_some() { "" } else { "play goes on; " };
                    log::error!("cannot save to the database: {error}; {meanwhile}transfers and sign-ins are refused");
                }
                drop(self.queue.failed(batch, thens, &error));
                Err(error)
            }
        }
    }

    fn write(&mut self, batch: &Batch, sign_ins: &[SignIn]) -> Result<(usize, Vec<Admission>)> {
        let layout = self.layout.read().clone();
        let mut attempt = |carefully| {
            self.link.transaction(Access::Write, |db| {
                self.to_undo.iter().try_for_each(|sign_in| sign_in.undo(db))?;
                let rows = batch.write(db, &layout, carefully)?;
                history::tables::append_once(db, self.boot, &batch.history)?;
                Ok((rows, sign_ins.iter().map(|sign_in| sign_in.write(db)).collect::<Result<_>>()?))
            })
        };
        match attempt(false) {
            Err(Error::Rejected(_)) => attempt(true),
            outcome => outcome,
        }
    }

    pub fn keep_history(&mut self, retention: Option<Millis>, now: Millis) -> Result<()> {
        self.queue.switch_history(retention.is_some());
        // Another node that starts now may be doing the same.
        patiently(PATIENCE, || {
            self.link.transaction(Access::Write, |db| match retention {
                Some(_) => history::balances::open(db),
                None => history::tables::switch(db, false).map(drop),
            })
        })?;
        self.retention = retention.unwrap_or(Millis::MAX);
        patiently(PATIENCE, || self.prune(now, PRUNED_AT_ONCE))
    }

    fn prune(&mut self, now: Millis, most: usize) -> Result<()> {
        let cutoff = now.saturating_sub(self.retention);
        let oldest = self.link.transaction(Access::Write, |db| history::balances::prune(db, cutoff, now, most))?;
        self.prune_at = match oldest.unwrap_or(now) {
            oldest if oldest < cutoff => 0,
            _ => now.saturating_add(HOUR),
        };
        Ok(())
    }

    /// A reload. `live` is in the tables only while it lasts.
    pub fn evolve(&mut self, content: &Content, live: Vec<Change>, dry_run: bool) -> Result<Evolved> {
        self.commit()?;
        let shared = self.layout.clone();
        let mut layout = shared.write();
        let before = self.link.claim.unwrap_or_default();
        let after = Claim { revision: before.revision + 1, ..before };
        let mut done = None;
        let outcome = self.link.transaction(Access::Write, |db| {
            db.execute("SAVEPOINT before_live", &[])?;
            let mut batch = Batch::default();
            live.into_iter().for_each(|change| batch.add(change));
            batch.write(db, &layout, false)?;
            let mut evolution = Evolution::survey(db, content)?;
            let applies = !dry_run && evolution.changes_anything();
            let next = Layout::new(&evolution.schema, &content.rules.definitions);
            if applies {
                evolution.apply(db)?;
                after.write(db)?;
                departure(&batch, &evolution.evolved).write(db, &next, false)?;
                if !batch.is_empty() {
                    db.execute("DELETE FROM map_object", &[])?;
                }
            } else {
                db.execute("ROLLBACK TO before_live", &[])?;
            }
            done = Some((evolution.evolved, next, applies));
            Ok(())
        });
        let Some((evolved, next, applied)) = done else { return outcome.map(|()| Evolved::default()) };
        if applied {
            outcome.or_else(|error| if self.has_become(after) { Ok(()) } else { Err(error) })?;
            self.link.claim = Some(after);
            evolved.steps.iter().for_each(|step| log::info!("{step}"));
        }
        if !dry_run {
            *layout = next.into();
        }
        Ok(evolved)
    }

    /// Looks up the fate of a reload's commit, which unlike a batch cannot be done twice. If that stays unknown
    /// and it did happen, the old claim keeps this server from writing to tables that it does not know.
    fn has_become(&mut self, hoped: Claim) -> bool {
        let claim = self.link.claim.take();
        let found = patiently(PATIENCE, || self.link.transaction(Access::Write, Claim::read));
        if found.as_ref().is_ok_and(|found| *found != hoped && Some(*found) != claim) {
            self.link.disconnect();
        }
        self.link.claim = claim;
        found.is_ok_and(|found| found == hoped)
    }

    pub fn close(&mut self) -> Result<()> {
        // A node's connection never mends.
        let patience = if self.membership.is_some() { Duration::ZERO } else { PATIENCE };
        let outcome = patiently(patience, || {
            let waiting = self.queue.stats().waiting > 0;
            self.commit().map(drop).or_else(|error| if waiting { Err(error) } else { Ok(()) })
        });
        drop(self.queue.give_up());
        self.link.disconnect();
        outcome
    }
}

fn patiently<T>(patience: Duration, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match attempt() {
            Err(Error::Failed(_) | Error::Unsure(_)) if began.elapsed() < patience => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// Deletes the visitors from the tables that a reload left them in.
fn departure(visitors: &Batch, evolved: &Evolved) -> Batch {
    let mut batch = Batch::default();
    for row in visitors.entities.values().filter_map(|entry| entry.row.as_ref()) {
        let adopted = evolved.renames.maps.adopted.get(&row.id).map(|placed| &placed.placement.template);
        if let Some(template) = adopted.or(evolved.renames.template(&row.template)) {
            batch.add(Change::Delete { id: row.id, template: template.clone() });
        }
    }
    batch
}
