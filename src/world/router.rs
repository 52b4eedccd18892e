//! All that differs between one node and a cluster of them.

use std::sync::Arc;

use futures_util::future::LocalBoxFuture;

use super::zone::{Answer, Query};
use crate::{
    content::Content,
    entity::{Command, Host, Outcome},
    model::{Area, Character, ClientMessage, Id, Name, Problem, Refusal, Sink},
    store::LockStep,
};

pub type Pending<'a, T> = LocalBoxFuture<'a, Result<T, Refusal>>;

/// What a reload did, or would do, to saved data; or why it cannot be done.
pub type Plan = Result<Vec<String>, Vec<Problem>>;

/// Reaches any zone or entity, wherever it runs.
pub trait Router: Send + Sync {
    /// Whether every zone is on this node, so that no call waits for another.
    fn is_alone(&self) -> bool;
    /// Whether a proxy should send players here.
    fn health(&self) -> Result<(), Refusal>;

    /// How the server's own errands reach entities. A node of a cluster may run no zone.
    fn host(&self) -> Arc<dyn Host>;

    fn join(&self, character: Character, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Session>>;
    /// Dropping the result ends the stream.
    fn watch(&self, zone: Name, area: Area, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Send + Sync>>;
    fn command(&self, id: Id, command: Command) -> Pending<'_, Outcome>;
    /// One that makes entities has a closed copy opened.
    fn query(&self, zone: Name, query: Query) -> Pending<'_, Answer>;
    /// The zones that run or should, copies too.
    fn zones(&self) -> Vec<Name>;
    /// The lock that keeps every other node from an undo.
    fn undo_lock(&self, step: LockStep) -> Pending<'_, ()>;

    fn save(&self) -> Pending<'_, ()>;
    fn reload(&self, content: Arc<Content>, dry_run: bool, pull: bool) -> LocalBoxFuture<'_, Plan>;
    /// Saves this node's zones and closes the store. The caller has closed the node.
    fn stop(&self) -> Pending<'_, ()>;
}

/// The way from a socket to its player's entity. Dropping it leaves the entity to linger.
pub trait Session: Send + Sync {
    fn id(&self) -> Id;
    fn send(&self, message: ClientMessage);
    fn leave(&self) -> Pending<'_, Outcome>;
}
