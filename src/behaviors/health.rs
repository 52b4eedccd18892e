//! Health, death and coming back.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    checks,
    events::{
        ATTACK_RANGE, Attack, Damage, Died, Dying, Exhausted, Heal, HealthLost, Hurt, Killed, Respawned, StillDead,
        Struck,
    },
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Request, Shown, Start, Stop, Verdict},
    model::{Definitions, Event, Id, MAX_COUNT, MAX_DURATION, Millis, Name, Refusal, ServerMessage, Value},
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

/// Less than full health, or health that a lower maximum has cut.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wound {
    current: u64,
    /// When `current` was true. What has been regained since is worked out when asked.
    since: Millis,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    respawn_at: Option<Millis>,
    /// The setting as it has stood since then.
    #[serde(skip)]
    regen_ms: Option<Millis>,
}

pub struct Health {
    wound: Option<Box<Wound>>,
    /// The setting as it last was, so that a change to it can leave the health as it is.
    max: u64,
}

impl Health {
    pub fn current(&self, now: Millis) -> u64 {
        self.max.min(match self.wound.as_deref() {
            None => self.max,
            Some(&Wound { current: current @ 1.., since, regen_ms: Some(every), .. }) => {
                current + now.saturating_sub(since) / every
            }
            Some(wound) => wound.current,
        })
    }

    /// Takes health without killing, and gives how much.
    pub fn drain(&mut self, amount: u64, by: Id, cx: &mut Cx<Settings>) -> u64 {
        let before = self.current(cx.now());
        let amount = if cx.settings().invulnerable { 0 } else { amount.min(before) };
        if amount > 0 {
            let (current, by) = (before - amount, Some(by));
            self.set(current, cx);
            cx.tell_change("current", current, ServerMessage::HealthLoss { id: cx.id(), amount, current, by });
            cx.raise(HealthLost { amount, by });
        }
        amount
    }

    fn suffer(&mut self, amount: u64, blow: &Event, cx: &mut Cx<Settings>) {
        let by = blow.sender();
        let can_lose = self.current(cx.now()) > 0 && !cx.settings().invulnerable;
        let is_regaining = self.wound.as_ref().is_some_and(|wound| wound.regen_ms.is_some());
        let entry = (is_regaining && cx.definitions().edition >= 2).then(|| self.entry(cx));
        let amount = if can_lose { cx.consult_showing(entry, Damage { amount, by }).amount } else { 0 };
        let amount = self.drain(amount, by, cx);
        if let Some(target) = blow.wants_receipt().then(|| cx.look(cx.id())).flatten() {
            cx.send(by, Struck { amount, target });
        }
        if amount > 0 && self.current(cx.now()) == 0 {
            match cx.consult(Dying { spared: false }) {
                Dying { spared: true } => cx.raise(Exhausted),
                Dying { spared: false } => self.die(Some(by), cx),
            }
        }
    }

    pub fn restore(&mut self, cx: &mut Cx<Settings>) {
        self.set(self.max, cx);
    }

    fn set(&mut self, current: u64, cx: &mut Cx<Settings>) {
        self.wound = (current < self.max).then(|| self.wound_at(current, cx));
        self.set_timer(cx);
        cx.changed();
    }

    fn wound_at(&self, current: u64, cx: &Cx<Settings>) -> Box<Wound> {
        let regen_ms = cx.settings().regen_ms;
        // The part of an interval that has passed still counts towards the next point.
        let passed = self
            .wound
            .as_ref()
            .filter(|wound| wound.current < self.max)
            .and_then(|wound| Some((cx.now().saturating_sub(wound.since) % wound.regen_ms?).min(regen_ms? - 1)));
        Box::new(Wound { current, since: cx.now() - passed.unwrap_or(0), respawn_at: None, regen_ms })
    }

