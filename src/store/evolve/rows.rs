//! Takes each saved row through renames and migrations, and holds the result to today's types.

use std::collections::{BTreeMap, BTreeSet};

use super::{hints, misfits::Misfits, survey::Survey};
use crate::{
    model::{Map, Name, Problem, Property, Template, Values, suggest},
    script::Migration,
    store::{
        error::{Error, Result},
        format::{Column, ENTITY_COLUMNS, Status, Table},
        layout::{EntityTable, decode, encode, stored_shape},
        overflow,
        sql::Cell,
    },
};

/// A saved table whose rows belong to one of today's templates.
pub struct Source<'a> {
    pub template: &'a Name,
    pub table: &'a Table,
    /// The table's name once the operations so far are done.
    pub at: String,
}

#[derive(Default)]
pub struct Rework {
    /// The rows to write, in today's shape.
    pub cells: Vec<Cell<'static>>,
    /// The old columns that migrations took from every row.
    pub dropped: BTreeSet<Name>,
}

/// How the rows of one source become rows of today's template.
struct Recipe<'a> {
    template: &'a Template,
    columns: &'a BTreeMap<Name, Column>,
    /// Each with the template name that its function goes by.
    migrations: Vec<(&'a Migration, &'a Name)>,
}

impl<'a> Recipe<'a> {
    /// The column that a property's values come from.
    fn origin(&self, name: &Name, property: &Property) -> Option<&Column> {
        self.columns.get(name).or_else(|| self.columns.get(property.was.as_ref()?))
    }

