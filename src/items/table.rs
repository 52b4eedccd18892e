//! An entity's tables, with an index for each field that they are ordered by.

use std::{cmp::Ordering, collections::BTreeMap, sync::Arc};

use crate::model::{Map, Name, Value};

/// The most rows in one table.
pub const MAX_ROWS: usize = 2_000_000;
pub const MAX_KEY_BYTES: usize = 256;

/// A field's value as it sorts. Lists and maps sort as if absent.
#[derive(Clone, Debug)]
enum Sortable {
    Absent,
    Bool(bool),
    /// With the whole number, where a float cannot tell two apart.
    Number(f64, i64),
    Text(Box<str>),
}

impl Sortable {
    fn of(value: Option<&Value>) -> Self {
        match value {
            Some(Value::Bool(flag)) => Self::Bool(*flag),
            Some(Value::Number(number)) => {
                let float = number.as_f64().unwrap_or_default() + 0.0;
                Self::Number(float, number.as_i64().unwrap_or(float as i64))
            }
            Some(Value::String(text)) => Self::Text(text.as_str().into()),
            _ => Self::Absent,
        }
    }

    fn class(&self) -> u8 {
        match self {
            Self::Absent => 0,
            Self::Bool(_) => 1,
            Self::Number(..) => 2,
            Self::Text(_) => 3,
        }
    }
}

impl Ord for Sortable {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(one), Self::Bool(other)) => one.cmp(other),
            (Self::Number(one, whole), Self::Number(other, exact)) => one.total_cmp(other).then(whole.cmp(exact)),
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            _ => self.class().cmp(&other.class()),
        }
    }
}

impl PartialOrd for Sortable {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Sortable {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Sortable {}

/// Rows that tie are in the order of their keys.
type Index = indexset::BTreeSet<(Sortable, Name)>;

#[derive(Default)]
pub struct Table {
    rows: BTreeMap<Name, Arc<Map>>,
    indexes: Vec<(Name, Index)>,
}

/// Which rows to give.
#[derive(Default)]
pub struct RowQuery {
    /// By key, if absent.
    pub order: Option<String>,
    pub reverse: bool,
    pub offset: usize,
    pub limit: usize,
    pub equal: Map,
}

impl Table {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Map>> {
        self.rows.get(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Arc<Map>)> {
        self.rows.iter()
    }

    /// The rows from this key on.
    pub fn starting_at(&self, first: &str) -> impl Iterator<Item = (&Name, &Arc<Map>)> {
        self.rows.range(Name::from(first)..)
    }

    /// Sets a row, or deletes it. Gives the one before.
    pub fn set(&mut self, key: &Name, row: Option<Arc<Map>>) -> Option<Arc<Map>> {
        let before = match row.clone() {
            Some(row) => self.rows.insert(key.clone(), row),
            None => self.rows.remove(key),
        };
        for (field, index) in &mut self.indexes {
            let entry = |row: &Arc<Map>| (Sortable::of(row.get(&**field)), key.clone());
            before.iter().for_each(|before| _ = index.remove(&entry(before)));
            row.iter().for_each(|row| _ = index.insert(entry(row)));
        }
        before
    }

    /// Keeps an index for each of these fields, and no other.
    pub fn order_by(&mut self, fields: &[Name]) {
        self.indexes.retain(|(field, _)| fields.contains(field));
        for field in fields {
            if self.index(field).is_none() {
                let mut entries: Vec<_> =
                    self.iter().map(|(key, row)| (Sortable::of(row.get(&**field)), key.clone())).collect();
                entries.sort_unstable();
                self.indexes.push((field.clone(), entries.into_iter().collect()));
            }
        }
    }

    fn index(&self, field: &str) -> Option<&Index> {
        self.indexes.iter().find(|(indexed, _)| &**indexed == field).map(|(_, index)| index)
    }

    /// From 1, if there is such a row and such an index.
    pub fn rank(&self, key: &str, order: &str, reverse: bool) -> Option<usize> {
        let (key, row) = self.rows.get_key_value(key)?;
        let before = self.index(order)?.rank(&(Sortable::of(row.get(order)), key.clone()));
        Some(if reverse { self.len() - before } else { before + 1 })
    }