    /// The one wake of a wounded entity is when it is whole again.
    fn set_timer(&self, cx: &mut Cx<Settings>) {
        let whole_at = self.wound.as_ref().and_then(|wound| {
            let regen_ms = wound.regen_ms.filter(|_| (1..self.max).contains(&wound.current));
            let healed = |every: Millis| wound.since.saturating_add((self.max - wound.current).saturating_mul(every));
            wound.respawn_at.or(regen_ms.map(healed))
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
        if let Some(wound) = &mut self.wound {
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

    fn entry(&self, cx: &Cx<Settings>) -> Value {
        let max = cx.settings().max;
        json!({ "current": self.current(cx.now()).min(max), "max": max })
    }

    fn is_dead(&self) -> bool {
        self.wound.as_ref().is_some_and(|wound| wound.respawn_at.is_some())
    }

    fn is_attackable(&self, settings: &Settings) -> bool {
        settings.attackable && self.wound.as_ref().is_none_or(|wound| wound.current > 0)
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

    fn init(settings: &Settings, saved: Option<Wound>) -> Result<Self, Refusal> {
        Ok(Self { wound: saved.map(Box::new), max: settings.max })
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        let Settings { max, regen_ms, .. } = *cx.settings();
        self.max = max;
        if let Some(wound) = &mut self.wound {
            (wound.current, wound.regen_ms) = (wound.current.min(max), regen_ms);
        }
        if self.is_dead() {
            cx.set_alive(false);
            cx.raise(StillDead);
        }
        self.set_timer(cx);
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let Some(Hurt(amount)) = event.get() {
            self.suffer(*amount, event, cx);
        } else if let Some(Heal(amount)) = event.get()
            && (1..self.max).contains(&self.current(cx.now()))
        {
            self.set(self.current(cx.now()).saturating_add(*amount), cx);
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        let Some(asker) = request.interaction("attack").filter(|_| self.is_attackable(cx.settings())) else {
            return Verdict::NotMine;
        };
        match asker.stat(ATTACK_RANGE) {
            _ if asker.id() == cx.id() => Verdict::Refuse(Refusal::new("not_allowed", "You cannot attack yourself.")),
            None => Verdict::Refuse(Refusal::new("unavailable", "You have no way to attack.")),
            Some(range) => checks::refuse_unless(cx.can_hit(asker.tile(), cx.tile(), range as u32), "too_far").into(),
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
        let Settings { max, regen_ms, .. } = *cx.settings();
        let is_changed = max != self.max || self.wound.as_ref().is_some_and(|wound| wound.regen_ms != regen_ms);
        // One that is whole stays so through its making and through new content, and always in the first edition.
        let stays_whole = self.wound.is_none() && (cx.is_new() || cx.is_paused() || cx.definitions().edition < 2);
        if is_changed && !stays_whole && !self.is_dead() {
            self.wound = Some(self.wound_at(self.current(cx.now()).min(max), cx));
            cx.changed();
        }
        self.max = max;
        self.set_timer(cx);
    }

    /// Without `health`, nothing would ever bring a dead entity back.
    fn terminate(&mut self, why: Stop, cx: &mut Cx<Settings>) {
        if why == Stop::Removed && self.is_dead() {
            self.respawn(cx);
        }
    }

    fn view(&self, cx: &Cx<Settings>) -> Shown {
        Shown::Public(self.entry(cx))
    }

    fn save(&self) -> Option<Wound> {
        self.wound.as_deref().cloned()
    }

    fn offers(&self, settings: &Settings) -> Vec<Name> {
        self.is_attackable(settings).then(|| "attack".into()).into_iter().collect()
    }

    fn waiting(&self, _: &Settings) -> Vec<(String, Option<Millis>)> {
        self.wound.iter().filter(|_| self.is_dead()).map(|wound| ("respawn".to_owned(), wound.respawn_at)).collect()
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

    #[test]
    fn a_change_of_the_maximum_or_of_regaining_heals_nothing() {
        let mut sim = Sim::with(BEASTS);
        let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
        sim.ask(ann, dummy, "attack");
        sim.act(ann, "stop", json!({})).unwrap();
        sim.pass(60_000);
        sim.set(dummy, "health.regen_ms", 1000);
        assert_eq!(sim.state(dummy)["health"]["current"], 6);
        sim.set(dummy, "health.max", 4);
        sim.restart(60_000);
        sim.set(dummy, "health.max", 9);
        assert_eq!(sim.state(dummy)["health"], json!({ "current": 4, "max": 9 }));
        sim.pass(2000);
        assert_eq!(sim.state(dummy)["health"]["current"], 6);
    }

    #[test]
    fn a_corpse_blocks_nothing_until_it_rises() {
        let guard =
            "[guard]\nbehaviors.solid = {}\nbehaviors.health = { max = 1, attackable = true, respawn_ms = 5000 }";
        let mut sim = Sim::with(guard);
        let (guard, ann) = (sim.spawn("guard", (6, 5)), sim.join("ann", (5, 5)));
        sim.ask(ann, guard, "attack");
        assert_eq!(sim.seen_by(ann).state(guard)["solid"]["on"], false);
        sim.restart(1000);
        sim.sign_in("ann").unwrap();
        assert_eq!([sim.walk(ann, (6, 5)), sim.walk(ann, (5, 5))], ["accepted"; 2]);
        sim.pass(4000);
        assert_eq!(sim.walk(ann, (6, 5)), "unreachable");
    }
}
