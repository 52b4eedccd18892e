//! Health, death and coming back.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    ability::Ability,
    checks,
    events::{Attack, Died, Exhausted, Heal, HealthLost, Hurt, Killed, Respawned},
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Request, Shown, Start, Stop, Verdict},
    model::{Definitions, Event, Id, MAX_COUNT, MAX_DURATION, Millis, Name, Refusal, ServerMessage},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    max: u64,
    respawn_ms: Option<Millis>,
    attackable: bool,
    invulnerable: bool,
    /// A point comes back each interval.
    regen_ms: Option<Millis>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max: 10, respawn_ms: None, attackable: false, invulnerable: false, regen_ms: None }
    }
}

/// Less than full health.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wound {
    current: u64,
    /// When `current` was true. What has been regained since is worked out when asked.
    since: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    respawn_at: Option<Millis>,
}

pub struct Health(Option<Box<Wound>>);

impl Health {
    pub fn current(&self, cx: &Cx<Settings>) -> u64 {
        let Settings { max, regen_ms, .. } = *cx.settings();
        match (self.0.as_deref(), regen_ms) {
            (None, _) => max,
            (Some(wound), Some(every)) if wound.current > 0 => {
                max.min(wound.current + cx.now().saturating_sub(wound.since) / every)
            }
            (Some(wound), _) => max.min(wound.current),
        }
    }

    /// Takes health, and gives what is left.
    pub fn lose(&mut self, amount: u64, by: Option<Id>, cx: &mut Cx<Settings>) -> u64 {
        let before = self.current(cx);
        let amount = if cx.settings().invulnerable { 0 } else { amount.min(before) };
        if amount == 0 {
            return before;
        }
        let current = before - amount;
        self.set(current, cx);
        cx.tell_change("current", current, ServerMessage::HealthLoss { id: cx.id(), amount, current, by });
        cx.raise(HealthLost { amount, by });
        if current == 0 && cx.behaviors().any(|name| &**name == "resource") {
            cx.raise(Exhausted);
        } else if current == 0 {
            self.die(by, cx);
        }
        current
    }

    pub fn restore(&mut self, cx: &mut Cx<Settings>) {
        self.set(cx.settings().max, cx);
    }

    fn set(&mut self, current: u64, cx: &mut Cx<Settings>) {
        // The part of an interval that has passed still counts towards the next point.
        let passed =
            self.0.as_ref().zip(cx.settings().regen_ms).map(|(w, every)| cx.now().saturating_sub(w.since) % every);
        let since = cx.now() - passed.unwrap_or(0);
        self.0 = (current < cx.settings().max).then(|| Box::new(Wound { current, since, respawn_at: None }));
        self.set_timer(cx);
        cx.changed();
    }

    /// The one wake of a wounded entity is when it is whole again.
    fn set_timer(&self, cx: &mut Cx<Settings>) {
        let Settings { max, regen_ms, .. } = *cx.settings();
        let whole_at = self.0.as_ref().and_then(|wound| {
            let healed =
                |every: Millis| wound.since.saturating_add(max.saturating_sub(wound.current).saturating_mul(every));
            wound.respawn_at.or(regen_ms.filter(|_| wound.current > 0).map(healed))
        });
        match whole_at {
            Some(at) => cx.wake_at(at),
            None => cx.cancel_wake(),
        }
    }

    fn die(&mut self, by: Option<Id>, cx: &mut Cx<Settings>) {
        cx.set_alive(false);
        cx.tell(ServerMessage::Die { id: cx.id(), by });
        cx.raise(Died { by });
        cx.save_now();
        if let Some((killer, victim)) = by.filter(|by| *by != cx.id()).zip(cx.look(cx.id())) {
            cx.send(killer, Killed { victim });
        }
        // A player cannot despawn, so comes back at once.
        let wait = cx.settings().respawn_ms.or_else(|| cx.despawn().err().map(|_| 0));
        if let Some(wound) = &mut self.0 {
            wound.respawn_at = wait.map(|wait| cx.now() + wait);
        }
        self.set_timer(cx);
    }

    fn respawn(&mut self, cx: &mut Cx<Settings>) {
        let world = cx.definitions();
        let (zone, tile) = if cx.is_character() { (&world.start_zone, world.start) } else { (cx.zone(), cx.home()) };
        if let Err(refusal) = cx.teleport(zone, tile) {
            cx.fault(refusal.message);
        }
        cx.set_alive(true);
        cx.raise(Respawned);
    }

    fn is_dead(&self) -> bool {
        self.0.as_ref().is_some_and(|wound| wound.respawn_at.is_some())
    }

    fn is_attackable(&self, settings: &Settings) -> bool {
        settings.attackable && self.0.as_ref().is_none_or(|wound| wound.current > 0)
    }
}

impl Behavior for Health {
    const NAME: &'static str = "health";
    type Settings = Settings;
    type Saved = Wound;