    pub fn select(&self, query: &RowQuery) -> Vec<(&Name, &Arc<Map>)> {
        let is_wanted = |(_, row): &(&Name, &Arc<Map>)| {
            query.equal.iter().all(|(field, value)| is_same(row.get(field).unwrap_or(&Value::Null), value))
        };
        // With no filter, an index can jump to the offset.
        let jump = if query.equal.is_empty() && query.order.is_some() { query.offset.min(self.len()) } else { 0 };
        let rows = self.keys(query, jump).filter_map(|key| self.rows.get_key_value(key));
        rows.filter(is_wanted).skip(query.offset.saturating_sub(jump)).take(query.limit).collect()
    }

    /// The keys that may be wanted, in order, less the first `jump`.
    fn keys<'a>(&'a self, query: &RowQuery, jump: usize) -> Box<dyn Iterator<Item = &'a Name> + 'a> {
        let order = query.order.as_deref();
        let ordered = order.and_then(|order| self.index(order));
        let keys: Box<dyn DoubleEndedIterator<Item = &Name>> = match (self.narrowest(&query.equal), ordered) {
            // If many rows match, reading in order fills a page sooner than sorting them all would.
            (Some((index, span)), _)
                if order.is_none()
                    || span.len().pow(2) <= self.len().saturating_mul(query.offset.saturating_add(query.limit)) =>
            {
                let keys = span.filter_map(|at| index.get_index(at)).map(|(_, key)| key);
                match order {
                    None => Box::new(keys),
                    Some(order) => {
                        let mut keys: Vec<_> = keys.collect();
                        keys.sort_by_cached_key(|key| Sortable::of(self.rows[*key].get(order)));
                        Box::new(keys.into_iter())
                    }
                }
            }
            (_, Some(index)) => {
                let span = if query.reverse { 0..self.len() - jump } else { jump..self.len() };
                Box::new(span.filter_map(|at| index.get_index(at)).map(|(_, key)| key))
            }
            (_, None) => Box::new(self.rows.keys()),
        };
        if query.reverse { Box::new(keys.rev()) } else { Box::new(keys) }
    }

    /// Of the indexed fields among these, the one whose value the fewest rows have, and where they are in its index.
    fn narrowest(&self, equal: &Map) -> Option<(&Index, std::ops::Range<usize>)> {
        let spans = equal.iter().filter_map(|(field, value)| {
            let (index, value) = (self.index(field)?, Sortable::of(Some(value)));
            let past_every_key: Name = std::iter::repeat_n(char::MAX, MAX_KEY_BYTES).collect::<String>().into();
            Some((index, index.rank(&(value.clone(), Name::default()))..index.rank(&(value, past_every_key))))
        });
        spans.min_by_key(|(_, span)| span.len())
    }
}

/// Numbers are equal by value, so that `1` meets `1.0`.
pub fn is_same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_f64() != other.is_f64() && one.is_number() && one.as_f64() == other.as_f64())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn queries_and_ranks_agree_with_sorting_every_row() {
        let (mut chance, mut table) = (fastrand::Rng::with_seed(1), Table::default());
        table.order_by(&["points".into()]);
        for round in 0..3000 {
            let row = json!({ "points": chance.i64(-20..20), "team": chance.u8(..4), "odd": chance.bool() });
            table.set(
                &chance.u16(..2000).to_string().into(),
                row.as_object().cloned().filter(|_| chance.u8(..5) > 0).map(Arc::new),
            );
            if round == 100 {
                table.order_by(&["team".into(), "points".into()]);
            }
            if round % 10 > 0 {
                continue;
            }
            let equal = row.as_object().unwrap().clone().into_iter().filter(|_| chance.u8(..3) == 0).collect();
            let order = chance.bool().then(|| "points".to_owned());
            let query = RowQuery {
                order,
                reverse: chance.bool(),
                offset: chance.usize(..30),
                limit: chance.usize(..20),
                equal,
            };
            let mut all: Vec<_> = table.iter().collect();
            all.sort_by_key(|(_, row)| query.order.as_ref().map(|order| row[order].as_i64()));
            if query.reverse {
                all.reverse();
            }
            if let Some((order, (key, _))) = query.order.as_ref().zip(all.get(query.offset)) {
                assert_eq!(table.rank(key, order, query.reverse), Some(query.offset + 1));
            }
            all.retain(|(_, row)| query.equal.iter().all(|(field, value)| row[field] == *value));
            assert_eq!(table.select(&query), all.into_iter().skip(query.offset).take(query.limit).collect::<Vec<_>>());
        }
    }
}
