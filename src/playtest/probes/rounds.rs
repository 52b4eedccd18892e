//! Looks, on paper, for trades that together use up nothing and leave some item over.

use std::collections::BTreeMap;

use crate::{model::Name, playtest::game::sum};

/// The most visits in one round.
const MOST_VISITS: i64 = 200;

/// How many sums are tried from one first trade.
const EFFORT: usize = 3000;

/// What a trade can use up or supply.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    /// In the player's bag.
    Item(Name),
    /// Such as a shop's stock, or a flag's having one value.
    Other(String),
}

pub type Effect = BTreeMap<Resource, i64>;

/// Trades by their index, each with how often, in an order that supplies each one before it is done.
pub type Round = Vec<(usize, i64)>;

pub struct Search<'a> {
    trades: &'a [Effect],
    suppliers: BTreeMap<&'a Resource, Vec<usize>>,
}

impl<'a> Search<'a> {
    pub fn new(trades: &'a [Effect]) -> Self {
        let mut suppliers = BTreeMap::<_, Vec<_>>::new();
        for (at, trade) in trades.iter().enumerate() {
            trade
                .iter()
                .filter(|(_, count)| **count > 0)
                .for_each(|(resource, _)| suppliers.entry(resource).or_default().push(at));
        }
        Self { trades, suppliers }
    }

    /// Rounds of just so many different trades that end with `last`, and leave over some of what it gives.
    pub fn rounds(&self, last: usize, trades: usize, goes_with: &dyn Fn(&Round, usize) -> bool) -> Vec<Round> {
        let (mut found, mut pending) = (Vec::new(), vec![(self.trades[last].clone(), vec![(last, 1)])]);
        for _ in 0..EFFORT {
            let Some((net, round)) = pending.pop() else { break };
            let gives = |resource: &Resource| {
                matches!(resource, Resource::Item(_)) && self.trades[last].get(resource) > Some(&0)
            };
            if !net.iter().any(|(resource, count)| *count > 0 && gives(resource)) {
                continue;
            }
            let Some((lacking, need)) = net.iter().find(|(_, count)| **count < 0) else {
                found.extend((round.len() == trades).then_some(round));
                continue;
            };
            let suppliers = self.suppliers.get(lacking).into_iter().flatten().rev().filter(|_| round.len() < trades);
            for &next in
                suppliers.filter(|next| round.iter().all(|(used, _)| used != *next) && goes_with(&round, **next))
            {
                let (need, supply) = (need.saturating_neg(), self.trades[next][lacking]);
                let common = gcd(need, supply);
                // Either the round so far is repeated until nothing is spare, or the supplier leaves some over.
                let mut ways = vec![(1, (need - 1) / supply + 1), (supply / common, need / common)];
                ways.dedup();
                for (scale, times) in ways.into_iter().filter(|(scale, times)| *scale.max(times) <= MOST_VISITS) {
                    let longer: Round =
                        [(next, times)].into_iter().chain(round.iter().map(|(at, n)| (*at, n * scale))).collect();
                    if longer.iter().map(|(_, times)| times).sum::<i64>() <= MOST_VISITS {
                        pending.push((sum(&sum(&Effect::new(), &net, scale), &self.trades[next], times), longer));
                    }
                }
            }
        }
        found.sort_by_key(|round| round.iter().map(|(_, times)| times).sum::<i64>());
        found
    }
}

fn gcd(one: i64, other: i64) -> i64 {
    if other == 0 { one } else { gcd(other, one % other) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trade(parts: &[(&str, i64)]) -> Effect {
        parts.iter().map(|(item, count)| (Resource::Item((*item).into()), *count)).collect()
    }

    #[test]
    fn a_round_may_need_one_trade_several_times() {
        let trades = [trade(&[("ticket", -1), ("coin", 10)]), trade(&[("coin", -27), ("ticket", 3)])];
        assert_eq!(Search::new(&trades).rounds(0, 2, &|_, _| true), [vec![(1, 1), (0, 3)]]);
    }

    /// Where every item has a worth and no trade adds to it, nothing can be left over.
    #[test]
    fn fair_trades_make_no_round() {
        for seed in 0..50 {
            let mut chance = fastrand::Rng::with_seed(seed);
            let worth = [(); 4].map(|()| chance.i64(1..9));
            let fair = |_| {
                let (given, count) = (chance.usize(..4), chance.i64(1..9));
                let got = (given + chance.usize(1..4)) % 4;
                trade(&[(&given.to_string(), -count), (&got.to_string(), count * worth[given] / worth[got])])
            };
            let trades: Vec<_> = (0..12).map(fair).collect();
            let search = Search::new(&trades);
            assert!((0..12).all(|last| (1..5).all(|size| search.rounds(last, size, &|_, _| true).is_empty())));
        }
    }
}
