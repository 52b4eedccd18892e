//! Changes to an entity's own tables.

use std::sync::Arc;

use crate::{
    entity::{Edit, Turn},
    items::{Expect, MAX_KEY_BYTES, MAX_ROWS, Table},
    model::{Map, Name, Refusal, TableDefinition, TableRow, Value, check_size},
};

impl Turn<'_> {
    /// Fills the tables. With `unsaved`, the database does not have these rows yet.
    pub fn load_rows(&mut self, rows: Vec<TableRow>, unsaved: bool) {
        for TableRow { table, key, fields } in rows {
            match unsaved {
                true => self.write_row(&table, &key, fields),
                false => drop(self.table_mut(&table).set(&key, fields)),
            }
        }
        self.fit_tables();
    }

    /// Follows each table's `was` and `order`. The rows of one that is no longer declared stay, unseen.
    pub fn fit_tables(&mut self) {
        let blueprint = self.entity.blueprint.clone();
        for (name, TableDefinition { order, was }) in &blueprint.template.tables {
            if let Some((was, old)) = was.as_ref().and_then(|was| Some((was, self.entity.table(was)?))) {
                for (key, row) in old.iter().map(|(key, row)| (key.clone(), row.clone())).collect::<Vec<_>>() {
                    self.write_row(was, &key, None);
                    self.write_row(name, &key, Some(row));
                }
            }
            self.table_mut(name).order_by(order);
        }
    }

    pub fn table_mut(&mut self, name: &Name) -> &mut Table {
        self.entity.extras().tables.entry(name.clone()).or_default()
    }

    /// Sets a row, or deletes it.
    pub fn put_row(&mut self, table: &str, key: &Name, row: Option<Map>, expect: &Expect) -> Result<(), Refusal> {
        let blueprint = self.entity.blueprint.clone();
        let (name, _) = blueprint.table(table).map_err(Refusal::bad_request)?;
        if key.len() > MAX_KEY_BYTES || key.contains('\0') {
            return Err(Refusal::bad_request(format!(
                "a key of `{name}` may be at most {MAX_KEY_BYTES} bytes, with no NUL"
            )));
        }
        let row = row.map(Value::Object);
        row.iter().try_for_each(check_size).map_err(|why| Refusal::bad_request(format!("a row of `{name}` {why}")))?;
        let table = self.table_mut(name);
        let before = table.get(key);
        match expect {
            Expect::Absent if before.is_some() => return Err(Refusal::word("changed")),
            Expect::Row(expected) if before.is_none_or(|before| **before != *expected) => {
                return Err(Refusal::word("changed"));
            }
            _ if before.is_none() && row.is_some() && table.len() >= MAX_ROWS => {
                return Err(Refusal::new("not_allowed", format!("the table `{name}` already has {MAX_ROWS} rows")));
            }
            _ => {}
        }
        let row = row.and_then(|row| if let Value::Object(fields) = row { Some(Arc::new(fields)) } else { None });
        self.write_row(name, key, row);
        Ok(())
    }

    fn write_row(&mut self, table: &Name, key: &Name, fields: Option<Arc<Map>>) {
        let before = self.table_mut(table).set(key, fields.clone());
        self.out.edits.push(Edit::Row { after: TableRow { table: table.clone(), key: key.clone(), fields }, before });
    }
}
