//! Changes to the columns of many tables at once.

use std::collections::BTreeMap;

use super::{Cell, Db, Storage, quote};
use crate::store::error::Result;

pub enum Alteration {
    Add(String, Storage),
    Rename(String, String),
    /// Leaves the column's values undefined, so every row must be written again.
    Retype(String, Storage),
    Drop(String),
}

/// By the name of the table.
pub type Alterations = BTreeMap<String, Vec<Alteration>>;

pub fn alter(db: &mut Db, mut alterations: Alterations) -> Result<()> {
    if db.dialect().has_schema_text {
        edit_schema_text(db, &mut alterations)?;
    }
    for (table, alteration) in alterations.iter().flat_map(|(table, all)| all.iter().map(move |it| (table, it))) {
        let type_name = db.dialect().type_name;
        let add = |name, storage: &Storage| format!("ADD COLUMN {} {}", quote(name), type_name(*storage));
        let drop = |name| format!("DROP COLUMN {}", quote(name));
        let clauses = match alteration {
            Alteration::Add(name, storage) => vec![add(name, storage)],
            Alteration::Rename(old, new) => vec![format!("RENAME COLUMN {} TO {}", quote(old), quote(new))],
            Alteration::Retype(name, storage) => vec![drop(name), add(name, storage)],
            Alteration::Drop(name) => vec![drop(name)],
        };
        clauses.iter().try_for_each(|clause| db.execute(&format!("ALTER TABLE {} {clause}", quote(table)), &[]))?;
    }
    Ok(())
}

/// After each `ALTER TABLE`, SQLite parses every table's definition again, which is quadratic for a property that all
/// templates inherit. Its manual gives this way to change definitions where the rows stay as they are on disk.
/// A table that an operator's index, trigger or view may name is left in `alterations`.
fn edit_schema_text(db: &mut Db, alterations: &mut Alterations) -> Result<()> {
    let read = |row: &[Cell]| Ok((row[0].to_static(), [1, 2, 3].map(|at| row[at].text().unwrap_or("").to_owned())));
    let objects = db.all("SELECT rowid, type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL", &[], read)?;
    let others = objects.iter().filter(|(_, [kind, name, _])| kind != "table" && !name.starts_with("dormouse_"));
    let others: String = others.map(|(_, [.., sql])| sql.to_lowercase()).collect();
    let mut edits = Vec::new();
    for (row, [_, table, sql]) in objects.into_iter().filter(|(_, [kind, ..])| kind == "table") {
        let wanted = alterations.get(&table).filter(|_| !others.contains(&table.to_lowercase()));
        let edit = |sql, alteration| edited(sql, alteration, db.dialect().type_name);
        if let Some(sql) = wanted.and_then(|all| all.iter().try_fold(sql, edit)) {
            alterations.remove(&table);
            edits.push([row, sql.into()]);
        }
    }
    if edits.is_empty() {
        return Ok(());
    }
    let version = db.one("PRAGMA schema_version", &[], |row| row[0].int::<i32>())?.unwrap_or(0);
    db.execute("PRAGMA writable_schema = ON", &[])?;
    let written =
        edits.iter().try_for_each(|edit| db.execute("UPDATE sqlite_schema SET sql = $2 WHERE rowid = $1", edit));
    let written =
        written.and_then(|()| db.execute(&format!("PRAGMA schema_version = {}", version.wrapping_add(1)), &[]));
    db.execute("PRAGMA writable_schema = RESET", &[]).and(written)
}

/// `None` if the rows must change too, or the definition is not as this server writes them.
fn edited(mut sql: String, alteration: &Alteration, type_name: fn(Storage) -> &'static str) -> Option<String> {
    let end = sql.find(", PRIMARY KEY (\"id\")")?;
    let column = |name: &str| sql[..end].find(&format!(", {} ", quote(name))).map(|at| at + ", ".len());
    let (range, text) = match alteration {
        Alteration::Add(name, storage) => (end..end, format!(", {} {}", quote(name), type_name(*storage))),
        Alteration::Rename(old, new) => column(old).map(|at| (at..at + quote(old).len(), quote(new)))?,
        Alteration::Retype(name, storage) => {
            let at = column(name)? + quote(name).len() + 1;
            (at..at + sql[at..].find(',')?, type_name(*storage).into())
        }
        Alteration::Drop(_) => return None,
    };
    sql.replace_range(range, &text);
    Some(sql)
}
