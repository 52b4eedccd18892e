//! Maps for keys that come in runs, as ids and the tiles of a row do.
//!
//! Neighbouring keys get neighbouring buckets. Loading a large zone is mostly cache misses in such maps, and this
//! way eight keys share one.

use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
};

pub type DenseMap<K, V> = HashMap<K, V, BuildHasherDefault<DenseHasher>>;

const RUN_BITS: u32 = 3;

/// The standard map takes its bucket from the low bits of a hash, and its tag from these.
const TAG: u64 = 0x7F << 57;

#[derive(Default)]
pub struct DenseHasher(u64);

fn mix(bits: u64) -> u64 {
    let wide = u128::from(bits) * 0x9E37_79B9_7F4A_7C15;
    wide as u64 ^ (wide >> 64) as u64
}

impl Hasher for DenseHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.0 = mix(self.0) ^ u64::from(*byte));
    }

    /// The first of two ends up in the low half.
    fn write_u32(&mut self, bits: u32) {
        self.0 = self.0 >> 32 | u64::from(bits) << 32;
    }

    fn write_u64(&mut self, bits: u64) {
        self.0 = bits;
    }

    fn finish(&self) -> u64 {
        let bucket = mix(self.0 >> RUN_BITS) << RUN_BITS | self.0 & ((1 << RUN_BITS) - 1);
        mix(self.0) & TAG | bucket & !TAG
    }
}
