//! Fits saved data to new content. A survey only reads, and lists what to do; a start or a reload then does it.

mod contents;
mod ground;
mod hints;
mod holdings;
mod items;
mod misfits;
mod names;
mod objects;
mod renames;
mod rows;
mod survey;
mod table_rows;
mod tables;

use std::collections::BTreeMap;

pub use names::Renames;
pub use survey::Evolved;

use self::{
    holdings::GoodsScope,
    survey::{Operation, Survey},
};
use super::{
    copies::COPY,
    error::{Error, Result},
    format::{self, FORMAT, Schema},
    occupancy,
    sql::{Cell, Db},
    upgrade,
};
use crate::{
    content::Content,
    model::{COPY_TABLE, Name},
};

pub struct Evolution {
    pub evolved: Evolved,
    /// As it will be afterwards.
    pub schema: Schema,
    /// The one that it was found in.
    format: u32,
    operations: Vec<Operation>,
    goods_scope: GoodsScope,
    schema_changes: bool,
}

impl Evolution {
    pub fn survey(db: &mut Db, content: &Content) -> Result<Self> {
        let (tables, format) = format::inspect(db)?;
        let has_world = format > 0;
        let saved = if has_world { Schema::read(db, &tables)? } else { Schema::default() };
        let mut survey = Survey {
            copies: BTreeMap::new(),
            db,
            content,
            definitions: &content.rules.definitions,
            saved: &saved,
            tables,
            pending: Vec::new(),
            rounds: Vec::new(),
            lineage: BTreeMap::new(),
            evolved: Evolved::default(),
            operations: Vec::new(),
            goods_scope: GoodsScope::default(),
            minted: saved.minted,
            problems: Vec::new(),
        };
        if has_world && format < FORMAT {
            survey.step(format!(
                "Upgrade the database from format {format} to {FORMAT}, which older servers cannot open."
            ));
        }
        let grounds = ground::grounds(content);
        survey.choose_migrations(has_world)?;
        // There may be a great many, and most changes do not concern them.
        if survey.tables.contains_key(COPY_TABLE) && (!survey.pending.is_empty() || grounds != saved.grounds) {
            let read = |row: &[Cell]| Ok((Name::from(row[0].text()?), row[1].int::<i64>()? == 1));
            survey.copies.extend(survey.db.all(&COPY.select(), &[], read)?);
        }
        survey.gather_renames()?;
        survey.carry_items()?;
        survey.carry_table_rows()?;
        let templates = survey.carry_tables()?;
        survey.carry_ground(&grounds, &templates)?;
        survey.carry_zones(&templates)?;
        survey.carry_painted()?;
        survey.rename_objects()?;
        survey.carry_objects(&templates)?;
        let Survey { definitions, evolved, operations, goods_scope, minted, problems, .. } = survey;
        if !problems.is_empty() {
            return Err(Error::Problems(problems));
        }
        let players = saved.players.iter().filter_map(|template| evolved.renames.template(template));
        let schema = Schema {
            templates,
            players: players.chain([&definitions.player]).cloned().collect(),
            items: definitions.items.keys().cloned().collect(),
            zones: definitions.zones.keys().cloned().collect(),
            grounds,
            item_properties: (definitions.items.iter().filter(|(_, item)| item.is_unique()))
                .map(|(name, item)| (name.clone(), item.properties.clone()))
                .collect(),
            entity_tables: (definitions.templates.iter().filter(|(_, template)| !template.tables.is_empty()))
                .map(|(name, template)| (name.clone(), template.tables.keys().cloned().collect()))
                .collect(),
            minted,
        };
        Ok(Self { evolved, schema_changes: schema != saved, schema, format, operations, goods_scope })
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
        let operate = |db: &mut Db| self.operations.drain(..).try_for_each(|operation| operation(db));
        self.evolved.renames.goods = self.goods_scope.watch(db, operate)?;
        occupancy::rebuild(db, &self.schema)
    }
}
