//! Telling the outside.

use crate::{
    entity::Cx,
    model::{Change, Notification},
};

impl<S> Cx<'_, '_, S> {
    /// It is saved with what this turn changes, and sent once that is durable.
    pub(crate) fn notify(&mut self, notification: Notification) {
        self.turn.out.changes.push(Change::Notify(Box::new(notification)));
    }
}
