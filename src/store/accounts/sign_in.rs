//! The write that gives an account a token.

use super::{
    name::{AccountName, likenesses},
    tables::{end_tokens, ended_since, erase, found, lock},
};
use crate::{
    model::{Id, Refusal},
    store::{
        error::Result,
        sql::{Cell, Db},
    },
};

/// A further sign-in ends the account's oldest token.
pub const MAX_TOKENS: i64 = 16;

/// Who a sign-in provider says that someone is.
#[derive(Clone)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

/// Writing it twice is the same as once.
pub struct SignIn {
    pub account: Id,
    /// Its hash.
    pub token: String,
    pub issued: i64,
    pub grounds: Grounds,
}

/// Why the account is to have a token. What was read a moment ago is checked again in the write, so that a sign-in
/// that races a change of password cannot outlast it. Passwords and tokens are hashes.
pub enum Grounds {
    New { name: AccountName, password: Option<String>, identity: Option<Identity> },
    Password(String),
    ChangedPassword { old: String, new: String },
    Identity(Identity),
    DbConnection { identity: Identity, token: String },
}

/// The hashes of the tokens that the sign-in ended.
pub type Admission = Result<Vec<String>, Refusal>;

pub fn bad_credentials() -> Refusal {
    Refusal::new("bad_credentials", "That name and password do not match an account.")
}

pub fn bad_token() -> Refusal {
    Refusal::new("bad_token", "That token is not valid; sign in again.")
}

pub fn already_linked() -> Refusal {
    Refusal::new("already_linked", "That sign-in belongs to another character.")
}

impl SignIn {
    pub fn write(&self, db: &mut Db) -> Result<Admission> {
        if found(db, "SELECT 1 FROM token WHERE hash = $1", &[self.token.as_str().into()])? {
            return ended_since(db, self.issued).map(Ok);
        }
        if let Some(refusal) = self.establish(db)? {
            return Ok(Err(refusal));
        }
        let account = Cell::from(self.account);
        let next = "SELECT coalesce(max(serial), 0) + 1 FROM token WHERE account = $1";
        let serial = db.one(next, std::slice::from_ref(&account), |row| row[0].int())?.unwrap_or(1);
        let row = [self.token.as_str().into(), account.clone(), Cell::Int(serial), Cell::Int(self.issued)];
        db.execute("INSERT INTO token (hash, account, serial, issued) VALUES ($1, $2, $3, $4)", &row)?;
        let kept = if matches!(self.grounds, Grounds::ChangedPassword { .. }) { 1 } else { MAX_TOKENS };
        if serial <= kept {
            return Ok(Ok(Vec::new()));
        }
        let oldest =
            "account = $1 AND hash NOT IN (SELECT hash FROM token WHERE account = $1 ORDER BY serial DESC LIMIT $2)";
        end_tokens(db, self.issued, oldest, &[account, Cell::Int(kept)]).map(Ok)
    }

    /// Makes or changes the account as the grounds say, unless they no longer hold.
    fn establish(&self, db: &mut Db) -> Result<Option<Refusal>> {
        let account = Cell::from(self.account);
        let unless = |holds: bool, refusal: fn() -> Refusal| (!holds).then(refusal);
        match &self.grounds {
            Grounds::New { name, password, identity } => {
                let refusal = self.create(db, name, password.as_deref(), identity.as_ref())?;
                if refusal.is_some() {
                    erase(db, self.account)?;
                }
                Ok(refusal)
            }
            _ if !lock(db, self.account)? => Ok(Some(bad_credentials())),
            Grounds::Password(hash) => {
                let sql = "SELECT 1 FROM account WHERE id = $1 AND password = $2";
                Ok(unless(found(db, sql, &[account, hash.as_str().into()])?, bad_credentials))
            }
            Grounds::ChangedPassword { old, new } => {
                let sql = "UPDATE account SET password = $3 WHERE id = $1 AND password = $2 RETURNING 1";
                Ok(unless(found(db, sql, &[account, old.as_str().into(), new.as_str().into()])?, bad_credentials))
            }
            Grounds::Identity(identity) => Ok(unless(self.owns(db, identity)?, bad_credentials)),
            Grounds::DbConnection { identity, token } => {
                if !renew(db, token, self.issued)? {
                    return Ok(Some(bad_token()));
                }
                Ok(unless(self.link(db, identity)?, already_linked))
            }
        }
    }

    fn create(
        &self,
        db: &mut Db,
        name: &AccountName,
        password: Option<&str>,
        identity: Option<&Identity>,
    ) -> Result<Option<Refusal>> {
        let (account, password) = (Cell::from(self.account), password.map_or(Cell::Null, Cell::from));
        let insert = "INSERT INTO account (id, name, name_key, password) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1";
        if !found(db, insert, &[account.clone(), name.shown.as_str().into(), name.key.as_str().into(), password])? {
            return Ok(Some(Refusal::new("name_taken", "That name is taken.")));
        }
        // The key settles a race between nodes.
        let insert = "INSERT INTO dormouse_likeness SELECT $1, 0, $2 \
            WHERE NOT EXISTS (SELECT 1 FROM dormouse_likeness WHERE looks = $1) ON CONFLICT DO NOTHING RETURNING 1";
        for looks in likenesses(&name.shown, &name.key) {
            if !found(db, insert, &[looks.into(), account.clone()])? {
                return Ok(Some(Refusal::new("name_taken", "That name looks too much like one that is taken.")));
            }
        }
        let linked = identity.map_or(Ok(true), |identity| self.link(db, identity))?;
        Ok((!linked).then(already_linked))
    }

    /// False if another account has it.
    fn link(&self, db: &mut Db, identity: &Identity) -> Result<bool> {
        db.execute("INSERT INTO dormouse_identity VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", &self.row(identity))?;
        self.owns(db, identity)
    }

    fn owns(&self, db: &mut Db, identity: &Identity) -> Result<bool> {
        let sql = "SELECT 1 FROM dormouse_identity WHERE issuer = $1 AND subject = $2 AND account = $3";
        found(db, sql, &self.row(identity))
    }

    fn row<'a>(&self, Identity { issuer, subject }: &'a Identity) -> [Cell<'a>; 3] {
        [issuer.as_str().into(), subject.as_str().into(), self.account.into()]
    }

    /// For one that was refused though its commit may have happened. Else its name would stay taken, by nobody.
    pub fn undo(&self, db: &mut Db) -> Result<()> {
        match self.grounds {
            Grounds::New { .. } => erase(db, self.account).map(drop),
            _ => db.execute("DELETE FROM token WHERE hash = $1", &[self.token.as_str().into()]),
        }
    }
}

/// A guest's token has no lifetime, so it starts one when the guest gets another way in. False if it has ended.
pub fn renew(db: &mut Db, token: &str, at: i64) -> Result<bool> {
    found(db, "UPDATE token SET issued = $2 WHERE hash = $1 RETURNING 1", &[token.into(), Cell::Int(at)])
}
