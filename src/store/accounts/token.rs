use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use crate::{model::Refusal, store::error::unavailable};

const TOKEN_BYTES: usize = 32;

pub struct Token {
    pub secret: String,
    /// All that is stored. A secret this random needs no slow hash.
    pub hash: String,
}

impl Token {
    pub fn random() -> Result<Self, Refusal> {
        let mut bytes = [0; TOKEN_BYTES];
        getrandom::fill(&mut bytes).map_err(|_| unavailable())?;
        Ok(Self { secret: BASE64_URL_SAFE_NO_PAD.encode(bytes), hash: hash(&bytes) })
    }

    /// `None` for text that cannot be a token.
    pub fn hash_of(secret: &str) -> Option<String> {
        BASE64_URL_SAFE_NO_PAD.decode(secret).ok().filter(|bytes| bytes.len() == TOKEN_BYTES).map(|bytes| hash(&bytes))
    }
}

fn hash(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(bytes))
}
