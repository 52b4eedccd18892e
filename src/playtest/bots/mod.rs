//! Bots that play a world through a client's requests, and favour whatever last showed them something new.

mod arguments;
mod bot;
mod choosing;
mod panels;
mod recorder;
mod session;

pub use session::Session;
