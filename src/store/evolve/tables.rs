//! Which tables and columns to make, rename and drop.

use std::collections::BTreeMap;

use super::{
    hints,
    rows::Source,
    survey::{Operation, Survey, statement},
};
use crate::{
    model::{Name, Property, Template},
    store::{
        error::{Error, Result},
        format::{Column, ENTITY_COLUMNS, Status, Table},
        goods,
        layout::{EntityTable, encode, storage},
        overflow,
        sql::{
            Cell,
            alter::{Alteration, Alterations, alter},
            quote,
        },
    },
};

/// PostgreSQL cuts a longer name short.
const MAX_NAME_BYTES: usize = 63;

/// With no more columns than this, any row fits a page of PostgreSQL.
const ALWAYS_FITS: usize = 200;

/// What is to be done once every table has its name: first to the columns, and then to the rows.
#[derive(Default)]
struct Work {
    columns: Alterations,
    rows: Vec<Operation>,
}

/// `wanted`, or the nearest name that both databases can take. SQLite's names ignore case.
fn free_name<'a>(wanted: &str, taken: impl Iterator<Item = &'a str> + Clone) -> String {
    let candidate = |number: usize| {
        let ending = if number == 1 { String::new() } else { format!("_{number}") };
        format!("{}{ending}", &wanted[..wanted.floor_char_boundary(MAX_NAME_BYTES - ending.len())])
    };
    let is_free = |name: &String| !taken.clone().any(|other| other.eq_ignore_ascii_case(name));
    (1..).map(candidate).find(is_free).expect("only so many names are taken")
}

