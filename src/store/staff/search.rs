//! Finding accounts, and what they have banked.

use super::sanctions::sanctions_on;
use crate::{
    model::{AccountSummary, Character, Holding, Id, Lot, Millis, Refusal, one_line},
    store::{
        Store,
        accounts::AccountName,
        error::Result,
        sql::{Cell, Db},
        staff_tables::IS_DEPOSIT,
        uniques,
    },
};

/// Those whose rows meet `condition`, each with its key.
fn summaries(db: &mut Db, condition: &str, parameters: &[Cell], now: Millis) -> Result<Vec<(AccountSummary, String)>> {
    let is_guest = "password IS NULL AND NOT EXISTS (SELECT 1 FROM dormouse_identity WHERE dormouse_identity.account = account.id)";
    let sql =
        format!("SELECT id, name, name_key, CASE WHEN {is_guest} THEN 1 ELSE 0 END FROM account WHERE {condition}");
    let mut found = db.all(&sql, parameters, |row| {
        let (id, name, guest) = (row[0].id()?, row[1].text()?.into(), row[3].int::<u8>()? == 1);
        Ok((AccountSummary { id, name, guest, online: false, sanctions: Vec::new() }, row[2].text()?.to_owned()))
    })?;
    for (account, _) in &mut found {
        account.sanctions = sanctions_on(db, account.id, now)?;
    }
    Ok(found)
}

fn key_of(text: &str) -> String {
    AccountName::parse(text).map_or_else(|_| one_line(text).trim().to_lowercase(), |name| name.key)
}

impl Store {
    /// Those with `search` in their names or as their id, in order of name, each with the cursor for what follows it.
    pub async fn search_accounts(
        &self,
        search: &str,
        after: &str,
        most: usize,
        now: Millis,
    ) -> Result<Vec<(AccountSummary, String)>, Refusal> {
        let key = key_of(search);
        let pattern = format!("%{}%", key.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        let parameters = [pattern.into(), key.into(), one_line(after).into()];
        let condition =
            format!("(name_key LIKE $1 ESCAPE '!' OR id = $2) AND name_key > $3 ORDER BY name_key LIMIT {most}");
        self.search(move |db| summaries(db, &condition, &parameters, now)).await
    }

    pub async fn summary_by_name(&self, name: &str, now: Millis) -> Result<AccountSummary, Refusal> {
        self.account_where("name_key = $1", key_of(name), now).await
    }

    pub async fn summary_by_id(&self, id: Id, now: Millis) -> Result<AccountSummary, Refusal> {
        self.account_where("id = $1", id.to_string(), now).await
    }

    async fn account_where(
        &self,
        condition: &'static str,
        key: String,
        now: Millis,
    ) -> Result<AccountSummary, Refusal> {
        let found = self.read(move |db| summaries(db, condition, &[key.into()], now)).await?.pop();
        found.map(|(account, _)| account).ok_or_else(|| Refusal::new("no_such_target", "There is no such account."))
    }

    /// Those of these ids that are accounts'.
    pub async fn account_names(&self, ids: Vec<Id>) -> Result<Vec<Character>, Refusal> {
        self.read(move |db| {
            let named = ids.into_iter().map(|id| {
                let sql = "SELECT name FROM account WHERE id = $1";
                db.one(sql, &[id.into()], |row| Ok(Character { id, name: row[0].text()?.into() }))
            });
            named.filter_map(Result::transpose).collect()
        })
        .await
    }

    /// What an account has in banks. Each holding's `place` is the bank's id.
    pub async fn deposits(&self, account: Id) -> Result<Vec<Holding>, Refusal> {
        self.read(move |db| {
            let (theirs, id) = (format!("place = $1 AND {IS_DEPOSIT}"), [account.into()]);
            let stack = |row: &[Cell]| Ok(Lot::stack(row[1].text()?.into(), row[2].int()?).at(row[0].text()?.into()));
            let mut found =
                db.all(&format!("SELECT owner, item, count FROM item WHERE {theirs} ORDER BY 1, 2"), &id, stack)?;
            uniques::read(db, &theirs, &id, |bank, held| found.push(held.lot().at(bank.to_string().into())))?;
            Ok(found)
        })
        .await
    }
}
