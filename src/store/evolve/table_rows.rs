//! Takes the rows of entities' tables through renames and migrations.

use std::{collections::BTreeMap, sync::Arc};

use super::{hints, survey::Survey};
use crate::{
    model::{Id, Name, Problem, TableRow, check_size},
    store::{
        error::{Error, Result},
        sql::quote,
        table_rows,
    },
};

/// What follows `migrate_` in the name of the function that edits a table's rows.
pub fn table_function(template: &str, table: &str) -> String {
    format!("{template}__{table}")
}

impl Survey<'_> {
    pub(super) fn carry_table_rows(&mut self) -> Result<()> {
        let mut changes = BTreeMap::<Id, BTreeMap<(Name, Name), _>>::new();
        for (saved, table) in &self.saved.templates {
            let now =
                self.evolved.renames.template(saved).and_then(|now| self.definitions.templates.get_key_value(now));
            let Some((name, template)) = now else { continue };
            let had = self.saved.entity_tables.get(saved).into_iter().flatten();
            for old in had {
                let renamed = || template.tables.iter().find(|(_, it)| it.was.as_ref() == Some(old));
                let new = template.tables.get_key_value(old).or_else(renamed).map(|(new, _)| new);
                let function = new.map(|new| table_function(name, new)).unwrap_or_default();
                let migrations = self.pending.iter().filter(|migration| migration.templates().contains(&function));
                let migrations: Vec<_> = migrations.copied().collect();
                if new == Some(old) && migrations.is_empty() {
                    continue;
                }
                let (mut rows, theirs) =
                    (Vec::new(), format!("name = $1 AND owner IN (SELECT id FROM {})", quote(&table.name)));
                table_rows::read(self.db, &theirs, &[(**old).into()], |owner, row| rows.push((owner, row)))?;
                let how_many = hints::rows(rows.len() as u64);
                let Some(new) = new.filter(|_| !rows.is_empty()) else {
                    if !rows.is_empty() {
                        self.step(format!("Keep the {how_many} of the table `{old}` of `{name}`, which is gone."));
                    }
                    continue;
                };
                if new != old {
                    self.step(format!("Rename the table `{old}` of `{name}` to `{new}` ({how_many})."));
                }
                let mut edited = 0;
                for (owner, TableRow { key, fields, .. }) in rows {
                    let mut row = fields.as_deref().cloned().unwrap_or_default();
                    for migration in &migrations {
                        let too_large = |why| Problem::new(hints::file_of(migration), 1, format!("the row {why}"));
                        let applied = migration.apply(&function, &mut row);
                        applied.and_then(|()| check_size(&row.clone().into()).map_err(too_large)).map_err(
                            |problem| {
                                let message =
                                    format!("{} (while migrating the row `{key}` of {owner})", problem.message);
                                Error::Problems(vec![Problem { message, ..problem }])
                            },
                        )?;
                    }
                    let differs = fields.as_deref() != Some(&row);
                    edited += u64::from(differs);
                    if differs || new != old {
                        let rows = changes.entry(owner).or_default();
                        rows.insert((old.clone(), key.clone()), None);
                        // A migration deletes a row by emptying it.
                        rows.insert((new.clone(), key), (!(differs && row.is_empty())).then(|| Arc::new(row)));
                    }
                }
                if edited > 0 {
                    self.step(format!("Change {} of the table `{new}` of `{name}`.", hints::rows(edited)));
                }
            }
        }
        for (owner, rows) in &changes {
            let rows = rows.clone().into_iter().map(|((table, key), fields)| TableRow { table, key, fields });
            self.evolved.renames.rows.insert(*owner, rows.collect());
        }
        if !changes.is_empty() {
            self.later(move |db| table_rows::write(db, changes.iter().map(|(id, rows)| (*id, false, rows))).map(drop));
        }
        Ok(())
    }
}
