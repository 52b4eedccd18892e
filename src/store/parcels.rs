//! What the world asks the store about parcels and those that they are for.

use super::{
    Store,
    error::unavailable,
    link::Access,
    parcel_rows::{self, Recipient},
    sql::Cell,
    staff::is_being_erased,
};
use crate::model::{Character, Id, Parcel, Refusal};

impl Store {
    /// Those that are durable, in the order posted.
    /// A character that is being erased is given none, so that they go back to their givers.
    pub async fn parcels_for(&self, to: Id) -> Result<Vec<Parcel>, Refusal> {
        self.read(move |db| if is_being_erased(db, to)? { Ok(Vec::new()) } else { parcel_rows::waiting_for(db, to) })
            .await
    }

    pub async fn character_with_id(&self, id: Id) -> Result<Option<Character>, Refusal> {
        let read = move |row: &[Cell]| Ok(Character { id, name: row[0].text()?.into() });
        self.look_up(move |link| {
            link.transaction(Access::Read, |db| db.one("SELECT name FROM account WHERE id = $1", &[id.into()], read))
        })
        .await
    }

    /// All that parcels wait for, or just one.
    pub async fn recipients(&self, only: Option<Id>) -> Result<Vec<Recipient>, Refusal> {
        self.look_up(move |link| link.transaction(Access::Read, |db| parcel_rows::recipients(db, only))).await
    }

    /// If an entity that is not in the world is not saved either, sends its parcels back. Gives their givers.
    pub async fn return_parcels_if_gone(&self, id: Id) -> Result<Vec<Id>, Refusal> {
        let layout = self.0.layout.clone();
        let returned = self.on_writer(move |writer| {
            let layout = layout.read().clone();
            writer.link.transaction(Access::Write, |db| match parcel_rows::exists(db, &layout, id)? {
                true => Ok(Vec::new()),
                false => parcel_rows::send_back(db, id),
            })
        });
        returned.await.and_then(Result::ok).ok_or_else(unavailable)
    }
}
