//! Bans and mutes. Staff's and scripts' are stored apart, so that a script cannot shorten a moderator's.

use crate::{
    model::{Id, Millis, Refusal, Sanction, SanctionKind},
    store::{
        Store, accounts,
        error::Result,
        sql::{Cell, Db},
        staff_tables::SANCTION,
    },
};

/// The longest of each kind that holds now, the ban first.
pub fn sanctions_on(db: &mut Db, account: Id, now: Millis) -> Result<Vec<Sanction>> {
    let mut all = db.all(&format!("{} WHERE account = $1", SANCTION.select()), &[account.into()], |row| {
        let kind = if row[1].text()? == SanctionKind::Ban.name() { SanctionKind::Ban } else { SanctionKind::Mute };
        let until = (row[6] != Cell::Null).then(|| row[6].int()).transpose()?;
        Ok(Sanction { kind, reason: row[3].text()?.into(), by: row[4].text()?.into(), at: row[5].int()?, until })
    })?;
    all.retain(|sanction| sanction.holds_at(now));
    all.sort_by_key(|sanction| (sanction.kind.name(), std::cmp::Reverse(sanction.end())));
    all.dedup_by_key(|sanction| sanction.kind);
    Ok(all)
}

pub fn is_being_erased(db: &mut Db, account: Id) -> Result<bool> {
    let sql = "SELECT 1 FROM dormouse_sanction WHERE account = $1 AND source = $2";
    Ok(db.one(sql, &[account.into(), Sanction::ERASURE.into()], |_| Ok(()))?.is_some())
}

impl Store {
    pub async fn sanctions(&self, account: Id, now: Millis) -> Result<Vec<Sanction>, Refusal> {
        self.read(move |db| sanctions_on(db, account, now)).await
    }

    /// None while the database fails.
    pub async fn known_sanctions(&self, account: Id, now: Millis) -> Vec<Sanction> {
        if self.healthy() { self.sanctions(account, now).await.unwrap_or_default() } else { Vec::new() }
    }

    /// Removes its name, its credentials, and all that was written about it but the erasure's own ban.
    pub async fn erase_account(&self, account: Id) -> Result<(), Refusal> {
        self.change_accounts(move |db| {
            db.execute("DELETE FROM dormouse_sanction WHERE account = $1 AND kind <> 'ban'", &[account.into()])?;
            db.execute("UPDATE dormouse_staff_log SET detail = '' WHERE subject = $1", &[account.into()])?;
            accounts::tables::erase(db, account).map(Ok)
        })
        .await
    }
}
