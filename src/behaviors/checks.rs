//! Checks that several behaviors make of their settings and requests.

use std::ops::RangeInclusive;

use crate::{
    entity::{Asker, BadSetting, Cx},
    model::{Definitions, Goods, MAX_COUNT, MAX_DURATION, Millis, Name, Refusal},
};

pub fn within(key: &str, value: impl Into<u64>, range: RangeInclusive<u64>) -> Result<(), BadSetting> {
    let value = value.into();
    require(range.contains(&value), || {
        BadSetting::new(key, format!("must be from {} to {}, not {value}", range.start(), range.end()))
    })
}

pub fn duration(key: &str, ms: impl Into<Option<Millis>>) -> Result<(), BadSetting> {
    ms.into().map_or(Ok(()), |ms| within(key, ms, 0..=MAX_DURATION))
}

pub fn item(key: &str, item: Option<&Name>, world: &Definitions) -> Result<(), BadSetting> {
    item.map_or(Ok(()), |item| world.item(item).map(drop).map_err(|unknown| BadSetting::new(key, unknown)))
}

pub fn goods(key: &str, goods: &Goods, world: &Definitions) -> Result<(), BadSetting> {
    world.check_goods(goods).map_err(|wrong| BadSetting::new(key, wrong))
}

pub fn require<E>(holds: bool, otherwise: impl FnOnce() -> E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

pub fn refuse_unless(holds: bool, word: &'static str) -> Result<(), Refusal> {
    require(holds, || Refusal::word(word))
}

pub fn reach<S>(asker: &Asker, cx: &Cx<S>) -> Result<(), Refusal> {
    refuse_unless(cx.is_in_reach(asker.tile()), "too_far")
}

/// Goods that a client named: known items or unique ones' ids, each with a count that means something.
pub fn asked_goods(goods: &Goods, world: &Definitions) -> Result<(), Refusal> {
    let is_sensible = goods.values().all(|count| (1..=MAX_COUNT).contains(count));
    require(is_sensible, || Refusal::bad_request(format!("a count must be from 1 to {MAX_COUNT}")))?;
    goods.iter().try_for_each(|(key, count)| world.check_key(key, *count)).map_err(Refusal::bad_request)
}

/// One of an item, or nothing.
pub fn one(item: Option<&Name>) -> Goods {
    item.map(|item| (item.clone(), 1)).into_iter().collect()
}
