//! Pages of the history, and its sums over time.

use std::cmp::Reverse;

use super::tables::{self, ENTRIES_IN_A_BLOCK, FLOW, HISTORY, HOUR, MINUTE, OPENING, OPENING_BALANCE, int};
use crate::{
    model::{Flow, HistoryEntry, Id, Millis},
    store::{
        error::Result,
        sql::{Cell, Db},
    },
};

const MOST_BLOCKS_AT_ONCE: i64 = 256;

/// Where a page begins. The opening balances come after the oldest entry.
#[derive(Clone, Copy)]
pub enum Cursor {
    Before(i64),
    Opening(u64),
}

impl Cursor {
    pub const START: Self = Self::Before(i64::MAX);

    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix('o') {
            Some(offset) => offset.parse::<u32>().ok().map(|offset| Self::Opening(offset.into())),
            None => text.parse().ok().map(Self::Before),
        }
    }
}

#[derive(Clone, Default)]
pub struct Filter {
    pub owner: Option<Id>,
    pub item: Option<String>,
    pub id: Option<Id>,
    pub cause: Option<String>,
    pub since: Option<Millis>,
    pub until: Option<Millis>,
}

/// Conditions that must all hold, and their parameters.
#[derive(Clone, Default)]
pub struct Conditions(String, pub Vec<Cell<'static>>);

impl Conditions {
    /// `test` is a column and an operator.
    pub fn and(mut self, test: &str, value: Option<impl Into<Cell<'static>>>) -> Self {
        if let Some(value) = value {
            self.1.push(value.into());
            self.0 += &format!(" AND {test} ${}", self.1.len());
        }
        self
    }

    pub fn sql(&self) -> String {
        format!("TRUE{}", self.0)
    }
}

impl Filter {
    /// All but the owner and the cause, which the two tables keep differently.
    pub fn conditions(&self) -> Conditions {
        let conditions = Conditions::default().and("item =", self.item.clone()).and("id =", self.id);
        conditions.and("at >=", self.since.map(int)).and("at <=", self.until.map(int))
    }
}

/// Newest first, each with the cursor of what follows it.
pub fn page(db: &mut Db, filter: &Filter, cursor: Cursor, most: usize) -> Result<Vec<(HistoryEntry, String)>> {
    let (found, offset) = match cursor {
        Cursor::Before(serial) => (entries(db, filter, serial, most)?, 0),
        Cursor::Opening(offset) => (Vec::new(), offset),
    };
    let mut page: Vec<_> = found.into_iter().map(|(serial, entry)| (entry, serial.to_string())).collect();
    if page.len() < most && filter.cause.as_ref().is_none_or(|cause| cause == OPENING_BALANCE) {
        let (conditions, left) = (filter.conditions().and("owner =", filter.owner), most - page.len());
        let (select, order) = (OPENING.select(), "ORDER BY owner, item, id");
        let sql = format!("{select} WHERE {} {order} LIMIT {left} OFFSET {offset}", conditions.sql());
        let balances = db.all(&sql, &conditions.1, tables::read_opening)?;
        page.extend(balances.into_iter().zip(offset + 1..).map(|(entry, next)| (entry, format!("o{next}"))));
    }
    Ok(page)
}

pub fn entries(db: &mut Db, filter: &Filter, before: i64, most: usize) -> Result<Vec<(i64, HistoryEntry)>> {
    let conditions = filter.conditions().and("cause =", filter.cause.clone());
    let select = HISTORY.select();
    let sides = match filter.owner {
        Some(owner) => ["giver =", "taker ="].map(|side| conditions.clone().and(side, Some(owner))).into(),
        None if filter.id.is_some() => vec![conditions],
        None => {
            let all = conditions.and("serial <", Some(Cell::Int(before)));
            return db.all(
                &format!("{select} WHERE {} ORDER BY serial DESC LIMIT {most}", all.sql()),
                &all.1,
                tables::read,
            );
        }
    };
    let mut end = |order: &str| {
        db.one(&format!("SELECT serial FROM dormouse_history ORDER BY serial {order} LIMIT 1"), &[], |row| {
            row[0].int::<i64>()
        })
    };
    let (Some(first), Some(last)) = (end("ASC")?, end("DESC")?) else { return Ok(Vec::new()) };
    let (first, mut top) = (first / ENTRIES_IN_A_BLOCK, last.min(before) / ENTRIES_IN_A_BLOCK);
    let (mut found, mut span) = (Vec::new(), 1);
    while top >= first && found.len() < most {
        let blocks: Vec<_> = (first.max(top + 1 - span)..=top).map(|block| block.to_string()).collect();
        // The sum keeps the planner from walking the whole table by its key.
        let within = format!("block IN ({}) AND serial + 0 < {before}", blocks.join(", "));
        for side in &sides {
            let sql =
                format!("{select} WHERE {} AND {within} ORDER BY block DESC, serial DESC LIMIT {most}", side.sql());
            found.extend(db.all(&sql, &side.1, tables::read)?);
        }
        (top, span) = (top - span, MOST_BLOCKS_AT_ONCE.min(span * 4));
    }
    found.sort_unstable_by_key(|(serial, _)| Reverse(*serial));
    found.truncate(most);
    Ok(found)
}

/// `step` is a whole number of minutes. Gives one more than `most` if there are too many.
pub fn flows(db: &mut Db, item: Option<String>, span: [Millis; 2], step: Millis, most: usize) -> Result<Vec<Flow>> {
    let stored = if step.is_multiple_of(HOUR) { HOUR } else { MINUTE };
    let conditions = Conditions::default().and("step =", Some(int(stored))).and("item =", item);
    let conditions = conditions.and("at >=", Some(int(span[0] - span[0] % step))).and("at <=", Some(int(span[1])));
    let sums = format!("SELECT at - at % {step}, item, cause, sum(made), sum(destroyed) FROM {}", FLOW.table);
    let sql = format!("{sums} WHERE {} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3 LIMIT {}", conditions.sql(), most + 1);
    let sum = |cell: &Cell| if let Cell::Float(sum) = cell { Ok(*sum as u64) } else { cell.int() };
    db.all(&sql, &conditions.1, |row| {
        let (item, cause) = (row[1].text()?.into(), row[2].text()?.into());
        Ok(Flow { at: row[0].int()?, item, cause, made: sum(&row[3])?, destroyed: sum(&row[4])? })
    })
}
