//! A bag and equipment, and the ways that items pass between bags: gifts, trades, chests and banks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    checks,
    events::Interrupted,
    pickup::drop_step,
    trade::{Terms, Trades},
};
use crate::{
    entity::{Asker, BadSetting, Behavior, Cx, GoodsChanged, Request, Shown, Start, Stop, Verdict},
    items::{Capacity, Op, Pick, Step},
    model::{BAG, Definitions, EQUIPPED, Event, Goods, Id, Lot, Map, Name, Refusal, Value},
    space::{Lost, MAX_WATCH_RANGE, Of, Sighted, Watch},
};

const MAX_SLOTS: u64 = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    slots: u32,
    start: Goods,
    equip: Vec<Name>,
    /// A chest: all see its bag, and anyone may take from it.
    shared: bool,
    /// A bank: each player has a bag of their own in it.
    per_player: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { slots: 20, start: Goods::new(), equip: Vec::new(), shared: false, per_player: false }
    }
}

impl Settings {
    fn lets_take(&self) -> bool {
        self.shared || self.per_player
    }
}

#[derive(Deserialize)]
struct Stack {
    item: Name,
    count: Option<u64>,
}

#[derive(Default)]
pub struct Inventories {
    is_a_players: bool,
    trades: Trades,
}

fn terms_of(request: &Request, world: &Definitions) -> Result<Terms, Refusal> {
    let stack = || request.args().map(|Stack { item, count }| Goods::from([(item, count.unwrap_or(1))]));
    let terms = match request.name() {
        "trade" => request.args()?,
        "take" => Terms { want: stack()?, ..Terms::default() },
        _ => Terms { give: stack()?, ..Terms::default() },
    };
    checks::require(!terms.give.is_empty() || !terms.want.is_empty(), || Refusal::bad_request("nothing is traded"))?;
    checks::asked_goods(&terms.give, world)?;
    checks::asked_goods(&terms.want, world)?;
    Ok(terms)
}

fn entry(place: &str, to_holder: bool, cx: &Cx<Settings>) -> Value {
    let (world, ledger) = (cx.definitions(), cx.ledger());
    let stacks = ledger.lots(place).flat_map(|lot| {
        let count = lot.count;
        let stack = world.items.get(&lot.item).map_or(count, |item| item.stack.max(1));
        // Content that shrinks a stack must not make a list without end.
        let stack = if count / stack > MAX_SLOTS { count } else { stack };
        (0..count.div_ceil(stack))
            .map(move |n| world.show(&Lot { count: stack.min(count - n * stack), ..lot.clone() }, to_holder))
    });
    let mut entry = json!({ "bag": stacks.collect::<Value>(), "equipped": ledger.items(EQUIPPED).collect::<Vec<_>>() });
    if world.edition >= 2 {
        let in_slot =
            |lot: Lot| Some((world.items.get(&lot.item)?.slot.as_ref()?.to_string(), world.show(&lot, to_holder)));
        entry["worn"] = ledger.lots(EQUIPPED).filter_map(in_slot).collect::<Map>().into();
    }
    entry
}

/// A bank shows each bag only while its player is near enough to see the bank, so that the offline cost it little.
fn sight(cx: &Cx<Settings>) -> u32 {
    (3 * cx.definitions().view_radius).min(MAX_WATCH_RANGE)
}

fn show_account(player: Id, cx: &mut Cx<Settings>) {
    let is_near = cx.look(player).is_some_and(|player| player.tile().distance(cx.tile()) <= sight(cx));
    let is_open = is_near && matches!(cx.ledger().capacity, Capacity::SlotsPerPlayer(_));
    cx.show_to(player, is_open.then(|| entry(&player.to_string(), true, cx)));
}

fn set_capacity(capacity: Capacity, cx: &mut Cx<Settings>) {
    let is_bank = |capacity| matches!(capacity, Capacity::SlotsPerPlayer(_));
    let was_bank = is_bank(cx.ledger().capacity);
    cx.set_capacity(capacity);
    match (was_bank, is_bank(capacity)) {
        (false, false) => return,
        (true, false) => cx.unwatch(),
        (_, true) => cx.watch(Watch::new(sight(cx), Of::Players)),
    }
    let depositors: Vec<Id> = cx.ledger().places().filter_map(|place| place.parse().ok()).collect();
    for player in depositors {
        if cx.look(player).is_some() {
            show_account(player, cx);
        }
    }
}

fn stock(cx: &mut Cx<Settings>) -> Result<(), Refusal> {
    let Settings { start, equip, .. } = cx.settings();
    let (mut goods, equip) = (start.clone(), BTreeSet::from_iter(equip));
    equip
        .iter()
        .for_each(|item| _ = goods.entry((*item).clone()).and_modify(|count| *count = 1.max(*count)).or_insert(1));
    let make = Op::Transfer { giver: None, taker: Some(cx.id()), goods: Pick::all(goods), forced: true };
    cx.commit_lazily([make].into_iter().chain(equip.into_iter().cloned().map(Op::Equip)).map(Step::from)).map(drop)
}

