//! Entities on their way to a zone of another node.
//!
//! The commit that gives an entity's row its new zone also leaves the whole entity here. Only that zone's owner takes
//! it out, and it can be taken once, so no message between nodes can lose an entity, copy it or bring back its past.

use rustc_hash::FxHashSet;

use super::session::holds;
use crate::{
    model::{Id, Name, Refusal},
    store::{Store, format::json, link::Access},
};

impl Store {
    /// Takes out those who wait at these zones, which the caller must hold.
    pub async fn take_arrivals(&self, zones: Vec<Name>) -> Result<Vec<String>, Refusal> {
        self.as_member(move |db, _| {
            // If a crash undoes this, it also undoes all that the entities did afterwards.
            db.execute("SET LOCAL synchronous_commit = off", &[])?;
            let sql = "DELETE FROM dormouse_arrival WHERE zone IN (SELECT json_array_elements_text($1::text::json)) \
                       RETURNING traveller";
            db.all(sql, &[json(&zones).into()], |row| row[0].text().map(String::from))
        })
        .await
    }

    /// Whether an entity waits at any zone, as far as is committed.
    pub async fn is_awaited(&self, id: Id) -> Result<bool, Refusal> {
        let sql = "SELECT EXISTS (SELECT 1 FROM dormouse_arrival WHERE id = $1)";
        self.look_up(move |link| link.transaction(Access::Read, |db| holds(db, sql, &[id.into()]))).await
    }

    /// Who waits at a zone, once this node's own changes are committed.
    pub async fn awaited_at(&self, zone: Name) -> Result<FxHashSet<Id>, Refusal> {
        let sql = "SELECT id FROM dormouse_arrival WHERE zone = $1";
        let ids = self.after_commit(move |db, _| db.all(sql, &[(*zone).into()], |row| row[0].id())).await?;
        Ok(ids.into_iter().collect())
    }
}
