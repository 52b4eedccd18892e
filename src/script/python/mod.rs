//! Python, with no knowledge of the game. This is the only module that names the interpreter, `monty`.
//!
//! A file is checked, linked with the library files that it imports, and rewritten. Each function then becomes a
//! program of its own, made of only the statements that it reaches, and every call runs that program from nothing.

mod bridge;
mod budget;
mod calendar;
mod copies;
mod data;
mod edits;
mod glue;
mod held;
mod host;
mod link;
mod mentions;
mod meter;
mod module;
mod names;
mod paused;
mod program;
mod rename;
mod rewrite;
mod run;
mod signature;
mod source;
#[cfg(test)]
mod tests;
pub mod trace;

pub use budget::Budget;
pub use data::{Arguments, Data, Raise, Target};
pub use host::{Host, Reply};
pub use link::Library;
pub use mentions::{Attribute, Mentions};
pub use meter::Metered;
#[cfg(test)]
pub use meter::live_bytes;
pub use module::{Function, Module};
pub use names::Dialect;
pub use program::Mode;
pub use run::{Outcome, Paused};
pub use source::MAX_SCRIPT_BYTES;
