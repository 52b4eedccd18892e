//! The interpreter's state while a handler waits.

use std::cell::Cell;

use monty::FunctionCall;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};

/// The most that one handler may keep while it waits.
pub const MAX_PAUSED_BYTES: usize = 1 << 20;

/// A dump starts with a few bytes about the pending call, and then the program.
const LATEST_IMAGE_START: usize = 48;

/// A live state takes some ten times the memory of a dump, so a thread keeps only this much of them.
const MAX_LIVE_BYTES: usize = 64 << 20;

/// What one counts as at the least, and at each wait. So every state is dumped, and weighed, now and then.
const LEAST_LIVE_BYTES: usize = 8 << 10;
const BYTES_FOR_A_WAIT: usize = 64;

thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub enum Suspended {
    /// For a brief wait, since a dump costs more than most handlers do.
    Live(Box<FunctionCall>, Charge),
    Dumped(Dump),
}

/// These bytes mean nothing to another build, so they are never stored.
#[derive(Serialize, Deserialize)]
pub struct Dump {
    /// Without the program's image, which belongs at `gap`.
    bytes: Box<[u8]>,
    gap: Option<usize>,
}

/// A live state's part of its thread's allowance.
pub struct Charge(usize);

impl Drop for Charge {
    fn drop(&mut self) {
        // A thread that is ending has nothing left to count.
        let _ = LIVE_BYTES.try_with(|live| live.set(live.get().saturating_sub(self.0)));
    }
}

impl Suspended {
    /// `taken` is at least the memory that the run holds. Gives the call back if that is more than it may keep.
    pub fn new(call: Box<FunctionCall>, image: &[u8], is_brief: bool, taken: usize) -> Result<Self, Box<FunctionCall>> {
        let taken = (taken + BYTES_FOR_A_WAIT).max(LEAST_LIVE_BYTES);
        if is_brief && taken < MAX_PAUSED_BYTES / 8 && LIVE_BYTES.get() + taken <= MAX_LIVE_BYTES {
            LIVE_BYTES.set(LIVE_BYTES.get() + taken);
            return Ok(Self::Live(call, Charge(taken)));
        }
        let dump = postcard::to_allocvec(&call).ok().filter(|dump| dump.len() <= MAX_PAUSED_BYTES + image.len());
        let mut dump = dump.ok_or(call)?;
        let gap = (0..LATEST_IMAGE_START).find(|at| dump.get(*at..).is_some_and(|rest| rest.starts_with(image)));
        if let Some(gap) = gap {
            dump.drain(gap..gap + image.len());
        }
        Ok(Self::Dumped(Dump { bytes: dump.as_slice().into(), gap }))
    }

    /// Gives the call that waited, and the memory that it held already. `None` if it is from another build.
    pub fn restore(self, image: &[u8]) -> Option<(FunctionCall, usize)> {
        match self {
            Self::Live(call, charge) => Some((*call, charge.0)),
            Self::Dumped(Dump { bytes, gap }) => {
                let whole = gap.map_or_else(|| bytes.to_vec(), |gap| [&bytes[..gap], image, &bytes[gap..]].concat());
                Some((postcard::from_bytes(&whole).ok()?, bytes.len()))
            }
        }
    }
}

impl Serialize for Suspended {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Live(call, _) => {
                let bytes = postcard::to_allocvec(call).map_err(S::Error::custom)?.into();
                Dump { bytes, gap: None }.serialize(serializer)
            }
            Self::Dumped(dump) => dump.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Suspended {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Dump::deserialize(deserializer).map(Self::Dumped)
    }
}
