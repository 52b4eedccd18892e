//! A stack of one item that lies in the world until someone takes it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::checks;
use crate::{
    entity::{Asker, BadSetting, Behavior, Cx, GoodsChanged, Request, Shown, Start, Verdict},
    items::{Op, Pick, Step},
    model::{BAG, Definitions, Event, GROUND_ITEM, Goods, Id, Item, Lot, MAX_COUNT, Map, Millis, Name, Refusal},
};

/// How long a dropped item lies, unless `expire_ms` says otherwise.
const GROUND_ITEM_LIFE: Millis = 300_000;

/// The most of one unique item that a death leaves.
const MAX_UNIQUE_DROPS: u64 = 100;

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

pub struct Pickup(Stock);

/// Makes goods on the entity's tile.
pub fn leave_on_ground<S>(goods: &Goods, cx: &mut Cx<S>) -> Result<(), Refusal> {
    let mut steps = Vec::new();
    for (item, count) in goods.iter().filter(|(_, count)| **count > 0) {
        // Each unique item lies by itself.
        let is_unique = cx.definitions().items.get(item).is_some_and(Item::is_unique);
        let (piles, each) = if is_unique { ((*count).min(MAX_UNIQUE_DROPS), 1) } else { (1, *count) };
        let pick = Pick::Held { key: item.clone(), count: each, place: None };
        steps.extend((0..piles).map(|_| pile_step(pick.clone(), (!is_unique).then_some(item), None, cx)));
    }
    steps.into_iter().try_for_each(|step| cx.commit_lazily([step]).map(drop))
}

/// The step that puts a lot which the entity holds on its tile.
pub fn drop_step<S>(place: &Name, lot: &Lot, cx: &mut Cx<S>) -> Step {
    let pick = Pick::Held { key: lot.key(), count: lot.count, place: Some(place.clone()) };
    pile_step(pick, lot.unique.is_none().then_some(&lot.item), Some(cx.id()), cx)
}

/// A stack joins a pile of its item that lies there already.
fn pile_step<S>(pick: Pick, stack: Option<&Name>, giver: Option<Id>, cx: &mut Cx<S>) -> Step {
    let is_bound = |item: &Name| cx.definitions().items.get(item).is_some_and(|item| item.bound);
    let pile = stack.filter(|item| !is_bound(item)).and_then(|item| {
        let mut piles = cx.underfoot(GROUND_ITEM).into_iter();
        piles.find(|pile| cx.ledger_of(*pile, |pile| pile.stacked(BAG, item) > 0) == Some(true))
    });
    let (goods, tile) = (vec![pick], cx.tile());
    Step::from(match pile {
        Some(_) => Op::Transfer { giver, taker: pile, goods, forced: true },
        None => Op::Create { template: GROUND_ITEM.into(), tile, set: Map::new(), goods, giver, is_child: false },
    })
}

#[derive(Deserialize)]
struct Take {
    count: Option<u64>,
}

