//! What running a world needs stored: its staff, their log, sanctions, and finding accounts.

mod log;
mod members;
mod sanctions;
mod search;

pub use self::{log::LogQuery, sanctions::is_being_erased};
