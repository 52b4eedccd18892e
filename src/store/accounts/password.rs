use std::{ops::RangeInclusive, thread};

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier, password_hash::SaltString};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::{
    model::Refusal,
    store::{error::unavailable, threads::BlockingPool},
};

const PASSWORD_LENGTH: RangeInclusive<usize> = 8..=256;

/// Each takes a core and 19 MiB.
const MAX_HASHES_AT_ONCE: usize = 4;

/// Counts those under way too. A further sign-in is refused `rate_limited`.
const MAX_HASHES_WAITING: usize = 256;

/// The password in the form that is hashed, which is the same from any keyboard.
pub fn admit(password: &str) -> Result<String, Refusal> {
    if PASSWORD_LENGTH.contains(&password.chars().count()) {
        return Ok(password.nfkc().collect());
    }
    let (shortest, longest) = PASSWORD_LENGTH.into_inner();
    Err(Refusal::bad_request(format!("A password must have {shortest} to {longest} characters.")))
}

pub struct Hasher {
    /// None in the simulator, which hashes on the spot.
    crew: Option<BlockingPool>,
    room: Semaphore,
}

impl Hasher {
    /// Leaves half of the cores to the game.
    pub fn new(threaded: bool) -> Self {
        let size = thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, MAX_HASHES_AT_ONCE));
        Self { crew: threaded.then(|| BlockingPool::new("password", size)), room: Semaphore::new(MAX_HASHES_WAITING) }
    }

    pub async fn hash(&self, password: String) -> Result<String, Refusal> {
        self.run(move || hash(&password)).await?.ok_or_else(unavailable)
    }

    /// With no hash it does the same work, so that the time taken does not tell which names exist.
    pub async fn verify(&self, password: String, expected: Option<String>) -> Result<bool, Refusal> {
        self.run(move || match expected.as_deref().map(PasswordHash::new) {
            Some(Ok(expected)) => Argon2::default().verify_password(password.as_bytes(), &expected).is_ok(),
            _ => {
                std::hint::black_box(hash(&password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
        let Some(crew) = &self.crew else { return Ok(work()) };
        let busy = |_| Refusal::new("rate_limited", "Too many people are signing in; try again soon.");
        let _place = self.room.try_acquire().map_err(busy)?;
        crew.run(work).await.ok_or_else(unavailable)
    }
}

/// Argon2id. The result names its own salt and costs, so those can change later.
fn hash(password: &str) -> Option<String> {
    let mut salt = [0; 16];
    getrandom::fill(&mut salt).ok()?;
    let salt = SaltString::encode_b64(&salt).ok()?;
    Some(Argon2::default().hash_password(password.as_bytes(), &salt).ok()?.to_string())
}