impl Survey<'_> {
    pub(super) fn carry_tables(&mut self) -> Result<BTreeMap<Name, Table>> {
        let (saved, definitions) = (self.saved, self.definitions);
        let mut tables = BTreeMap::new();
        let mut sources = BTreeMap::<Name, Vec<Source>>::new();
        for (name, table) in &saved.templates {
            match self.evolved.renames.template(name).cloned() {
                Some(now) if definitions.templates.contains_key(&now) => {
                    // Out of the way first, since another table may be about to take its name.
                    let at = if now == *name {
                        table.name.clone()
                    } else {
                        self.rename_table(&table.name, &format!("old_{}", table.name))
                    };
                    let list = sources.entry(now.clone()).or_default();
                    list.insert(if now == *name { 0 } else { list.len() }, Source { template: name, table, at });
                }
                Some(now) => match self.count(table)? {
                    0 if definitions.templates.contains_key(name) => self.drop_table(&table.name),
                    0 => drop(tables.insert(name.clone(), table.clone())),
                    count => self.problems.push(hints::gone(self.content, "template", &now, &hints::entities(count))),
                },
                None => {
                    let how_many = hints::entities(self.count(table)?);
                    self.step(format!(
                        "Discard the template `{name}`: {how_many}, their items, and the table {}.",
                        table.name
                    ));
                    self.goods_scope.everything = true;
                    let owners = format!("SELECT id FROM {}", quote(&table.name));
                    self.later(move |db| goods::clear_all(db, &owners, &[]));
                    self.drop_table(&table.name);
                }
            }
        }
        let mut work = Work::default();
        for (name, template) in &definitions.templates {
            let table = match sources.get(name) {
                Some(sources) => self.carry_table(name, template, sources, &mut work)?,
                None => self.create_table(name, template),
            };
            tables.insert(name.clone(), table);
        }
        if !work.columns.is_empty() {
            self.later(|db| alter(db, work.columns));
        }
        self.operations.extend(work.rows);
        Ok(tables)
    }

    fn count(&mut self, table: &Table) -> Result<u64> {
        self.count_where(table, "TRUE")
    }

    fn count_where(&mut self, table: &Table, condition: &str) -> Result<u64> {
        let sql = format!("SELECT count(*) FROM {} WHERE {condition}", quote(&table.name));
        Ok(self.db.one(&sql, &[], |row| row[0].int())?.unwrap_or(0))
    }

    fn drop_table(&mut self, name: &str) {
        self.tables.remove(name);
        self.execute(format!("DROP TABLE {}", quote(name)));
    }

    fn rename_table(&mut self, old: &str, wanted: &str) -> String {
        let new = free_name(wanted, self.tables.keys().map(String::as_str));
        let columns = self.tables.remove(old).unwrap_or_default();
        self.tables.insert(new.clone(), columns);
        self.execute(format!("ALTER TABLE {} RENAME TO {}", quote(old), quote(&new)));
        new
    }

    /// Takes a name for a property's column.
    fn new_column(&mut self, table: &str, name: &str, property: &Property) -> Column {
        let columns = self.tables.entry(table.into()).or_default();
        let reserved = ENTITY_COLUMNS.map(|(name, _)| name);
        let name = free_name(name, columns.iter().map(String::as_str).chain(reserved));
        columns.insert(name.clone());
        column_for(name, property)
    }

    fn create_table(&mut self, name: &Name, template: &Template) -> Table {
        let table_name = free_name(&format!("entity_{name}"), self.tables.keys().map(String::as_str));
        self.tables.entry(table_name.clone()).or_default();
        let columns =
            saved(template).map(|(name, property)| (name.clone(), self.new_column(&table_name, name, property)));
        let table = Table { columns: columns.collect(), name: table_name };
        // The constraint is there for its index, which then follows the table through renames.
        self.execute(EntityTable::new(name, template, &table).shape.create(self.db.dialect(), ", UNIQUE (zone, id)"));
        let list: Vec<_> = table.columns.keys().map(|name| format!("`{name}`")).collect();
        let with = if list.is_empty() { String::new() } else { format!(", with {}", list.join(", ")) };
        self.step(format!("Create the table {}{with}.", table.name));
        table
    }

    /// The first source's table becomes the template's. The rows of any others are copied into it.
    fn carry_table(&mut self, name: &Name, template: &Template, sources: &[Source], work: &mut Work) -> Result<Table> {
        let first = &sources[0];
        let mut table = Table { name: first.at.clone(), columns: first.table.columns.clone() };
        if first.template != name {
            table.name = self.rename_table(&first.at, &format!("entity_{name}"));
            self.step(format!(
                "Rename the template `{}` to `{name}`, and its table to {}.",
                first.template, table.name
            ));
        }
        let (mut columns, mut fills) = (Vec::new(), Vec::new());
        for (name, property) in &template.properties {
            fills.extend(self.carry_column(&mut table, name, property, &mut columns));
        }
        // A row that has overflowed, or that a default would make overflow, can only be written whole.
        let rewrite_all = columns.iter().any(|change| matches!(change, Alteration::Retype(..)))
            || !(columns.is_empty() && fills.is_empty())
                && (table.columns.len() > ALWAYS_FITS || self.count_where(first.table, overflow::HAS_OVERFLOWED)? > 0);
        work.rows.extend(fills.into_iter().filter(|_| !rewrite_all));

        let mut retired = Vec::new();
        for (name, column) in &mut table.columns {
            let status = match template.properties.get(name) {
                Some(property) if property.save => continue,
                Some(_) => Status::Unsaved,
                None => Status::Gone,
            };
            if std::mem::replace(&mut column.status, status) == Status::Saved {
                retired.push((name.clone(), column.name.clone()));
            }
        }

        let shape = EntityTable::new(name, template, &table);
        let mut rework = self.rework(first, &shape, template, rewrite_all)?;
        for (_, column) in retired.iter().filter(|(name, _)| !rework.dropped.contains(name)) {
            self.step(format!("Keep the column `{column}` of {}, which is no longer saved to.", table.name));
        }
        for column in rework.dropped.iter().filter_map(|name| table.columns.remove(name)) {
            self.step(format!(
                "Drop the column `{}` of {}, which a migration took from every row.",
                column.name, table.name
            ));
            columns.push(Alteration::Drop(column.name));
        }
        for source in &sources[1..] {
            rework.cells.extend(self.rework(source, &shape, template, true)?.cells);
            self.step(format!("Merge `{}` into `{name}`, and keep its table as {}.", source.template, source.at));
        }
        if !rework.cells.is_empty() {
            work.rows.push(Box::new(move |db| match overflow::save(db, &shape.shape, &rework.cells)?.first() {
                Some((id, cause)) => Err(Error::failed(format!("it rejects the {} {id}: {cause}", shape.template))),
                None => Ok(()),
            }));
        }
        if !columns.is_empty() {
            work.columns.insert(table.name.clone(), columns);
        }
        Ok(table)
    }

    /// Gives what fills the column's empty cells with its default, if it has any.
    fn carry_column(
        &mut self,
        table: &mut Table,
        name: &Name,
        property: &Property,
        changes: &mut Vec<Alteration>,
    ) -> Option<Operation> {
        let place = table.name.clone();
        let was = property.was.as_ref().filter(|_| !table.columns.contains_key(name));
        if let Some(old) = was.and_then(|was| table.columns.remove(was)) {
            let new = self.new_column(&place, name, property).name;
            self.step(format!("Rename the column `{}` of {place} to `{new}`.", old.name));
            changes.push(Alteration::Rename(old.name.clone(), new.clone()));
            table.columns.insert(name.clone(), Column { name: new, ..old });
        }
        if !property.save {
            return None;
        }

        let old = table.columns.remove(name);
        let column = match &old {
            Some(old) => column_for(old.name.clone(), property),
            None => self.new_column(&place, name, property),
        };
        let (quoted, kind) = (quote(&column.name), storage(&property.kind));
        let retyped = old.as_ref().is_some_and(|old| storage(&old.kind) != kind);
        if retyped {
            self.step(format!("Change the type of the column `{}` of {place}.", column.name));
            changes.push(Alteration::Retype(column.name.clone(), kind));
        }
        if old.is_none() {
            changes.push(Alteration::Add(column.name.clone(), kind));
        }
        let mut fill = None;
        if !retyped && old.as_ref().is_none_or(|old| old.status != Status::Saved) {
            let verb = if old.is_some() { "Save again to" } else { "Add" };
            self.step(format!(
                "{verb} the column `{}` of {place}, with the default {}.",
                column.name, property.default
            ));
            if let Some(default) = encode(&property.kind, &property.default).filter(|cell| *cell != Cell::Null) {
                let sql = format!("UPDATE {} SET {quoted} = $1 WHERE {quoted} IS NULL", quote(&place));
                fill = Some(statement(sql, vec![default.to_static()]));
            }
        }
        table.columns.insert(name.clone(), column);
        fill
    }
}

fn saved(template: &Template) -> impl Iterator<Item = (&Name, &Property)> {
    template.properties.iter().filter(|(_, property)| property.save)
}

fn column_for(name: String, Property { kind, min, max, was, .. }: &Property) -> Column {
    Column { name, kind: kind.clone(), min: *min, max: *max, was: was.clone(), status: Status::Saved }
}
