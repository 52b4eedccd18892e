//! Messages between nodes: whole and in order, or known by both ends to have been lost.

mod calls;
mod link;
mod message;
mod nats;
mod network;
mod peers;

pub use calls::{Calls, encode};
pub use link::{MEET_WAIT, NodeId, TICK};
pub use message::{Attachment, Body, Census, NodeMessage, Question, Role, StreamKey};
pub use nats::{Nats, NatsFiles};
pub use network::{Transport, unavailable};
pub use peers::{Peers, Received};
