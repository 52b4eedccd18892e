//! Waiting changes to the tables that every world has, merged by key.

use std::collections::BTreeMap;

use super::{
    error::{Error, Result},
    sql::{Cell, Db},
    upgrade,
};
use crate::model::{Field, Row};

/// A key sorts before the longer ones that begin with it, and `None` deletes them all.
type Changes = BTreeMap<Vec<Field>, Option<Vec<Field>>>;

#[derive(Default)]
pub struct Rows(BTreeMap<&'static str, Changes>);

impl Rows {
    pub fn len(&self) -> usize {
        self.0.values().map(Changes::len).sum()
    }

    pub fn add(&mut self, Row { table, key, rest }: Row) {
        let changes = self.0.entry(table).or_default();
        if rest.is_none() {
            let covered = changes.range(key.clone()..).map(|(key, _)| key).take_while(|other| other.starts_with(&key));
            covered.cloned().collect::<Vec<_>>().iter().for_each(|key| drop(changes.remove(key)));
        }
        changes.insert(key, rest);
    }

    pub fn absorb(&mut self, newer: Self) {
        for (table, changes) in newer.0 {
            changes.into_iter().for_each(|(key, rest)| self.add(Row { table, key, rest }));
        }
    }

    pub fn write(&self, db: &mut Db) -> Result<()> {
        for (table, changes) in &self.0 {
            let shape = upgrade::shape(table).ok_or_else(|| Error::failed(format!("there is no table {table}")))?;
            for width in 1..=shape.keys() {
                let deleted = changes.iter().filter(|(key, rest)| rest.is_none() && key.len() == width);
                db.delete(shape, width, deleted.flat_map(|(key, _)| key).map(cell))?;
            }
            let put = changes.iter().filter_map(|(key, rest)| Some(key.iter().chain(rest.as_ref()?)));
            db.upsert(shape, put.flatten().map(cell))?;
        }
        Ok(())
    }
}

fn cell(field: &Field) -> Cell<'_> {
    match field {
        Field::Null => Cell::Null,
        Field::Int(number) => Cell::Int(*number),
        Field::Text(text) => (**text).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sql::{Pulse, sqlite::Sqlite};

    #[test]
    fn merged_changes_leave_what_they_would_one_by_one() {
        for seed in 0..50 {
            let mut chance = fastrand::Rng::with_seed(seed);
            let [mut merged, mut singly] =
                [(); 2].map(|()| Db::new(Box::new(Sqlite::in_memory(None).unwrap()), Pulse::default()));
            [&mut merged, &mut singly].into_iter().for_each(|db| upgrade::run(db, 0).unwrap());
            for _ in 0..3 {
                let mut batches = [Rows::default(), Rows::default()];
                for step in 0..20 {
                    let key = [(); 3].map(|()| Field::from(["a", "b"][chance.usize(..2)]));
                    let row = match chance.usize(..12) {
                        width @ 1..=3 => Row::delete("item", &key[..width]),
                        _ => Row::put("item", key, [chance.i64(..).into()]),
                    };
                    let mut alone = Rows::default();
                    alone.add((*row).clone());
                    alone.write(&mut singly).unwrap();
                    batches[step / 10].add(*row);
                }
                let [mut older, newer] = batches;
                older.absorb(newer);
                older.write(&mut merged).unwrap();
            }
            let dump = |db: &mut Db| db.all("SELECT * FROM item", &[], |row| Ok(format!("{row:?}"))).unwrap();
            assert_eq!(dump(&mut merged), dump(&mut singly), "seed {seed}");
        }
    }
}
