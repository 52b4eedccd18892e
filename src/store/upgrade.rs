//! What each format adds to the one before. A new database is made by the same steps, from nothing.
//!
//! Templates own the table names that begin with `entity_` or `old_`. Since format 2, all others begin `dormouse_`.

use std::sync::LazyLock;

use super::{
    accounts,
    copies::COPY,
    error::Result,
    format::{self, ACCOUNT, Claim, FORMAT, ITEM, MAP_OBJECT, META, MIGRATION, Schema, TOKEN},
    history,
    painted::PAINTED,
    parcel_rows::PARCEL,
    sql::{Db, Shape, Storage, quote},
    staff_tables,
    table_rows::TABLE_ROW,
    uniques::UNIQUE_ITEM,
};

enum Step {
    /// With any further constraints, each after a comma.
    Table(&'static LazyLock<Shape>, &'static str),
    /// On these columns, which are separated by commas.
    Index(&'static LazyLock<Shape>, &'static str),
    /// The table's name and the new column's. It is null in the rows that exist.
    Column(&'static str, &'static str, Storage),
    /// Writes the rows that a format begins with.
    Fill(fn(&mut Db) -> Result<()>),
}

/// A format that has been released is never changed.
static FORMATS: [&[Step]; FORMAT as usize] = [
    &[
        Step::Table(&META, ""),
        Step::Table(&ITEM, ""),
        Step::Table(&MAP_OBJECT, ""),
        Step::Table(&ACCOUNT, ", UNIQUE (name_key)"),
        Step::Table(&TOKEN, ", UNIQUE (account, serial)"),
        Step::Table(&MIGRATION, ""),
        Step::Fill(|db| Claim::default().write(db).and_then(|()| Schema::default().write(db))),
    ],
    &[
        Step::Table(&format::OCCUPANCY, ""),
        // Items.
        Step::Table(&UNIQUE_ITEM, ""),
        Step::Index(&UNIQUE_ITEM, "owner"),
        // Tables and parcels.
        Step::Table(&TABLE_ROW, ""),
        Step::Table(&PARCEL, ""),
        // Copies of zones, and painted tiles.
        Step::Table(&PAINTED, ""),
        Step::Table(&COPY, ""),
        Step::Index(&COPY, "open, name"),
        // Accounts.
        Step::Column("token", "issued", Storage::Int),
        Step::Table(&accounts::tables::ENDED_TOKEN, ""),
        Step::Table(&accounts::tables::IDENTITY, ""),
        Step::Index(&accounts::tables::IDENTITY, "account"),
        Step::Table(&accounts::tables::LIKENESS, ""),
        Step::Index(&accounts::tables::LIKENESS, "account"),
        Step::Fill(accounts::tables::upgrade),
        // Staff and hooks.
        Step::Table(&staff_tables::DELETED, ""),
        Step::Table(&staff_tables::MEMBER, ", UNIQUE (hash)"),
        Step::Table(&staff_tables::SANCTION, ""),
        Step::Table(&staff_tables::LOG, ""),
        Step::Index(&staff_tables::LOG, "subject, key"),
        Step::Index(&staff_tables::LOG, "member, key"),
        Step::Fill(staff_tables::index_deposits),
        Step::Table(&super::hooks::NOTIFICATION, ""),
        Step::Index(&super::hooks::NOTIFICATION, "hook, due, id"),
        // History.
        Step::Table(&history::tables::HISTORY, ""),
        Step::Table(&history::tables::OPENING, ""),
        Step::Table(&history::tables::FLOW, ""),
        Step::Table(&history::tables::WRITTEN, ""),
        Step::Fill(history::tables::create_indexes),
        Step::Fill(history::balances::open),
    ],
];

/// One of the tables that every world has.
pub fn shape(table: &str) -> Option<&'static Shape> {
    FORMATS.iter().copied().flatten().find_map(|step| match *step {
        Step::Table(shape, _) if shape.table.trim_matches('"') == table => Some(&**shape),
        _ => None,
    })
}

/// Brings a database to today's format, within the caller's transaction. An empty one has format 0.
pub fn run(db: &mut Db, from: u32) -> Result<()> {
    if from == FORMAT {
        return Ok(());
    }
    for step in FORMATS[from as usize..].iter().copied().flatten() {
        match step {
            Step::Table(shape, more) => db.execute(&shape.create(db.dialect(), more), &[])?,
            Step::Index(shape, columns) => db.execute(&shape.index(columns), &[])?,
            Step::Column(table, name, storage) => {
                let kind = (db.dialect().type_name)(*storage);
                db.execute(&format!("ALTER TABLE {} ADD COLUMN {} {kind}", quote(table), quote(name)), &[])?;
            }
            Step::Fill(fill) => fill(db)?,
        }
    }
    format::put(db, "format", FORMAT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sql::{Pulse, sqlite::Sqlite};

    #[test]
    fn no_table_or_index_since_the_first_format_can_have_a_templates_name() {
        let mut db = Db::new(Box::new(Sqlite::in_memory(None).unwrap()), Pulse::default());
        run(&mut db, 0).unwrap();
        let others = "SELECT name FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'dormouse_*' ORDER BY 1";
        let names = db.all(others, &[], |row| row[0].text().map(String::from)).unwrap();
        assert_eq!(names, ["account", "item", "map_object", "migration", "token"]);
    }
}