fn act(request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
    let Some((key, count)) = terms_of(request, cx.definitions())?.give.pop_first() else { return Ok(()) };
    if request.name() == "drop" {
        let lots = cx.ledger().select(BAG, &key, count)?;
        let steps: Vec<_> = lots.iter().map(|lot| drop_step(&BAG.into(), lot, cx)).collect();
        return cx.commit(steps).map(drop);
    }
    wear(if request.name() == "equip" { Op::Equip(key) } else { Op::Unequip(key) }, cx)
}

/// Equips or unequips. Whatever comes off ends the work that it may have been the tool for.
pub fn wear<S>(step: Op, cx: &mut Cx<S>) -> Result<(), Refusal> {
    let worn = |cx: &Cx<S>| cx.ledger().lots(EQUIPPED).count();
    let before = worn(cx);
    cx.commit_lazily([step.into()])?;
    if worn(cx) <= before {
        cx.raise(Interrupted);
    }
    Ok(())
}

impl Inventories {
    fn check_visitor(&self, asker: &Asker, request: &Request, cx: &Cx<Settings>) -> Result<(), Refusal> {
        let terms = terms_of(request, cx.definitions())?;
        checks::refuse_unless(asker.id() != cx.id(), "not_allowed")?;
        checks::reach(asker, cx)?;
        asker.check_bag(&terms.give, &Goods::new(), cx.definitions())?;
        if request.name() == "trade" { self.trades.check(asker.id(), cx.now()) } else { Ok(()) }
    }
}

impl Behavior for Inventories {
    const NAME: &'static str = "inventories";
    type Settings = Settings;
    /// Items are the entity's, and are saved with it.
    type Saved = ();

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["interaction"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        checks::within("slots", settings.slots, 0..=MAX_SLOTS)?;
        checks::goods("start", &settings.start, world)?;
        for name in &settings.equip {
            let item = world.item(name).map_err(|unknown| BadSetting::new("equip", unknown))?;
            checks::require(world.can_equip(item), || {
                BadSetting::new("equip", format!("`{name}` has no `slot` or `tool`"))
            })?;
        }
        let clash = || BadSetting::new("per_player", "a bag cannot be both `shared` and `per_player`");
        checks::require(!(settings.shared && settings.per_player), clash)
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self::default())
    }

    fn start(&mut self, why: Start, cx: &mut Cx<Settings>) {
        self.is_a_players = cx.is_character();
        self.retune(cx);
        let is_new = why == Start::Fresh && cx.ledger().places().next().is_none();
        let has_stock = !cx.settings().start.is_empty() || !cx.settings().equip.is_empty();
        if is_new
            && has_stock
            && let Err(refusal) = stock(cx)
        {
            cx.fault(refusal.message);
        }
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        let Settings { slots, per_player, .. } = *cx.settings();
        set_capacity(if per_player { Capacity::SlotsPerPlayer(slots) } else { Capacity::Slots(slots) }, cx);
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        for place in event.get::<GoodsChanged>().into_iter().flat_map(|changed| &changed.places) {
            match place.parse() {
                Ok(player) => show_account(player, cx),
                Err(_) => cx.changed(),
            }
        }
        if cx.settings().per_player && (event.is::<Sighted>() || event.is::<Lost>()) {
            show_account(event.sender(), cx);
        }
        self.trades.hear(event, cx);
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        let name = request.name();
        match (name, request.interaction(name)) {
            _ if !cx.is_alive() => Verdict::NotMine,
            ("equip" | "unequip" | "drop", None) => Verdict::Agree,
            ("give", Some(asker)) => self.check_visitor(asker, request, cx).into(),
            ("take", Some(asker)) if cx.settings().lets_take() => self.check_visitor(asker, request, cx).into(),
            ("trade", Some(asker)) if self.is_a_players => self.check_visitor(asker, request, cx).into(),
            _ => Verdict::NotMine,
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        let Some(asker) = request.interaction(request.name()) else { return act(request, cx) };
        let terms = terms_of(request, cx.definitions())?;
        if request.name() == "trade" { self.trades.propose(asker, terms, cx) } else { terms.settle(asker.id(), cx) }
    }

    fn terminate(&mut self, why: Stop, cx: &mut Cx<Settings>) {
        if why == Stop::Removed {
            set_capacity(Capacity::None, cx);
        }
        // What the dead carried is left where they fell.
        if why == Stop::Despawned && !cx.is_alive() {
            for held in cx.ledger().holdings() {
                let step = drop_step(&held.place, &held.lot(), cx);
                if let Err(refusal) = cx.commit_lazily([step]) {
                    cx.fault(refusal.message);
                }
            }
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        match cx.settings() {
            Settings { per_player: true, .. } => Shown::Public(json!({ "bag": [], "equipped": [] })),
            Settings { shared: true, .. } => Shown::Public(entry(BAG, false, cx)),
            _ => Shown::Owner(entry(BAG, true, cx)),
        }
    }

    fn offers(&self, settings: &Settings) -> Vec<Name> {
        let offers = [("give", true), ("take", settings.lets_take()), ("trade", self.is_a_players)];
        offers.into_iter().filter(|(_, offered)| *offered).map(|(name, _)| name.into()).collect()
    }
}

#[cfg(test)]
mod tests;
