//! The trades that have been proposed to one player, from the question to their client to the commit.

use std::{collections::BTreeMap, mem::take};

use serde::Deserialize;
use serde_json::json;

use super::checks;
use crate::{
    entity::{Answered, Asker, Cancelled, Cx, Moved, Reply, Silence},
    items::Step,
    model::{BAG, Event, Goods, Id, Map, Millis, Name, Refusal, ServerMessage, Ticket, Withdrawal},
    space::{Lost, Of, Shifted, Watch},
};

/// After a trade is declined or ignored, its maker may not propose another to that player for this long.
const PAUSE_AFTER_REFUSAL: Millis = 5000;

/// A maker may withdraw this many offers at once, and then one each [`WITHDRAW_EVERY`].
const WITHDRAW_BURST: Millis = 3;
const WITHDRAW_EVERY: Millis = 2000;

/// As the asker sees it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub give: Goods,
    pub want: Goods,
}

impl Terms {
    /// Commits them between the asker and this entity. A player hears what came of it.
    pub fn settle<S>(self, asker: Id, cx: &mut Cx<S>) -> Result<(), Refusal> {
        let told = cx.is_character().then(|| self.describe(["got", "gave"], asker, cx));
        let (own, other) = (Some(cx.id()), Some(asker));
        // What is wanted leaves first, so that a name cannot pick what has only just come.
        let (want, give) = (Step::transfer(own, other, self.want), Step::transfer(other, own, self.give));
        cx.commit([want, give])
            .map_err(|refusal| if refusal.reason == "gone" { Refusal::word("no_such_target") } else { refusal })?;
        told.into_iter().for_each(|outcome| cx.when_durable(Traded { with: asker, outcome }));
        Ok(())
    }

    /// Names each unique item by its id, so that what is agreed to is what was shown.
    fn pin<S>(mut self, asker: &Asker, cx: &Cx<S>) -> Result<Self, Refusal> {
        let lots = self.give.iter().map(|(key, count)| asker.ledger.select(BAG, key, *count));
        let lots = lots.collect::<Result<Vec<_>, _>>()?;
        self.give = lots.iter().flatten().map(|lot| (lot.key(), lot.count)).collect();
        let is_bound = |item: &Name| cx.definitions().items.get(item).is_some_and(|item| item.bound);
        let names_bound = lots.iter().flatten().map(|lot| &lot.item).chain(self.want.keys()).any(is_bound);
        checks::require(!names_bound, || Refusal::new("not_allowed", "That item is bound to its owner.")).map(|()| self)
    }

    /// What is given and what is wanted, under these keys, and each unique item that they name by id.
    fn describe<S>(&self, keys: [&str; 2], asker: Id, cx: &mut Cx<S>) -> Map {
        let (world, mut unique) = (cx.definitions(), Map::new());
        for (holder, goods) in [(asker, &self.give), (cx.id(), &self.want)] {
            for id in goods.keys().filter_map(|key| key.parse::<Id>().ok()) {
                let lot = cx.ledger_of(holder, |ledger| ledger.find(BAG, id)).flatten();
                unique.extend(lot.map(|lot| (id.to_string(), world.show(&lot, holder == cx.id()))));
            }
        }
        let unique = (!unique.is_empty()).then(|| ("unique".to_owned(), unique.into()));
        keys.into_iter().map(String::from).zip([json!(self.give), json!(self.want)]).chain(unique).collect()
    }
}

/// A gift or a trade is in the database, so the player who did not ask for it can be told.
pub struct Traded {
    with: Id,
    outcome: Map,
}

struct Proposal {
    ticket: Ticket,
    asker: Id,
    terms: Terms,
    reply: Option<Reply>,
}

#[derive(Default)]
pub struct Trades {
    open: Vec<Proposal>,
    /// When each recent maker may propose again.
    pauses: BTreeMap<Id, Millis>,
}

impl Trades {
    pub fn check(&self, asker: Id, now: Millis) -> Result<(), Refusal> {
        let is_repeat = self.open.iter().any(|open| open.asker == asker);
        checks::require(!is_repeat, || Refusal::new("unavailable", "Your last offer has not been answered."))?;
        let is_early = self.pauses.get(&asker).is_some_and(|until| *until > now);
        checks::require(!is_early, || Refusal::new("rate_limited", "Wait a moment before you make another offer."))
    }

