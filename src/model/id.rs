use std::{
    borrow::Cow,
    fmt,
    str::FromStr,
    sync::atomic::{AtomicU64, Ordering},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

const COUNTER_BITS: u32 = 40;

/// Names one entity for ever. It is a boot number and a counter, so a crash cannot reuse one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u64);

impl Id {
    fn new(boot: u64, counter: u64) -> Option<Self> {
        let fits = boot >> (64 - COUNTER_BITS) == 0 && counter >> COUNTER_BITS == 0;
        fits.then_some(Self(boot << COUNTER_BITS | counter))
    }

    /// No start of a server has the number 0, so every node can work a service's id out. This is a stored format.
    pub(crate) fn of_service(name: &str) -> Self {
        Self(
            Sha256::digest(name)
                .iter()
                .take(COUNTER_BITS as usize / 8)
                .fold(0, |bits, byte| bits << 8 | u64::from(*byte)),
        )
    }

    pub(crate) fn is_service(self) -> bool {
        self.boot() == 0
    }

    pub(crate) fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The start of a server that made it.
    pub(crate) fn boot(self) -> u32 {
        (self.0 >> COUNTER_BITS) as u32
    }

    /// The counter alone, which is small enough for any client's numbers.
    pub(crate) fn serial(self) -> u64 {
        self.0 & ((1 << COUNTER_BITS) - 1)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.0 >> COUNTER_BITS, self.serial())
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Id {
    type Err = &'static str;

    /// Only the spelling that `Display` writes is an id.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |digits: &str| match digits.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] => digits.parse().ok(),
            _ => None,
        };
        text.split_once('-')
            .and_then(|(boot, counter)| Self::new(number(boot)?, number(counter)?))
            .ok_or("not an entity's id")
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Cow::<str>::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
    }
}

impl schemars::JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

/// Hands out the ids of one boot.
#[derive(Debug)]
pub struct Ids(AtomicU64);

impl Ids {
    pub fn new(boot: u32) -> Self {
        Self(AtomicU64::new(u64::from(boot) << COUNTER_BITS | 1))
    }

    pub fn next(&self) -> Id {
        Id(self.0.fetch_add(1, Ordering::Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_one_spelling() {
        let id = Ids::new(3).next();
        assert_eq!(id.to_string(), "3-1");
        assert_eq!("3-1".parse(), Ok(id));
        for other in ["03-1", "3-+1", "3", "3-1-1", "", "3-1099511627776", "16777216-1"] {
            assert!(other.parse::<Id>().is_err(), "{other}");
        }
    }
}
