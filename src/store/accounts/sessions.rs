//! What this node knows of the tokens in use.

use std::{
    collections::{BTreeMap, HashMap},
    mem,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::{account::Account, tables::now};
use crate::model::{Id, Millis};

/// At least this many are remembered, and at most twice as many.
const RECENT_TOKENS: usize = 25_000;

pub type OnEnd = Box<dyn FnOnce() + Send>;
type Watchers = Mutex<BTreeMap<(String, Id), OnEnd>>;

/// Tokens are named by their hashes.
#[derive(Default)]
pub struct Sessions {
    /// So that players can reconnect while the database is down.
    recent: Mutex<[HashMap<String, Account>; 2]>,
    watchers: Arc<Watchers>,
    pub lifetime: OnceLock<Millis>,
}

/// Until it is dropped, the end of a token is reported.
pub struct TokenWatch(Arc<Watchers>, (String, Id));

impl Drop for TokenWatch {
    fn drop(&mut self) {
        let on_end = self.0.lock().remove(&self.1);
        drop(on_end);
    }
}

impl Sessions {
    pub fn recall(&self, token: &str) -> Option<Account> {
        self.recent.lock().iter().find_map(|generation| generation.get(token)).cloned()
    }

    pub fn remember(&self, token: String, account: Account) {
        let [young, old] = &mut *self.recent.lock();
        if young.len() >= RECENT_TOKENS {
            *old = mem::take(young);
        }
        young.insert(token, account);
    }

    /// `id` tells it from other watches of the same token.
    pub fn watch(&self, token: String, id: Id, on_end: OnEnd) -> TokenWatch {
        self.watchers.lock().insert((token.clone(), id), on_end);
        TokenWatch(self.watchers.clone(), (token, id))
    }

    /// For tokens that the database no longer has.
    pub fn end(&self, tokens: &[String]) {
        for token in tokens {
            self.recent.lock().iter_mut().for_each(|generation| drop(generation.remove(token)));
            let all = (token.clone(), Id::from_bits(0))..=(token.clone(), Id::from_bits(u64::MAX));
            let watchers: Vec<_> = self.watchers.lock().extract_if(all, |_, _| true).collect();
            watchers.into_iter().for_each(|(_, on_end)| on_end());
        }
    }

    /// A guest's token never has, or the character would be lost with it.
    pub fn has_expired(&self, account: &Account) -> bool {
        let age_and_lifetime = account.issued.map(|issued| now() - issued).zip(self.lifetime.get());
        !account.is_guest() && age_and_lifetime.is_some_and(|(age, lifetime)| age >= *lifetime as i64)
    }
}
