//! Where items are, how a commit is described, and how its changes reach the store. It knows no actor.

mod journal;
mod ledger;
mod step;
mod table;

pub use journal::*;
pub use ledger::*;
pub use step::*;
pub use table::*;
