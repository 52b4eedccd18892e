//! A bag and equipment, and the ways that items pass between bags: gifts, trades, chests and banks.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    checks,
    events::{Died, Interrupted},
    handover::Handover,
    pickup::leave_on_ground,
};
use crate::{
    entity::{
        Answered, Asker, BadSetting, Behavior, Cx, GoodsChanged, Offer, Reply, Request, Shown, Start, Stop, Verdict,
    },
    model::{BAG, Definitions, EQUIPPED, Event, Goods, Id, Map, Name, Refusal, Ticket, Value},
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
    fn place_for(&self, asker: Id) -> String {
        if self.per_player { asker.to_string() } else { BAG.to_owned() }
    }

    fn lets_take(&self) -> bool {
        self.shared || self.per_player
    }
}

#[derive(Deserialize)]
struct Stack {
    item: Name,
    count: Option<u64>,
}

/// As the asker sees it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Terms {
    give: Goods,
    want: Goods,
}

/// A trade that this entity's client has yet to answer.
struct Proposed {
    ticket: Ticket,
    asker: Id,
    terms: Terms,
    reply: Option<Reply>,
}

#[derive(Default)]
pub struct Inventories {
    is_a_players: bool,
    handovers: Vec<Handover>,
    trades: Vec<Proposed>,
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

fn entry(place: &str, cx: &Cx<Settings>) -> Value {
    let stacks = cx.goods(place).flat_map(|(item, &count)| {
        let stack = cx.definitions().items.get(item).map_or(count, |item| item.stack.max(1));
        // Content that shrinks a stack must not make a list without end.
        let stack = if count / stack > MAX_SLOTS { count } else { stack };
        (0..count.div_ceil(stack)).map(move |n| json!({ "item": item, "count": stack.min(count - n * stack) }))
    });
    let equipped = cx.goods(EQUIPPED).map(|(item, _)| item);
    json!({ "bag": stacks.collect::<Vec<_>>(), "equipped": equipped.collect::<Vec<_>>() })
}

fn show_accounts(open: bool, cx: &mut Cx<Settings>) {
    for place in cx.places() {
        if let Ok(player) = place.parse() {
            cx.show_to(player, open.then(|| entry(&place, cx)));
        }
    }
}

fn stock(cx: &mut Cx<Settings>) {
    let Settings { start, equip, .. } = cx.settings();
    let mut bag = start.clone();
    let equipped: Goods = equip.iter().map(|item| (item.clone(), 1)).collect();
    equipped.keys().for_each(|item| drop(bag.entry(item.clone()).and_modify(|count| *count = count.saturating_sub(1))));
    cx.swap_goods(BAG, &Goods::new(), &bag);
    cx.swap_goods(EQUIPPED, &Goods::new(), &equipped);
}

fn act(request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
    let (mut goods, none) = (terms_of(request, cx.definitions())?.give, Goods::new());
    if request.name() == "drop" {
        cx.check_goods(BAG, &goods, &none)?;
        cx.check_store()?;
        leave_on_ground(&goods, cx)?;
        cx.swap_goods(BAG, &goods, &none);
        cx.make_durable();
        return Ok(());
    }
    goods.values_mut().for_each(|count| *count = 1);
    let (from, to) = if request.name() == "equip" { (BAG, EQUIPPED) } else { (EQUIPPED, BAG) };
    cx.check_goods(from, &goods, &none)?;
    if to == BAG {
        cx.check_goods(BAG, &none, &goods)?;
        cx.raise(Interrupted);
    } else if goods.keys().any(|item| cx.is_equipped(item)) {
        return Err(Refusal::new("unavailable", "One is equipped already."));
    }
    cx.swap_goods(from, &goods, &none);
    cx.swap_goods(to, &none, &goods);
    Ok(())
}

impl Inventories {
    fn check_visitor(&self, asker: &Asker, request: &Request, cx: &Cx<Settings>) -> Result<(), Refusal> {
        let terms = terms_of(request, cx.definitions())?;
        checks::refuse_unless(asker.id() != cx.id(), "not_allowed")?;
        checks::reach(asker, cx)?;
        asker.check_bag(&terms.give, &Goods::new(), cx.definitions())?;
        let is_repeat = request.name() == "trade" && self.trades.iter().any(|trade| trade.asker == asker.id());
        checks::require(!is_repeat, || Refusal::new("unavailable", "Your last offer has not been answered."))
    }

