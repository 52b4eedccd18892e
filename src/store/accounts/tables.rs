//! The accounts' tables, and the changes to them that several jobs share.

use std::{collections::HashMap, sync::LazyLock, time::SystemTime};

use super::name::likenesses;
use crate::{
    model::Id,
    store::{
        error::Result,
        sql::{
            Cell, Db, Shape,
            Storage::{Int, Text},
        },
    },
};

/// How long a node may go without reading [`ENDED_TOKEN`], and still miss nothing.
const ENDINGS_KEPT_MS: i64 = 24 * 3_600_000;

/// What each name looks like. `twin` is 0, unless an older format let in several names that look alike.
pub static LIKENESS: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_likeness", 2, [("looks", Text), ("twin", Int), ("account", Text)]));

pub static IDENTITY: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_identity", 2, [("issuer", Text), ("subject", Text), ("account", Text)]));

/// Tells other nodes which sockets to close.
pub static ENDED_TOKEN: LazyLock<Shape> =
    LazyLock::new(|| Shape::new("dormouse_ended_token", 2, [("ended", Int), ("hash", Text)]));

/// The real date, whatever a world's clock says.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// Format 1 had neither likenesses nor tokens' dates.
pub fn upgrade(db: &mut Db) -> Result<()> {
    db.execute("UPDATE token SET issued = $1", &[Cell::Int(now())])?;
    let read = |row: &[Cell]| Ok((row[0].id()?, likenesses(row[1].text()?, row[2].text()?)));
    let accounts = db.all("SELECT id, name, name_key FROM account", &[], read)?;
    let mut twins = HashMap::<&str, i64>::new();
    let rows =
        accounts.iter().flat_map(|(id, all)| all.iter().map(move |looks| (id, looks))).flat_map(|(id, looks)| {
            let twin = twins.entry(looks).and_modify(|twin| *twin += 1).or_default();
            [looks.as_str().into(), Cell::Int(*twin), (*id).into()]
        });
    db.upsert(&LIKENESS, rows)
}

/// Whether a statement gave a row.
pub fn found(db: &mut Db, sql: &str, parameters: &[Cell]) -> Result<bool> {
    Ok(db.one(sql, parameters, |_| Ok(()))?.is_some())
}

/// Makes other nodes' changes to the account wait for this transaction. False if there is no such account.
pub fn lock(db: &mut Db, account: Id) -> Result<bool> {
    let lock = if db.dialect().shared { " FOR UPDATE" } else { "" };
    found(db, &format!("SELECT 1 FROM account WHERE id = $1{lock}"), &[account.into()])
}

/// Ends the tokens for which the SQL `condition` holds, and gives their hashes.
pub fn end_tokens(db: &mut Db, at: i64, condition: &str, parameters: &[Cell]) -> Result<Vec<String>> {
    let delete = format!("DELETE FROM token WHERE {condition} RETURNING hash");
    let ended = db.all(&delete, parameters, |row| row[0].text().map(String::from))?;
    for hash in &ended {
        db.execute("INSERT INTO dormouse_ended_token VALUES ($1, $2)", &[Cell::Int(at), hash.as_str().into()])?;
    }
    if !ended.is_empty() {
        db.execute("DELETE FROM dormouse_ended_token WHERE ended < $1", &[Cell::Int(at - ENDINGS_KEPT_MS)])?;
    }
    Ok(ended)
}

pub fn ended_since(db: &mut Db, since: i64) -> Result<Vec<String>> {
    let sql = "SELECT hash FROM dormouse_ended_token WHERE ended >= $1";
    db.all(sql, &[Cell::Int(since)], |row| row[0].text().map(String::from))
}

/// Deletes an account's name and every way in to it. Gives the hashes of its tokens.
pub fn erase(db: &mut Db, account: Id) -> Result<Vec<String>> {
    let id = [account.into()];
    db.execute("DELETE FROM account WHERE id = $1", &id)?;
    db.execute("DELETE FROM dormouse_likeness WHERE account = $1", &id)?;
    db.execute("DELETE FROM dormouse_identity WHERE account = $1", &id)?;
    end_tokens(db, now(), "account = $1", &id)
}
