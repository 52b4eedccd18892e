//! Signing in and out. An account is made in the same transactions as everything else, and so shares their commits.

use std::time::Duration;

use super::accounts::{
    Account, AccountName, Admission, Identity, SignIn, Token, TokenWatch,
    account::Key,
    password,
    sign_in::{self, Grounds, already_linked, bad_credentials, bad_token},
    tables::{end_tokens, ended_since, found, lock, now},
};
use super::{
    Store,
    error::{Result, unavailable},
    link::Access,
    sql::Db,
    writer::PATIENCE,
};
use crate::model::{Character, Id, Millis, Refusal, SanctionKind};

/// How often a node of a cluster looks for tokens that others have ended.
const ENDINGS_READ_EVERY: Duration = Duration::from_millis(500);

/// Each look goes back this far before the last, since an ending is dated before its commit, and by another clock.
const ENDINGS_OVERLAP_MS: i64 = 60_000;

/// What to do with an identity that no account has yet.
pub enum FirstTime<'a> {
    Refuse,
    /// Make a character with this name.
    Name(&'a str),
    /// DbConnection it to this token's account.
    Token(&'a str),
}

impl Store {
    /// Makes an account with no password. Its token is the only way to it.
    pub async fn guest(&self, name: &str) -> Result<String, Refusal> {
        self.create_account(AccountName::parse(name)?, None, None).await
    }

    pub async fn register(&self, name: &str, password: &str) -> Result<String, Refusal> {
        let name = AccountName::parse(name)?;
        self.create_account(name, Some(self.hash_password(password).await?), None).await
    }

    pub async fn login(&self, name: &str, password: &str) -> Result<String, Refusal> {
        let name = AccountName::parse(name).map_err(|_| bad_credentials())?;
        self.require_health()?;
        let found = self.find_account(Key::Name(name.key)).await?;
        let hash = self.verify_password(password, found.as_ref()).await?;
        let account = self.admit(found.ok_or_else(bad_credentials)?).await?;
        self.issue_token(account, Grounds::Password(hash)).await
    }

    /// The caller has checked that a provider vouches for `identity`.
    pub async fn login_as(&self, identity: Identity, first_time: FirstTime<'_>) -> Result<String, Refusal> {
        match (self.find_account(Key::Identity(identity.clone())).await?, first_time) {
            (known, FirstTime::Token(token)) => {
                let mut account = self.account(token).await?;
                if known.is_some_and(|known| known.character.id != account.character.id) {
                    return Err(already_linked());
                }
                account.issuers.push(identity.issuer.clone());
                self.issue_token(account, Grounds::DbConnection { identity, token: hash_of(token)? }).await
            }
            (Some(known), _) => self.issue_token(self.admit(known).await?, Grounds::Identity(identity)).await,
            (None, FirstTime::Name(name)) => self.create_account(AccountName::parse(name)?, None, Some(identity)).await,
            (None, FirstTime::Refuse) => {
                Err(Refusal::new("name_needed", "No character has this sign-in yet; give a `name` for a new one."))
            }
        }
    }

    /// Gives a password to an account that has none.
    pub async fn claim(&self, token: &str, password: &str) -> Result<(), Refusal> {
        let claimed = || Refusal::new("not_allowed", "This character has a password already.");
        let account = self.account(token).await?;
        if account.password.is_some() {
            return Err(claimed());
        }
        let (id, token, hash) = (account.character.id, hash_of(token)?, self.hash_password(password).await?);
        self.change_accounts(move |db| {
            if !(lock(db, id)? && sign_in::renew(db, &token, now())?) {
                return Ok(Err(bad_token()));
            }
            let sql = "UPDATE account SET password = $2 WHERE id = $1 AND password IS NULL RETURNING 1";
            Ok(found(db, sql, &[id.into(), hash.into()])?.then(Vec::new).ok_or_else(claimed))
        })
        .await
    }

    /// Ends every token of the account, and gives a new one.
    pub async fn change_password(&self, token: &str, old: &str, new: &str) -> Result<String, Refusal> {
        let account = self.account(token).await?;
        if account.password.is_none() {
            return Err(Refusal::new("not_allowed", "This character has no password to change; claim it instead."));
        }
        let old = self.verify_password(old, Some(&account)).await?;
        let new = self.hash_password(new).await?;
        self.issue_token(account, Grounds::ChangedPassword { old, new }).await
    }

    /// For staff. Whoever stole the account may have linked a provider, so this password is then the only way in.
    pub async fn reset_password(&self, account: Id, password: &str) -> Result<(), Refusal> {
        let hash = self.hash_password(password).await?;
        self.change_accounts(move |db| {
            let id = [account.into()];
            if !found(db, "UPDATE account SET password = $2 WHERE id = $1 RETURNING 1", &[account.into(), hash.into()])?
            {
                return Ok(Err(Refusal::new("no_such_target", "There is no such account.")));
            }
            db.execute("DELETE FROM dormouse_identity WHERE account = $1", &id)?;
            end_tokens(db, now(), "account = $1", &id).map(Ok)
        })
        .await
    }

    /// Not even a ban or an expiry keeps a token from being ended.
    pub async fn logout(&self, token: &str) -> Result<(), Refusal> {
        let hash = self.token_holder(token).await.and(hash_of(token))?;
        self.change_accounts(move |db| end_tokens(db, now(), "hash = $1", &[hash.into()]).map(Ok)).await
    }

    pub async fn character(&self, token: &str) -> Result<Character, Refusal> {
        Ok(self.account(token).await?.character)
    }

    pub async fn account(&self, token: &str) -> Result<Account, Refusal> {
        self.admit(self.token_holder(token).await?).await
    }

    /// Whose name this is, in any letter case.
    pub async fn account_named(&self, name: &str) -> Result<Option<Account>, Refusal> {
        let Ok(name) = AccountName::parse(name) else { return Ok(None) };
        self.find_account(Key::Name(name.key)).await
    }

    /// Calls `on_end`, on any thread, if the token is ended from now on. So watch first, and then look it up.
    pub fn watch_token(&self, token: &str, on_end: impl FnOnce() + Send + 'static) -> Result<TokenWatch, Refusal> {
        Ok(self.0.sessions.watch(hash_of(token)?, self.0.ids.next(), Box::new(on_end)))
    }

    /// Only the first call counts.
    pub fn limit_token_lifetime(&self, lifetime: Millis) {
        let _ = self.0.sessions.lifetime.set(lifetime);
    }

    /// For a node of a cluster. It never returns. The database carries this news, since NATS may lose a message.
    pub async fn follow_ended_tokens(self) {
        let mut last_look = now();
        loop {
            tokio::time::sleep(ENDINGS_READ_EVERY).await;
            let (since, began) = (last_look - ENDINGS_OVERLAP_MS, now());
            let read = self.look_up(move |link| link.transaction(Access::Read, |db| ended_since(db, since)));
            if let Ok(ended) = read.await {
                self.0.sessions.end(&ended);
                last_look = began;
            }
        }
    }

    /// Every way in to an account that exists passes through here, once its credentials are known to be right.
    async fn admit(&self, account: Account) -> Result<Account, Refusal> {
        if self.0.sessions.has_expired(&account) {
            return Err(Refusal::new("bad_token", "That token has expired; sign in again."));
        }
        let now = now() as Millis;
        let ban = self
            .known_sanctions(account.character.id, now)
            .await
            .into_iter()
            .find(|sanction| sanction.kind == SanctionKind::Ban);
        ban.map_or(Ok(account), |ban| Err(ban.refusal(now)))
    }

    /// While the database is down, this still knows the tokens that were used lately.
    async fn token_holder(&self, token: &str) -> Result<Account, Refusal> {
        let (hash, sessions) = (hash_of(token)?, &self.0.sessions);
        if let Some(known) = sessions.recall(&hash).filter(|_| !self.healthy()) {
            return Ok(known);
        }
        match self.find_account(Key::Token(hash.clone())).await {
            Ok(Some(account)) => {
                sessions.remember(hash, account.clone());
                Ok(account)
            }
            Ok(None) => {
                sessions.end(&[hash]);
                Err(bad_token())
            }
            Err(refusal) => sessions.recall(&hash).ok_or(refusal),
        }
    }

    async fn find_account(&self, key: Key) -> Result<Option<Account>, Refusal> {
        self.look_up(move |link| link.transaction(Access::Read, |db| Account::find(db, &key))).await
    }

    pub fn require_health(&self) -> Result<(), Refusal> {
        if self.healthy() { Ok(()) } else { Err(unavailable()) }
    }

    async fn hash_password(&self, password: &str) -> Result<String, Refusal> {
        let password = password::admit(password)?;
        self.require_health()?;
        self.0.hasher.hash(password).await
    }

    /// Gives the hash that it matched.
    async fn verify_password(&self, password: &str, account: Option<&Account>) -> Result<String, Refusal> {
        let password = password::admit(password).map_err(|_| bad_credentials())?;
        let hash = account.and_then(|account| account.password.clone());
        let matches = self.0.hasher.verify(password, hash.clone()).await?;
        hash.filter(|_| matches).ok_or_else(bad_credentials)
    }

    async fn create_account(
        &self,
        name: AccountName,
        password: Option<String>,
        identity: Option<Identity>,
    ) -> Result<String, Refusal> {
        let character = Character { id: self.0.ids.next(), name: name.shown.clone() };
        let issuers = identity.iter().map(|identity| identity.issuer.clone()).collect();
        let account = Account { character, password: password.clone(), issuers, issued: None };
        self.issue_token(account, Grounds::New { name, password, identity }).await
    }

    async fn issue_token(&self, account: Account, grounds: Grounds) -> Result<String, Refusal> {
        self.require_health()?;
        let (Token { secret, hash }, issued) = (Token::random()?, now());
        let answer =
            self.0.queue.sign_in(SignIn { account: account.character.id, token: hash.clone(), issued, grounds });
        self.0.sessions.end(&self.once_committed(answer).await??);
        self.0.sessions.remember(hash, Account { issued: Some(issued), ..account });
        Ok(secret)
    }

    /// Runs `change` in a transaction of its own, and closes the sockets of the tokens that it ended, even if the
    /// caller has stopped waiting.
    pub(super) async fn change_accounts(
        &self,
        change: impl FnOnce(&mut Db) -> Result<Admission> + Send + 'static,
    ) -> Result<(), Refusal> {
        self.require_health()?;
        let sessions = self.0.sessions.clone();
        let write = self.on_writer(move |writer| {
            let outcome = writer.link.transaction(Access::Write, change).map_err(|error| {
                log::error!("cannot change an account: {error}");
                unavailable()
            });
            outcome?.map(|ended| sessions.end(&ended))
        });
        tokio::time::timeout(PATIENCE, write).await.ok().flatten().ok_or_else(unavailable)?
    }
}

fn hash_of(token: &str) -> Result<String, Refusal> {
    Token::hash_of(token).ok_or_else(bad_token)
}
