//! The database's part in a cluster's reload. One commit decides it, and every node reads the decision from here.

use std::{collections::HashMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    entry::{self, LONG_TRANSACTION},
    session::{holders, refusal, try_lock, unlock},
};
use crate::{
    content::Content,
    model::{Id, Problem, Refusal, Values},
    store::{
        Evolved, Renames, Store, error::Error, evolve::Evolution, format::json, layout::Layout, link::Access, sql::Cell,
    },
};

/// How a reload stands.
pub enum ReloadOutcome {
    Pending,
    Dropped,
    Made(Box<Evolved>),
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    migrated: HashMap<Id, Values>,
    renames: Renames,
}

impl Store {
    /// Until [`Store::end_reload`], no node enters and no other leads a reload. False if one is doing either.
    pub async fn begin_reload(&self, reload: Id) -> Result<bool, Refusal> {
        self.as_member(move |db, me| Ok(try_lock(db, me.entry_lock())? && try_lock(db, me.reload_lock(reload))?)).await
    }

    pub async fn end_reload(&self, reload: Id) {
        // A failure ends the connection, and the locks with it.
        let _ = self
            .as_member(move |db, me| unlock(db, me.reload_lock(reload)).and_then(|()| unlock(db, me.entry_lock())))
            .await;
    }

    /// Fits the saved data to the content and makes it the cluster's, in one commit. Every node must be paused.
    pub async fn commit_reload(&self, reload: Id, content: Arc<Content>) -> Result<Vec<String>, Vec<Problem>> {
        let decided = self.on_writer(move |writer| {
            let lock = writer.membership.as_ref().map(|me| me.reload_lock(reload));
            writer.link.transaction(Access::Write, |db| {
                // If this node has rejoined meanwhile, the others saw the lock free and went on.
                let holders = holders(db)?;
                if lock.is_none_or(|lock| !holders.contains_key(&lock)) {
                    return Err(Error::failed("this node lost its connection during the reload; try again"));
                }
                db.execute(LONG_TRANSACTION, &[])?;
                let mut evolution = Evolution::survey(db, &content)?;
                evolution.apply(db)?;
                let Evolved { steps, migrated, renames } = evolution.evolved;
                let row =
                    [content.fingerprint.as_str().into(), reload.into(), json(&Outcome { migrated, renames }).into()];
                db.execute("UPDATE dormouse_cluster SET content = $1, reload = $2, outcome = $3", &row)?;
                Ok(steps)
            })
        });
        let steps =
            decided.await.unwrap_or_else(|| Err(Error::failed("it is closed"))).map_err(Error::into_problems)?;
        steps.iter().for_each(|step| log::info!("{step}"));
        Ok(steps)
    }

    /// Once the reload is made, this store writes tables as `content` has them.
    pub async fn reload_outcome(&self, reload: Id, content: Arc<Content>) -> Result<ReloadOutcome, Refusal> {
        let followed = self.on_writer(move |writer| {
            let shared = writer.layout.clone();
            writer.as_member(|db, me| {
                // The lock is read first: if it is free, whatever its holder committed is there to see.
                let led = holders(db)?.contains_key(&me.reload_lock(reload));
                let read = |row: &[Cell]| serde_json::from_str(row[0].text()?).map_err(Error::failed);
                match db.one("SELECT outcome FROM dormouse_cluster WHERE reload = $1", &[reload.into()], read)? {
                    Some(Outcome { migrated, renames }) => {
                        *shared.write() = Layout::new(&entry::schema(db)?, &content.rules.definitions).into();
                        Ok(ReloadOutcome::Made(Evolved { steps: Vec::new(), migrated, renames }.into()))
                    }
                    None if led => Ok(ReloadOutcome::Pending),
                    None => Ok(ReloadOutcome::Dropped),
                }
            })
        });
        refusal(followed.await)
    }
}
