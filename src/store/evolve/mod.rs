//! Fits saved data to new content. A survey only reads, and lists what to do; a start or a reload then does it.

mod hints;
mod renames;
mod rows;
mod tables;

use std::collections::{BTreeMap, HashMap};

pub use renames::Renames;

use super::{
    error::{Error, Result},
    format::{self, FORMAT, Schema, Tables},
    sql::{Cell, Db, Shape},
    upgrade,
};
use crate::{
    content::Content,
    model::{Definitions, Id, Name, Problem, Values},
    script::Migration,
};

/// What fitting the saved data to new content did, or would do.
#[derive(Debug, Default)]
pub struct Evolved {
    /// The plan, in words.
    pub steps: Vec<String>,
    /// Every saved property, defaults too, of each entity whose values were changed by more than a rename.
    pub migrated: HashMap<Id, Values>,
    /// From `was` and from migrations. Live entities must follow these as their rows did.
    pub renames: Renames,
}

enum Operation {
    Execute(String, Vec<Cell<'static>>),
    Upsert(Shape, Vec<Cell<'static>>),
    Delete(Shape, usize, Vec<Cell<'static>>),
}

pub struct Evolution {
    pub evolved: Evolved,
    /// As it will be afterwards.
    pub schema: Schema,
    /// The one that it was found in.
    format: u32,
    operations: Vec<Operation>,
    schema_changes: bool,
}

impl Evolution {
    pub fn survey(db: &mut Db, content: &Content) -> Result<Self> {
        let (tables, format) = format::inspect(db)?;
        let has_world = format > 0;
        let saved = if has_world { Schema::read(db, &tables)? } else { Schema::default() };
        let mut survey = Survey {
            db,
            content,
            definitions: &content.rules.definitions,
            saved: &saved,
            tables,
            pending: Vec::new(),
            lineage: BTreeMap::new(),
            evolved: Evolved::default(),
            operations: Vec::new(),
            problems: Vec::new(),
        };
        if has_world && format < FORMAT {
            survey.step(format!(
                "Upgrade the database from format {format} to {FORMAT}, which older servers cannot open."
            ));
        }
        survey.choose_migrations(has_world)?;
        survey.gather_renames()?;
        survey.carry_items()?;
        let templates = survey.carry_tables()?;
        survey.carry_zones(&templates)?;
        survey.carry_map_objects()?;
        let Survey { definitions, evolved, operations, problems, .. } = survey;
        if !problems.is_empty() {
            return Err(Error::Problems(problems));
        }
        let players = saved.players.iter().filter_map(|template| evolved.renames.template(template));
        let schema = Schema {
            templates,
            players: players.chain([&definitions.player]).cloned().collect(),
            items: definitions.items.keys().cloned().collect(),
            zones: definitions.zones.keys().cloned().collect(),
        };
        Ok(Self { evolved, schema_changes: schema != saved, schema, format, operations })
    }

    pub fn changes_anything(&self) -> bool {
        self.schema_changes || !self.operations.is_empty()
    }

    /// Must run in the transaction of the survey.
    pub fn apply(&mut self, db: &mut Db) -> Result<()> {
        upgrade::run(db, self.format)?;
        if self.schema_changes {
            self.schema.write(db)?;
        }
        self.operations.drain(..).try_for_each(|operation| match operation {
            Operation::Execute(sql, parameters) => db.execute(&sql, &parameters),
            Operation::Upsert(shape, cells) => db.upsert(&shape, cells),
            Operation::Delete(shape, width, cells) => db.delete(&shape, width, cells),
        })
    }
}

struct Survey<'a> {
    db: &'a mut Db,
    content: &'a Content,
    definitions: &'a Definitions,
    saved: &'a Schema,
    /// As they will be after the operations so far. Those that an upgrade will add are not among them.
    tables: Tables,
    /// The migrations that have not run, in order.
    pending: Vec<&'a Migration>,
    /// For each saved template, all the names that it goes by on the way to today's.
    lineage: BTreeMap<Name, Vec<Name>>,
    evolved: Evolved,
    operations: Vec<Operation>,
    problems: Vec<Problem>,
}

impl Survey<'_> {
    fn step(&mut self, sentence: String) {
        self.evolved.steps.push(sentence);
    }

    fn execute(&mut self, sql: String) {
        self.operations.push(Operation::Execute(sql, Vec::new()));
    }

    fn choose_migrations(&mut self, has_world: bool) -> Result<()> {
        let mut ran = Vec::new();
        if has_world {
            ran = self.db.all("SELECT name FROM migration", &[], |row| row[0].text().map(String::from))?;
        }
        let number = |name: &str| name.split('_').next().map(String::from);
        let migrations = &self.content.migrations;
        for migration in migrations.iter().filter(|migration| !ran.iter().any(|name| name == migration.name())) {
            let name = migration.name();
            let has_file = |name: &str| migrations.iter().any(|migration| migration.name() == name);
            // Running a renamed file again would convert its values twice.
            if let Some(twin) = ran.iter().find(|other| number(other) == number(name) && !has_file(other)) {
                let message = format!(
                    "a migration with this number has already run, as `{twin}`; \
                     give the file that name again, or a new number if it is a new migration"
                );
                self.problems.push(Problem::new(hints::file_of(migration), 1, message));
            }
            self.operations
                .push(Operation::Execute("INSERT INTO migration VALUES ($1)".into(), vec![name.to_owned().into()]));
            if has_world {
                self.step(format!("Run the migration {name}."));
                self.pending.push(migration);
            } else {
                self.step(format!("Count the migration {name} as run, since the database is new."));
            }
        }
        Ok(())
    }
}
