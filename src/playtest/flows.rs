//! Reads each item's sources and sinks, and what bots earned, from a session's history of items.
//!
//! What passes from one bot to another, by hand or by way of a pile, a chest or a parcel, is none of these.

use std::collections::BTreeMap;

use super::{
    economy::{ByCause, Economy, HOUR, add},
    game::Game,
};
use crate::model::{HistoryEntry, HistoryQuery, Id, Millis, Name, Refusal};

const PAGE: usize = 10_000;

/// Oldest first.
fn entries(game: &mut Game) -> Result<Vec<HistoryEntry>, Refusal> {
    game.sim.save();
    let (store, mut all, mut cursor) = (game.sim.world().store().clone(), Vec::new(), None);
    loop {
        let page = game.sim.run(store.history(None, HistoryQuery { cursor, ..HistoryQuery::default() }, PAGE))?;
        cursor = page.last().filter(|_| page.len() == PAGE).map(|(_, next)| next.clone());
        all.extend(page.into_iter().map(|(entry, _)| entry));
        if cursor.is_none() {
            all.reverse();
            return Ok(all);
        }
    }
}

pub fn measure(game: &mut Game, began: Millis, economy: &mut Economy) -> Result<(), Refusal> {
    // For an entity's stock of an item, the cause that last made it. `None` if a bot left it there.
    let mut origins = BTreeMap::<(Id, Name), Option<Name>>::new();
    let mut earnings = BTreeMap::<(Name, Id, Millis), ByCause>::new();
    let starting_goods = format!("{}.inventories", game.sim.world().content().rules.definitions.player);
    let (entries, bots) = (entries(game)?, game.ids());
    for HistoryEntry { at, from, to, item, count, cause, .. } in entries {
        let (count, flows) = (i64::try_from(count).unwrap_or(i64::MAX), economy.items.entry(item.clone()).or_default());
        match (from, to) {
            (None, _) => add(&mut flows.sources, &cause, count),
            (_, None) => add(&mut flows.sinks, &cause, count),
            _ => {}
        }
        let [giver, taker] = [from, to].map(|owner| owner.filter(|owner| bots.contains(owner)));
        let is_scripted = cause.contains(".py:");
        let origin = match from {
            None => Some(cause.clone()).filter(|cause| **cause != starting_goods),
            Some(_) if giver.is_some() => None,
            Some(_) if is_scripted && taker.is_some() => Some(cause.clone()),
            Some(from) => origins.get(&(from, item.clone())).cloned().flatten(),
        };
        let hour = at.saturating_sub(began) / HOUR;
        let mut earn =
            |bot, cause: &str, count| add(earnings.entry((item.clone(), bot, hour)).or_default(), cause, count);
        if let Some(giver) = giver.filter(|_| to.is_none() || is_scripted) {
            earn(giver, &cause, -count);
        }
        match (to, taker, origin) {
            (_, Some(taker), Some(origin)) => earn(taker, &origin, count),
            (Some(to), None, origin) => drop(origins.insert((to, item), origin)),
            _ => {}
        }
    }
    earnings.into_iter().for_each(|((item, ..), by)| economy.offer(item, by));
    Ok(())
}