    fn needs(settings: &Settings) -> Vec<&'static str> {
        if settings.attackable { vec!["interaction"] } else { Vec::new() }
    }

    fn check(settings: &Settings, _: &Definitions) -> Result<(), BadSetting> {
        checks::within("max", settings.max, 1..=MAX_COUNT)?;
        checks::within("regen_ms", settings.regen_ms.unwrap_or(1), 1..=MAX_DURATION)?;
        checks::duration("respawn_ms", settings.respawn_ms)
    }

    fn init(_: &Settings, saved: Option<Wound>) -> Result<Self, Refusal> {
        Ok(Self(saved.map(Box::new)))
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        if self.is_dead() {
            cx.set_alive(false);
        }
        self.set_timer(cx);
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let Some(Hurt(amount)) = event.get() {
            self.lose(*amount, Some(event.sender()), cx);
        } else if let Some(Heal(amount)) = event.get()
            && self.current(cx) > 0
        {
            self.set(self.current(cx).saturating_add(*amount), cx);
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        let Some(asker) = request.interaction("attack").filter(|_| self.is_attackable(cx.settings())) else {
            return Verdict::NotMine;
        };
        match asker.settings::<Ability>() {
            _ if asker.id() == cx.id() => Verdict::Refuse(Refusal::new("not_allowed", "You cannot attack yourself.")),
            None => Verdict::Refuse(Refusal::new("unavailable", "You have no way to attack.")),
            Some(ability) => {
                checks::refuse_unless(cx.can_hit(asker.tile(), cx.tile(), ability.range), "too_far").into()
            }
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        request.interaction("attack").into_iter().for_each(|asker| cx.send(asker.id(), Attack));
        Ok(())
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        if self.is_dead() {
            self.respawn(cx);
        }
        self.restore(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        self.0.take_if(|wound| wound.current >= cx.settings().max);
        self.set_timer(cx);
    }

    /// Without `health`, nothing would ever bring a dead entity back.
    fn terminate(&mut self, why: Stop, cx: &mut Cx<Settings>) {
        if why == Stop::Removed && self.is_dead() {
            self.respawn(cx);
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(json!({ "current": self.current(cx), "max": cx.settings().max }))
    }

    fn save(&self) -> Option<Wound> {
        self.0.as_deref().cloned()
    }

    fn offers(&self, settings: &Settings) -> Vec<Name> {
        self.is_attackable(settings).then(|| "attack".into()).into_iter().collect()
    }

    fn waiting(&self, _: &Settings) -> Vec<(String, Option<Millis>)> {
        self.0.iter().filter(|_| self.is_dead()).map(|wound| ("respawn".to_owned(), wound.respawn_at)).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::{Sim, fixture::*};

    const BEASTS: &str = r#"
        [dummy]
        behaviors.health = { max = 9, attackable = true }
        [wolf]
        behaviors.ability = { damage = 100 }
        behaviors.enemy = { stand_ms = [600000, 600000] }
    "#;

    #[test]
    fn the_dead_come_back_where_they_began_even_across_a_restart() {
        let mut sim = Sim::with(BEASTS);
        let dummy = sim.spawn_with("dummy", (6, 5), json!({ "health.respawn_ms": 5000 }));
        let ann = sim.join("ann", (5, 5));
        sim.ask(ann, dummy, "attack");
        sim.pass(1000);
        assert_eq!(sim.ask(ann, dummy, "attack"), "unavailable");
        sim.restart(1000);
        sim.pass(3999);
        assert_eq!(sim.state(dummy)["health"]["current"], 0);
        sim.pass(1);
        assert_eq!((&sim.state(dummy)["health"]["current"], sim.tile(dummy)), (&json!(9), (6, 5).into()));
    }

    #[test]
    fn a_player_comes_back_at_the_start_with_their_bag() {
        let mut sim = Sim::with(BEASTS);
        let (wolf, ann) = (sim.spawn("wolf", (30, 30)), sim.join("ann", (5, 5)));
        sim.patch(wolf, json!({ "zone": "cave", "x": 3, "y": 3 })).unwrap();
        sim.patch(ann, json!({ "zone": "cave", "x": 4, "y": 3 })).unwrap();
        sim.pass(1);
        let ann_now = sim.inspect(ann).unwrap().entity;
        assert_eq!((&*ann_now.zone, ann_now.x, ann_now.y, sim.count(ann, "coin")), ("field", 5, 5, 100));
        assert_eq!(sim.seen_by(ann).state(ann)["health"]["current"], 100);
        assert_eq!(sim.seen_by(ann).states(ann), ["dead", "idle"]);
    }

    #[test]
    fn a_dead_player_can_do_nothing_but_talk() {
        let mut sim = Sim::with(BEASTS);
        let (dummy, ann) = (sim.spawn("dummy", (20, 21)), sim.join("ann", (20, 20)));
        sim.set(ann, "health.respawn_ms", 5000);
        sim.spawn("wolf", (21, 20));
        assert_eq!([sim.walk(ann, (0, 0)), sim.ask(ann, dummy, "attack")], ["unavailable"; 2]);
        assert_eq!(word(sim.act(ann, "drop", json!({ "item": "coin" }))), "unavailable");
        assert_eq!(word(sim.act(ann, "say", json!({ "text": "ow" }))), "accepted");
    }

    #[test]
    fn health_is_regained_with_one_wake() {
        let mut sim = Sim::with(BEASTS);
        let (dummy, ann) =
            (sim.spawn_with("dummy", (6, 5), json!({ "health.regen_ms": 1000 })), sim.join("ann", (5, 5)));
        sim.ask(ann, dummy, "attack");
        sim.act(ann, "stop", json!({})).unwrap();
        sim.pass(1500);
        assert_eq!(sim.state(dummy)["health"]["current"], 7);
        let wakes = sim.wakes();
        sim.pass(60_000);
        assert_eq!((sim.wakes() - wakes, &sim.seen_by(ann).state(dummy)["health"]["current"]), (1, &json!(9)));
    }

    #[test]
    fn the_invulnerable_lose_nothing_and_the_rest_need_to_be_attackable() {
        let mut sim = Sim::with(BEASTS);
        let dummy = sim.spawn_with("dummy", (6, 5), json!({ "health.invulnerable": true }));
        let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 6)));
        assert_eq!([sim.ask(ann, dummy, "attack"), sim.ask(ann, bob, "attack")], ["accepted", "unavailable"]);
        sim.pass(5000);
        assert_eq!(sim.state(dummy)["health"]["current"], 9);
    }
}
