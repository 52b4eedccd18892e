//! An entity's own tables. Python's `[]`, `in`, `get` and `pop` come here as reading and assigning.

use super::commit::give_step;
use crate::{
    items::{Expect, Op, RowQuery},
    model::{Map, Value},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, Power, Scene, changes_nothing, give},
    },
};

/// The most rows that one call gives.
const MAX_LIMIT: u64 = 10_000;

fn row_data(row: &Map) -> Data {
    Data::Dict(row.iter().map(|(field, value)| (field.as_str().into(), value.into())).collect())
}

/// `None` stands for no row.
fn row_of(given: Data, table: &str) -> Result<Option<Map>, Raise> {
    let described = given.describe();
    match given.into_stored().map_err(|why| format!("a row of `{table}` {why}"))? {
        Value::Null => Ok(None),
        Value::Object(row) => Ok(Some(row)),
        _ => Err(Raise::Type(format!("a row of `{table}` must be a dict, not {described}"))),
    }
}

pub fn get(scene: &Scene, table: &str, key: &str) -> Result<Data, Raise> {
    scene.cx.row(table, key).map(row_data).ok_or_else(|| Raise::Attribute(format!("`{table}` has no row `{key}`")))
}

pub fn set(scene: &mut Scene, table: &str, key: &str, row: Data) -> Result<(), Raise> {
    if matches!(scene.power, Power::None) {
        return Err(changes_nothing(&format!("change `{table}`")));
    }
    Ok(scene.cx.set_row(table, key, row_of(row, table)?)?)
}

pub fn method(scene: &mut Scene, name: &str, call: &mut Arguments) -> Answer {
    let table = scene.cx.table(name).ok_or_else(|| Raise::Runtime(format!("the table `{name}` is gone")))?;
    let check_order = |order: &String| match scene.cx.tables()[name].order.iter().any(|field| **field == **order) {
        true => Ok(()),
        false => Err(Raise::Value(format!("`{name}` is not ordered by `{order}`; add that to its `order`"))),
    };
    match call.function.as_str() {
        "__len__" => give(call, Data::Int(table.len() as i64)),
        "rank" => {
            let (key, order) = (call.text("key")?, call.text("order")?);
            check_order(&order)?;
            let rank = table.rank(&key, &order, call.maybe("reverse", Arguments::flag)?.unwrap_or(false));
            give(call, rank.map(|rank| Data::Int(rank as i64)))
        }
        "rows" => {
            let (order, reverse) = (call.maybe("order", Arguments::text)?, call.maybe("reverse", Arguments::flag)?);
            let (limit, offset) =
                (call.maybe("limit", Arguments::count)?.unwrap_or(100), call.maybe("offset", Arguments::count)?);
            order.iter().try_for_each(check_order)?;
            if limit > MAX_LIMIT {
                return Err(format!("rows(): `limit` may be at most {MAX_LIMIT}").into());
            }
            let (reverse, limit, offset) = (reverse.unwrap_or(false), limit as usize, offset.unwrap_or(0) as usize);
            let rows = table.select(&RowQuery { order, reverse, limit, offset, equal: call.rest(Data::into_json)? });
            give(
                call,
                Data::List(
                    rows.into_iter().map(|(key, row)| Data::List(vec![(&**key).into(), row_data(row)])).collect(),
                ),
            )
        }
        other => Err(Raise::Attribute(format!("a table has no method `{other}`; it has get, pop, rows and rank"))),
    }
}

pub fn put(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let table = match call.required("table")? {
        Data::Table(id, name) if id == scene.cx.id() => name,
        Data::Text(name) => name.into(),
        other => return Err(call.wrong("table", "one of `self`'s tables", &other)),
    };
    let (key, row) = (call.text("key")?.into(), row_of(call.required("row")?, &table)?);
    let expect = match call.take("expect").map(|expected| row_of(expected, &table)).transpose()? {
        None => Expect::Anything,
        Some(expected) => expected.map_or(Expect::Absent, Expect::Row),
    };
    give_step(call, &Op::Put { table, key, row, expect })
}
