//! A stack of one item that lies in the world until someone takes it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{checks, handover::Handover};
use crate::{
    entity::{BadSetting, Behavior, Cx, Offer, Request, Shown, Start, Verdict},
    model::{BAG, Definitions, Event, GROUND_ITEM, Goods, MAX_COUNT, Millis, Name, Refusal},
};

/// How long a dropped item lies, unless `expire_ms` says otherwise.
const GROUND_ITEM_LIFE: Millis = 300_000;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    item: Option<Name>,
    count: u64,
    expire_ms: Option<Millis>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { item: None, count: 1, expire_ms: None }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stock {
    since: Millis,
    /// What its settings made. It is not made again until they change.
    #[serde(default, skip_serializing_if = "Goods::is_empty")]
    made: Goods,
}

pub struct Pickup {
    stock: Stock,
    taking: Option<Box<Handover>>,
}

/// Leaves goods on the entity's tile, a `ground_item` for each item.
pub fn leave_on_ground<S>(goods: &Goods, cx: &mut Cx<S>) -> Result<(), Refusal> {
    goods.iter().filter(|(_, count)| **count > 0).try_for_each(|(item, count)| {
        cx.spawn_holding(GROUND_ITEM, cx.tile(), Goods::from([(item.clone(), *count)])).map(drop)
    })
}

impl Behavior for Pickup {
    const NAME: &'static str = "pickup";
    type Settings = Settings;
    type Saved = Stock;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["interaction"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        checks::item("item", settings.item.as_ref(), world)?;
        checks::within("count", settings.count, 1..=MAX_COUNT)?;
        checks::duration("expire_ms", settings.expire_ms)
    }

    fn init(_: &Settings, saved: Option<Stock>) -> Result<Self, Refusal> {
        Ok(Self { stock: saved.unwrap_or_default(), taking: None })
    }

    fn start(&mut self, why: Start, cx: &mut Cx<Settings>) {
        if why == Start::Fresh || self.stock.since == 0 {
            self.stock.since = cx.now();
            cx.changed();
        }
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        let Settings { item, count, expire_ms } = cx.settings();
        let wanted: Goods = item.iter().map(|item| (item.clone(), *count)).collect();
        if wanted != self.stock.made && self.taking.is_none() {
            cx.swap_goods(BAG, &cx.available(BAG), &wanted);
            self.stock.made = wanted;
            cx.changed();
        }
        let is_dropped = &**cx.template() == GROUND_ITEM;
        // A migration may have discarded its item.
        let is_spent =
            is_dropped && self.stock.since < cx.now() && self.taking.is_none() && cx.goods(BAG).next().is_none();
        match expire_ms.or(is_dropped.then_some(GROUND_ITEM_LIFE)) {
            _ if is_spent => cx.wake_at(cx.now()),
            Some(life) => cx.wake_at(self.stock.since + life),
            None => cx.cancel_wake(),
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if self.taking.take_if(|taking| taking.is_settled_by(event)).is_some_and(|taking| taking.finish(event, cx)) {
            self.wake(cx);
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        let goods = request.interaction("take").map(|asker| (asker, cx.available(BAG)));
        let Some((asker, goods)) = goods.filter(|(_, goods)| !goods.is_empty()) else { return Verdict::NotMine };
        checks::reach(asker, cx).and_then(|()| asker.check_bag(&Goods::new(), &goods, cx.definitions())).into()
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        if let Some(asker) = request.interaction("take") {
            let offer = Offer::transfer(BAG, cx.available(BAG), Goods::new());
            self.taking = Some(Box::new(Handover::begin(asker.id(), offer, cx)?));
        }
        Ok(())
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        if let Err(refusal) = cx.despawn() {
            cx.fault(refusal.message);
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        let held = cx.goods(BAG).next();
        Shown::Public(json!({ "item": held.map(|(item, _)| item), "count": held.map_or(0, |(_, count)| *count) }))
    }

    fn save(&self) -> Option<Stock> {
        Some(self.stock.clone())
    }

    fn offers(&self, _: &Settings) -> Vec<Name> {
        vec!["take".into()]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        model::ClientMessage,
        sim::{Sim, fixture::*},
    };

    #[test]
    fn of_two_who_reach_for_one_thing_one_gets_it() {
        let mut sim = Sim::with("");
        let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (6, 5)));
        sim.act(ann, "drop", json!({ "item": "coin", "count": 30 })).unwrap();
        let pile = sim.list(Some("ground_item")).remove(0);
        assert_eq!(pile.state["pickup"], json!({ "item": "coin", "count": 30 }));
        let take = |req| ClientMessage::InteractionRequested {
            req,
            target: pile.id.to_string(),
            interaction: "take".into(),
            args: None,
        };
        let (first, second) = (sim.enqueue(bob, take), sim.request(ann, take));
        assert_eq!(
            [(bob, first), (ann, second)].map(|(who, req)| sim.answer_to(who, req).unwrap().is_ok()),
            [true, false]
        );
        assert_eq!((sim.count(ann, "coin"), sim.count(bob, "coin"), sim.seen_by(ann).sees(pile.id)), (70, 130, false));
    }

    #[test]
    fn what_is_dropped_expires_but_what_is_placed_stays() {
        let mut sim = Sim::with("[treasure]\nbehaviors.pickup = { item = 'gem', count = 5 }");
        let (treasure, ann) = (sim.spawn("treasure", (5, 6)), sim.join("ann", (5, 5)));
        assert_eq!(word(sim.interact(ann, treasure, "take", json!({}))), "inventory_full");
        sim.act(ann, "drop", json!({ "item": "coin" })).unwrap();
        sim.restart(super::GROUND_ITEM_LIFE - 1);
        assert_eq!(sim.list(None).len(), 2);
        sim.pass(1);
        assert_eq!(sim.list(None).iter().map(|left| &left.state["pickup"]["count"]).collect::<Vec<_>>(), [5]);
    }
}
