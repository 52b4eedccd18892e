//! The records of entities whose delete can be undone.

use super::{Store, sql::Cell};
use crate::model::{Deleted, Id, Millis, Refusal};

fn oldest_kept(now: Millis) -> Cell<'static> {
    Cell::Int(now.saturating_sub(Deleted::KEPT_MS) as i64)
}

impl Store {
    /// Sees all that this node has written.
    pub async fn deleted(&self, id: Id, now: Millis) -> Result<Deleted, Refusal> {
        self.flush().await?;
        let sql = "SELECT record FROM dormouse_deleted WHERE id = $1 AND at >= $2";
        let read = |row: &[Cell]| Ok(serde_json::from_str(row[0].text()?).ok());
        let found = self.read(move |db| db.one(sql, &[id.into(), oldest_kept(now)], read));
        found
            .await?
            .flatten()
            .ok_or_else(|| Refusal::new("no_such_target", format!("There is no deleted entity {id} to restore.")))
    }

    /// Drops the records that are too old to restore.
    pub async fn prune_deleted(&self, now: Millis) -> Result<(), Refusal> {
        let sql = "SELECT id FROM dormouse_deleted WHERE at < $1";
        let old = self.read(move |db| db.all(sql, &[oldest_kept(now)], |row| row[0].id()));
        self.write(old.await?.into_iter().map(Deleted::forget).collect());
        Ok(())
    }
}