    /// Time has passed since the trade was proposed, so all is checked again.
    fn conclude(&mut self, trade: Proposed, agreed: bool, cx: &mut Cx<Settings>) {
        let mut offer = || {
            checks::require(agreed, || Refusal::new("not_allowed", "The trade was declined."))?;
            let asker = cx.look(trade.asker).ok_or_else(|| Refusal::word("no_such_target"))?;
            checks::refuse_unless(asker.is_alive() && cx.is_alive(), "unavailable")?;
            checks::refuse_unless(cx.is_in_reach(asker.tile()), "too_far")?;
            cx.offer(trade.asker, Offer::transfer(BAG, trade.terms.want.clone(), trade.terms.give.clone()))
        };
        match offer() {
            Ok(ticket) => self.handovers.push(Handover { ticket, reply: trade.reply }),
            Err(refusal) => trade.reply.into_iter().for_each(|reply| cx.answer(reply, Err(refusal.clone()))),
        }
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
        settings.equip.iter().try_for_each(|item| checks::item("equip", Some(item), world))?;
        let clash = || BadSetting::new("per_player", "a bag cannot be both `shared` and `per_player`");
        checks::require(!(settings.shared && settings.per_player), clash)
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self::default())
    }

    fn start(&mut self, why: Start, cx: &mut Cx<Settings>) {
        self.is_a_players = cx.is_character();
        if why == Start::Fresh && cx.places().is_empty() {
            stock(cx);
        }
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        cx.set_slots(Some(cx.settings().slots));
        show_accounts(cx.settings().per_player, cx);
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let Some(GoodsChanged { place }) = event.get() {
            match place.parse() {
                Ok(player) => cx.show_to(player, Some(entry(place, cx))),
                Err(_) => cx.changed(),
            }
        } else if let Some(index) = self.handovers.iter().position(|handover| handover.is_settled_by(event)) {
            self.handovers.swap_remove(index).finish(event, cx);
        } else if let Some(Answered { ticket, value }) = event.get() {
            if let Some(index) = self.trades.iter().position(|trade| trade.ticket == *ticket) {
                let trade = self.trades.swap_remove(index);
                self.conclude(trade, value.is_some(), cx);
            }
        } else if event.is::<Died>() {
            std::mem::take(&mut self.trades).into_iter().for_each(|trade| self.conclude(trade, true, cx));
        }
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
        let Some(asker) = request.interaction(request.name()).map(Asker::id) else { return act(request, cx) };
        let terms = terms_of(request, cx.definitions())?;
        if request.name() == "trade" {
            cx.check_store()?;
            let args = Map::from_iter([("give".into(), json!(terms.give)), ("want".into(), json!(terms.want))]);
            let ticket = cx.ask_for(asker, cx.id(), "trade", args)?;
            self.trades.push(Proposed { ticket, asker, terms, reply: cx.defer() });
        } else {
            let offer = Offer::transfer(&cx.settings().place_for(asker), terms.want, terms.give);
            self.handovers.push(Handover::begin(asker, offer, cx)?);
        }
        Ok(())
    }

    fn terminate(&mut self, why: Stop, cx: &mut Cx<Settings>) {
        if why == Stop::Removed {
            cx.set_slots(None);
            show_accounts(false, cx);
        }
        // What the dead carried is left where they fell.
        for place in cx.places().iter().filter(|_| why == Stop::Despawned) {
            if !cx.is_alive()
                && let Err(refusal) = leave_on_ground(&cx.available(place), cx)
            {
                cx.fault(refusal.message);
            }
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        match cx.settings() {
            Settings { per_player: true, .. } => Shown::Public(json!({ "bag": [], "equipped": [] })),
            Settings { shared: true, .. } => Shown::Public(entry(BAG, cx)),
            _ => Shown::Owner(entry(BAG, cx)),
        }
    }

    fn offers(&self, settings: &Settings) -> Vec<Name> {
        let offers = [("give", true), ("take", settings.lets_take()), ("trade", self.is_a_players)];
        offers.into_iter().filter(|(_, offered)| *offered).map(|(name, _)| name.into()).collect()
    }
}

#[cfg(test)]
mod tests;
