//! What the parts of a survey share: what is saved, what is wanted, and what has been decided so far.

use std::collections::{BTreeMap, HashMap};

use super::holdings::GoodsScope;
use super::names::{Names, Renames};
use crate::{
    content::Content,
    model::{Definitions, Holding, Id, Name, Problem, Values},
    script::Migration,
    store::{
        error::Result,
        format::{Schema, Tables},
        goods,
        sql::{Cell, Db},
    },
};

/// What fitting the saved data to new content did, or would do.
#[derive(Debug, Default)]
pub struct Evolved {
    /// The plan, in words.
    pub steps: Vec<String>,
    /// Every saved property, defaults too, of each entity whose values were changed by more than a rename.
    pub migrated: HashMap<Id, Values>,
    /// From `was`, migrations and the maps. Live entities must follow these as their rows did.
    pub renames: Renames,
}

/// It finds the database in today's format, as the operations before it left it.
pub type Operation = Box<dyn FnOnce(&mut Db) -> Result<()> + Send>;

pub fn statement(sql: String, parameters: Vec<Cell<'static>>) -> Operation {
    Box::new(move |db| db.execute(&sql, &parameters))
}

pub struct Survey<'a> {
    pub db: &'a mut Db,
    pub content: &'a Content,
    pub definitions: &'a Definitions,
    pub saved: &'a Schema,
    /// As they will be after the operations so far. Those that an upgrade will add are not among them.
    pub tables: Tables,
    /// The migrations that have not run, in order.
    pub pending: Vec<&'a Migration>,
    /// What each of them says in `migrate__names`, with its file.
    pub rounds: Vec<(String, Names)>,
    /// For each saved template, all the names that it goes by on the way to today's.
    pub lineage: BTreeMap<Name, Vec<Name>>,
    pub evolved: Evolved,
    pub operations: Vec<Operation>,
    pub goods_scope: GoodsScope,
    /// As in the schema.
    pub minted: u64,
    /// The copies of zones that are saved, each with whether it is open. Empty if no map or name can have changed.
    pub copies: BTreeMap<Name, bool>,
    pub problems: Vec<Problem>,
}

impl Survey<'_> {
    /// What gives the holdings that meet a condition, in the format that the database has now.
    pub fn goods_reader<F: FnMut(Id, Holding)>(&self) -> fn(&mut Db, &str, &[Cell], F) -> Result<()> {
        if self.tables.contains_key("dormouse_unique_item") { goods::each } else { goods::each_stack }
    }

    pub fn has_table_rows(&self) -> bool {
        self.tables.contains_key("dormouse_table_row")
    }

    pub fn step(&mut self, sentence: String) {
        self.evolved.steps.push(sentence);
    }

    pub fn execute(&mut self, sql: String) {
        self.operations.push(statement(sql, Vec::new()));
    }

    pub fn later(&mut self, operation: impl FnOnce(&mut Db) -> Result<()> + Send + 'static) {
        self.operations.push(Box::new(operation));
    }
}
