//! Finds the account behind a token, a name or an identity.

use super::sign_in::Identity;
use crate::{
    model::Character,
    store::{
        error::Result,
        sql::{Cell, Db},
    },
};

pub enum Key {
    /// Its hash.
    Token(String),
    /// An `AccountName`'s key.
    Name(String),
    Identity(Identity),
}

#[derive(Clone)]
pub struct Account {
    pub character: Character,
    /// Its hash.
    pub password: Option<String>,
    /// Those of the providers that it signs in with.
    pub issuers: Vec<String>,
    /// When the token that found it was issued.
    pub issued: Option<i64>,
}

impl Account {
    pub fn find(db: &mut Db, key: &Key) -> Result<Option<Self>> {
        let (rest, parameters) = match key {
            Key::Token(hash) => ("issued FROM token JOIN account ON id = token.account WHERE hash = $1", vec![hash]),
            Key::Name(key) => ("NULL FROM account WHERE name_key = $1", vec![key]),
            Key::Identity(Identity { issuer, subject }) => (
                "NULL FROM dormouse_identity AS link JOIN account ON id = link.account WHERE issuer = $1 AND subject = $2",
                vec![issuer, subject],
            ),
        };
        let parameters: Vec<Cell> = parameters.into_iter().map(|text| text.as_str().into()).collect();
        let read = |row: &[Cell]| {
            let character = Character { id: row[0].id()?, name: row[1].text()?.into() };
            let password = row[2].text().ok().map(String::from);
            Ok(Self { character, password, issuers: Vec::new(), issued: row[3].int().ok() })
        };
        let Some(mut account) = db.one(&format!("SELECT id, name, password, {rest}"), &parameters, read)? else {
            return Ok(None);
        };
        let issuers = "SELECT DISTINCT issuer FROM dormouse_identity WHERE account = $1";
        account.issuers = db.all(issuers, &[account.character.id.into()], |row| row[0].text().map(String::from))?;
        Ok(Some(account))
    }

    /// Its token is its only way in.
    pub fn is_guest(&self) -> bool {
        self.password.is_none() && self.issuers.is_empty()
    }
}
