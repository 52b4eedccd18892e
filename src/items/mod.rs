//! Where items are, and how their moves reach the store. It knows no actor.

mod journal;
mod ledger;

pub use journal::*;
pub use ledger::*;