    pub fn propose<S>(&mut self, asker: &Asker, terms: Terms, cx: &mut Cx<S>) -> Result<(), Refusal> {
        cx.check_store()?;
        let (terms, asker) = (terms.pin(asker, cx)?, asker.id());
        let args = terms.describe(["give", "want"], asker, cx);
        let ticket = cx.ask_for(asker, cx.id(), "trade", args)?;
        self.open.push(Proposal { ticket, asker, terms, reply: cx.defer() });
        cx.watch(Watch::new(1, Of::Players).hearing::<Shifted>());
        Ok(())
    }

    pub fn hear<S>(&mut self, event: &Event, cx: &mut Cx<S>) {
        if let Some(Traded { with, outcome }) = event.get() {
            cx.tell_owner(ServerMessage::Traded { with: *with, outcome: outcome.clone() });
        }
        if self.open.is_empty() {
            return;
        }
        for proposal in take(&mut self.open) {
            let Some(outcome) = self.outcome(&proposal, event, cx) else {
                self.open.push(proposal);
                continue;
            };
            let Proposal { asker, terms, reply, .. } = proposal;
            let outcome = outcome.and_then(|()| {
                check_parties(asker, cx).and_then(|()| terms.settle(asker, cx)).inspect_err(|refusal| {
                    let outcome = Map::from_iter([("reason".to_owned(), json!(refusal.reason))]);
                    cx.tell_owner(ServerMessage::Traded { with: asker, outcome });
                })
            });
            reply.into_iter().for_each(|reply| cx.answer(reply, outcome.clone()));
        }
        if self.open.is_empty() {
            cx.unwatch();
        }
    }

    /// Whether the event ends a proposal, and if so whether it was agreed to.
    fn outcome<S>(&mut self, proposal: &Proposal, event: &Event, cx: &mut Cx<S>) -> Option<Result<(), Refusal>> {
        let (asker, now) = (proposal.asker, cx.now());
        if let Some(Answered { silence, .. }) = event.get().filter(|it: &&Answered| it.ticket == proposal.ticket) {
            let (message, detail) = match silence {
                None => return Some(Ok(())),
                Some(Silence::Ended) if !cx.is_alive() => return Some(Err(Refusal::word("unavailable"))),
                Some(Silence::Ended) => {
                    return Some(Err(Refusal::new("not_allowed", "The other player cannot answer.")));
                }
                Some(Silence::TimedOut) => ("The trade was not answered in time.", "timed_out"),
                Some(Silence::Declined) => ("The trade was declined.", "declined"),
            };
            self.pause(asker, now + PAUSE_AFTER_REFUSAL, now);
            return Some(Err(Refusal::new("not_allowed", message).with_detail(detail)));
        }
        let cancelled =
            event.get::<Cancelled>().zip(proposal.reply.as_ref()).and_then(|(it, reply)| it.refusal_for(reply));
        let has_moved = event.is::<Moved>() || event.is::<Shifted>() || event.is::<Lost>();
        let refusal = cancelled.or_else(|| has_moved.then(|| check_parties(asker, cx).err()).flatten())?;
        cx.withdraw(
            proposal.ticket,
            if refusal.reason == "cancelled" { Withdrawal::Cancelled } else { Withdrawal::Ended },
        );
        let rested = now.saturating_sub(WITHDRAW_BURST * WITHDRAW_EVERY);
        self.pause(asker, self.pauses.get(&asker).map_or(rested, |until| rested.max(*until)) + WITHDRAW_EVERY, now);
        Some(Err(refusal))
    }

    fn pause(&mut self, asker: Id, until: Millis, now: Millis) {
        self.pauses.retain(|_, until| *until + WITHDRAW_BURST * WITHDRAW_EVERY > now);
        self.pauses.insert(asker, until);
    }
}

fn check_parties<S>(asker: Id, cx: &Cx<S>) -> Result<(), Refusal> {
    let asker = cx.look(asker).ok_or_else(|| Refusal::word("no_such_target"))?;
    checks::refuse_unless(asker.is_alive() && cx.is_alive(), "unavailable")?;
    checks::refuse_unless(cx.is_in_reach(asker.tile()), "too_far")
}
