//! An entity's own tables.

use std::collections::BTreeMap;

use crate::{
    entity::Cx,
    items::{Expect, Table},
    model::{Map, Name, Refusal, TableDefinition},
};

impl<S> Cx<'_, '_, S> {
    pub(crate) fn tables(&self) -> &BTreeMap<Name, TableDefinition> {
        &self.turn.entity.blueprint.template.tables
    }

    /// A table that the entity's template declares.
    pub(crate) fn table(&self, name: &str) -> Option<&Table> {
        self.turn.entity.table(name).filter(|_| self.tables().contains_key(name))
    }

    /// A row of one of the entity's tables.
    pub fn row(&self, table: &str, key: &str) -> Option<&Map> {
        self.table(table)?.get(key).map(|row| &**row)
    }

    /// Sets a row of one of the entity's tables, or with `None` deletes it. It is saved as a property is.
    pub fn set_row(&mut self, table: &str, key: &str, row: Option<Map>) -> Result<(), Refusal> {
        self.turn.put_row(table, &key.into(), row, &Expect::Anything)
    }
}