/// As much of the pile as is asked for and fits.
fn portion(asker: &Asker, request: &Request, cx: &Cx<Settings>) -> Result<Goods, Refusal> {
    let Take { count: wanted } = request.args()?;
    checks::require(wanted != Some(0), || Refusal::bad_request("`count` must be 1 or more"))?;
    checks::reach(asker, cx)?;
    let mut goods = cx.bag();
    for (item, count) in &mut goods {
        *count = asker.ledger.room_for(item, cx.definitions()).min(wanted.unwrap_or(MAX_COUNT)).min(*count);
    }
    checks::refuse_unless(goods.values().any(|count| *count > 0), "inventory_full").map(|()| goods)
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
        Ok(Self(saved.unwrap_or_default()))
    }

    fn start(&mut self, why: Start, cx: &mut Cx<Settings>) {
        if why == Start::Fresh || self.0.since == 0 {
            self.0.since = cx.now();
            cx.changed();
        }
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        let Settings { item, count, expire_ms } = cx.settings();
        let wanted: Goods = item.iter().map(|item| (item.clone(), *count)).collect();
        if wanted != self.0.made {
            let own = Some(cx.id());
            let restock = Op::Transfer { giver: None, taker: own, goods: Pick::all(wanted.clone()), forced: true };
            if let Err(refusal) = cx.commit_lazily([Step::transfer(own, None, cx.bag()), restock.into()]) {
                cx.fault(refusal.message);
            }
            self.0.made = wanted;
            cx.changed();
        }
        let is_dropped = &**cx.template() == GROUND_ITEM;
        // A migration may have discarded its item.
        let is_spent = is_dropped && self.0.since < cx.now() && cx.bag().is_empty();
        match expire_ms.or(is_dropped.then_some(GROUND_ITEM_LIFE)) {
            _ if is_spent => cx.wake_at(cx.now()),
            Some(life) => cx.wake_at(self.0.since + life),
            None => cx.cancel_wake(),
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        let Some(changed) = event.get::<GoodsChanged>() else { return };
        cx.changed();
        let is_dropped = &**cx.template() == GROUND_ITEM;
        if cx.bag().is_empty() && (is_dropped || cx.settings().item.is_some()) {
            self.wake(cx);
        } else if is_dropped && !changed.gained().is_empty() {
            // What has just been added gets its whole time.
            self.start(Start::Fresh, cx);
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        let asker = request.interaction("take").filter(|_| !cx.bag().is_empty());
        asker.map_or(Verdict::NotMine, |asker| portion(asker, request, cx).map(drop).into())
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        if let Some(asker) = request.interaction("take") {
            cx.commit([Step::transfer(Some(cx.id()), Some(asker.id()), portion(asker, request, cx)?)])?;
            if cx.bag().is_empty() {
                self.wake(cx);
            }
        }
        Ok(())
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        if let Err(refusal) = cx.despawn() {
            cx.fault(refusal.message);
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        let mut lots = cx.ledger().lots(BAG);
        Shown::Public(match (lots.next(), lots.next()) {
            (Some(lot), None) => cx.definitions().show(&lot, false),
            (Some(Lot { item, .. }), Some(_)) => json!({ "item": item, "count": cx.count(&item) }),
            (None, _) => json!({ "item": null, "count": 0 }),
        })
    }

    fn save(&self) -> Option<Stock> {
        Some(self.0.clone())
    }

    fn offers(&self, _: &Settings) -> Vec<Name> {
        vec!["take".into()]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{model::ClientMessage, sim::Sim};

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
        assert_eq!([sim.ask(ann, treasure, "take"), sim.ask(ann, treasure, "take")], ["accepted", "inventory_full"]);
        assert_eq!(sim.count(ann, "gem"), 4);
        sim.act(ann, "drop", json!({ "item": "coin" })).unwrap();
        sim.restart(super::GROUND_ITEM_LIFE - 1);
        assert_eq!(sim.list(None).len(), 2);
        sim.pass(1);
        assert_eq!(sim.list(None).iter().map(|left| &left.state["pickup"]["count"]).collect::<Vec<_>>(), [1]);
    }

    #[test]
    fn drops_on_one_tile_make_one_pile_even_in_a_burst_and_it_lies_anew() {
        let mut sim = Sim::with("");
        let ann = sim.join("ann", (5, 5));
        let args = json!({ "item": "coin" }).as_object().cloned();
        for _ in 0..40 {
            sim.enqueue(ann, |req| ClientMessage::ActionRequested { req, action: "drop".into(), args: args.clone() });
        }
        sim.pass(super::GROUND_ITEM_LIFE - 10);
        sim.act(ann, "drop", json!({ "item": "coin" })).unwrap();
        sim.pass(1000);
        let [pile] = &sim.list(Some("ground_item"))[..] else { panic!("there is not one pile") };
        assert_eq!(pile.state["pickup"]["count"], 41);
        sim.interact(ann, pile.id, "take", json!({ "count": 40 })).unwrap();
        assert_eq!((sim.count(ann, "coin"), &sim.state(pile.id)["pickup"]["count"]), (99, &json!(1)));
    }
}