    /// A `was` that is new, though both columns exist: the rename was first released without it, or rolled back.
    fn late_was(&self, name: &Name, property: &'a Property) -> Option<&'a Name> {
        let own = self.columns.get(name).filter(|own| own.was != property.was || own.status != Status::Saved);
        own.and(property.was.as_ref()).filter(|was| self.columns.contains_key(*was))
    }

    fn saved(&self) -> impl Iterator<Item = (&'a Name, &'a Property)> {
        self.template.properties.iter().filter(|(_, property)| property.save)
    }

    fn must_look(&self) -> bool {
        let differs = |old: &Column, new: &Property| {
            (&old.kind, old.min, old.max, old.status) != (&new.kind, new.min, new.max, Status::Saved)
        };
        !self.migrations.is_empty()
            || self.saved().any(|(name, property)| {
                self.late_was(name, property).is_some()
                    || self.origin(name, property).is_some_and(|old| differs(old, property))
            })
    }

    /// A row under today's names, old columns included, and whether a live entity would lack some of its values.
    fn read(&self, cells: &[Cell]) -> (Map, bool) {
        let value =
            |((name, column), cell): ((&Name, &Column), _)| (name.to_string(), decode(&column.kind, cell).into());
        let mut row: Map = self.columns.iter().zip(cells).map(value).collect();
        let mut revived = false;
        for (name, property) in &self.template.properties {
            let own = row.remove(&**name).or_else(|| row.remove(&**property.was.as_ref()?));
            if !property.save {
                row.extend(own.map(|value| (name.to_string(), value)));
                continue;
            }
            let status = self.origin(name, property).map(|column| column.status);
            let mut value = own.filter(|value| !value.is_null()).unwrap_or_else(|| property.default.clone());
            revived |= status == Some(Status::Gone) && value != property.default;
            let older = self.late_was(name, property).and_then(|was| row.get(&**was)).filter(|older| !older.is_null());
            if let Some(older) = older.filter(|_| value == property.default || status != Some(Status::Saved)) {
                (value, revived) = (older.clone(), true);
            }
            row.insert(name.to_string(), value);
        }
        (row, revived)
    }

    /// A renamed property answers to both names, since a migration may be older or newer than the rename.
    fn migrate(&self, row: &mut Map) -> Result<(), Problem> {
        for (migration, template) in &self.migrations {
            let twins = self.saved().filter_map(|(name, property)| Some((name, property.was.as_ref()?)));
            let twins = twins.filter(|(_, was)| !row.contains_key(&***was));
            let twins: Vec<_> = twins.filter_map(|(name, was)| Some((name, was, row.get(&**name)?.clone()))).collect();
            row.extend(twins.iter().map(|(_, was, value)| (was.to_string(), value.clone())));
            migration.apply(template, row)?;
            for (name, was, before) in twins {
                if let Some(edited) = row.remove(&**was).filter(|_| row.get(&**name) == Some(&before)) {
                    row.insert(name.to_string(), edited);
                }
            }
        }
        Ok(())
    }
}

impl Survey<'_> {
    /// Reads the source only if something about it changed. With `all`, unchanged rows are written too.
    pub(super) fn rework(
        &mut self,
        source: &Source,
        to: &EntityTable,
        template: &Template,
        all: bool,
    ) -> Result<Rework> {
        let (columns, names) = (&source.table.columns, &self.lineage[source.template]);
        let functions = self.pending.iter().flat_map(|migration| {
            let defined = migration.templates();
            names
                .iter()
                .filter(move |name| defined.iter().any(|other| **other == ***name))
                .map(|name| (*migration, name))
        });
        let recipe = Recipe { template, columns, migrations: functions.collect() };
        let mut rework = Rework::default();
        if !all && !recipe.must_look() {
            return Ok(rework);
        }

        let mut misfits = BTreeMap::<&Name, Misfits>::new();
        let (mut old_keys, mut left_over) = (BTreeSet::new(), BTreeSet::new());
        let mut changed = 0;
        let stored = stored_shape(source.table);
        self.db.each(&stored.select(), &[], |cells| {
            let cells = overflow::unpack(&stored, cells)?;
            let (id, (fixed, cells)) = (cells[0].id()?, cells.split_at(ENTITY_COLUMNS.len()));
            let (before, revived) = recipe.read(cells);
            let mut row = before.clone();
            recipe.migrate(&mut row).map_err(|problem| {
                let message = format!("{} (while migrating the {} {id})", problem.message, to.template);
                Error::Problems(vec![Problem { message, ..problem }])
            })?;

            let mut values = Values::new();
            let mut edited = false;
            for (name, property) in &to.properties {
                let value = row.remove(&**name).unwrap_or_else(|| property.default.clone());
                edited |= Some(&value) != before.get(&**name);
                match property.admit(value) {
                    Ok(value) => drop(values.insert(name.clone(), value)),
                    Err(fault) => misfits.entry(name).or_default().note(fault, id),
                }
            }
            if old_keys.is_empty() {
                old_keys.extend(before.into_iter().map(|(key, _)| key));
            }
            left_over.extend(row.into_iter().map(|(key, _)| key));
            if !misfits.is_empty() {
                return Ok(());
            }
            if all || edited || revived {
                let saved = to.properties.iter().map(|(name, property)| encode(&property.kind, &values[name]));
                rework.cells.extend(fixed.iter().map(Cell::to_static));
                rework.cells.extend(saved.map(|cell| cell.map_or(Cell::Null, |cell| cell.to_static())));
            }
            if edited || revived {
                changed += 1;
                self.evolved.migrated.insert(id, values);
            }
            Ok(())
        })?;

        let is_saved = |key: &str| to.properties.iter().any(|(name, _)| **name == *key);
        let taken = old_keys.iter().filter(|key| !is_saved(key) && !left_over.contains(*key));
        rework.dropped = taken.map(|key| Name::from(&**key)).collect();
        let last = recipe.migrations.last().map(|(migration, _)| hints::file_of(migration)).unwrap_or_default();
        for key in left_over.difference(&old_keys) {
            let hint = suggest(key, to.properties.iter().map(|(name, _)| name));
            let message =
                format!("migrations leave `{key}` in a row, but `{}` has no such saved property{hint}", to.template);
            self.problems.push(Problem::new(&last, 1, message));
        }
        for (name, misfits) in misfits {
            let what = format!("{} of `{}`", hints::entities(misfits.count), to.template);
            let message =
                misfits.describe(!last.is_empty(), &what, &to.template, name, &hints::next_migration(self.content));
            self.problems.push(hints::at_property(self.content, &to.template, name, message));
        }
        if changed > 0 {
            self.step(format!("Change values in {} of `{}`.", hints::entities(changed), to.template));
        }
        Ok(rework)
    }
}
