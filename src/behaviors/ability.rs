//! Striking others, no faster than a cooldown allows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Attack, Bounty, Died, Engage, Fighting, GrantXp, Hurt, Interrupted, Strike, Struck},
    movement::Move,
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Moved, Stop},
    model::{Definitions, EQUIPPED, Event, Id, MAX_COUNT, Millis, Name, Refusal},
    space::{Lost, MAX_WATCH_RANGE, Of, Watch},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    damage: u64,
    pub range: u32,
    cooldown_ms: Millis,
    /// Gains experience for each point of damage.
    skill: Option<Name>,
    /// More damage by the tool equipped. The best one counts.
    weapons: BTreeMap<Name, u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { damage: 1, range: 1, cooldown_ms: 1000, skill: None, weapons: BTreeMap::new() }
    }
}

#[derive(Default)]
pub struct Ability {
    ready_at: Millis,
    target: Option<Id>,
    /// Whether `ready_at` is saved. A creature's is only when it travels, so that its fights cost no writes.
    kept: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Cooldown {
    ready_at: Millis,
}

impl Ability {
    /// Strikes if the cooldown is over, and gives how long until it next is. `None` if the target is out of reach.
    pub fn strike(&mut self, target: Id, cx: &mut Cx<Settings>) -> Option<Millis> {
        let settings = cx.settings();
        let at = cx.look(target).filter(|seen| seen.is_alive())?.tile();
        if !cx.can_hit(cx.tile(), at, settings.range) {
            return None;
        }
        if cx.now() >= self.ready_at {
            let tools = cx.ledger().items(EQUIPPED).filter_map(|item| cx.definitions().items.get(item)?.tool.as_ref());
            let damage = settings.damage + tools.filter_map(|tool| settings.weapons.get(tool)).max().unwrap_or(&0);
            self.ready_at = cx.now() + settings.cooldown_ms.max(1);
            if cx.is_character() {
                self.keep_cooldown(cx);
            }
            cx.face(at);
            match cx.consult(Strike { amount: damage, target, report: settings.skill.is_some() }) {
                Strike { amount, report: true, .. } => cx.send_for_receipt(target, Hurt(amount)),
                Strike { amount, .. } => cx.send(target, Hurt(amount)),
            }
        }
        Some(self.ready_at - cx.now())
    }

    fn keep_cooldown(&mut self, cx: &mut Cx<Settings>) {
        self.kept = self.ready_at > cx.now();
        cx.changed();
    }

    fn keep_striking(&mut self, cx: &mut Cx<Settings>) {
        match self.target.and_then(|target| self.strike(target, cx)) {
            Some(wait) => cx.wake_at(cx.now() + wait),
            None => self.stop(cx),
        }
    }

    fn stop(&mut self, cx: &mut Cx<Settings>) {
        if self.target.take().is_some() {
            cx.cancel_wake();
            cx.unwatch();
            cx.raise(Fighting(false));
        }
    }
}

fn train(xp: u64, cx: &mut Cx<Settings>) {
    if let Some(skill) = &cx.settings().skill {
        cx.raise(GrantXp { skill: skill.clone(), xp });
    }
}

impl Behavior for Ability {
    const NAME: &'static str = "ability";
    type Settings = Settings;
    type Saved = Cooldown;

    fn check(settings: &Settings, _: &Definitions) -> Result<(), BadSetting> {
        checks::within("damage", settings.damage, 0..=MAX_COUNT)?;
        settings.weapons.values().try_for_each(|bonus| checks::within("weapons", *bonus, 0..=MAX_COUNT))?;
        checks::within("range", settings.range, 0..=MAX_WATCH_RANGE.into())?;
        checks::duration("cooldown_ms", settings.cooldown_ms)
    }

    fn init(_: &Settings, saved: Option<Cooldown>) -> Result<Self, Refusal> {
        Ok(saved.map_or_else(Self::default, |Cooldown { ready_at }| Self { ready_at, target: None, kept: true }))
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if event.is::<Attack>() && cx.is_alive() && !cx.is_called_off() {
            self.target = Some(event.sender());
            cx.with::<Move, _>(Move::halt);
            cx.watch(Watch::new(cx.settings().range, Of::One(event.sender())));
            cx.raise(Fighting(true));
            self.keep_striking(cx);
        } else if let Some(Bounty(xp)) = event.get() {
            train(*xp, cx);
        } else if let Some(Struck { amount: amount @ 1.., .. }) = event.get() {
            train(*amount, cx);
        } else if let Some(target) = self.target {
            let lost = event.is::<Lost>() && event.sender() == target;
            if lost || event.is::<Moved>() || event.is::<Interrupted>() || event.is::<Died>() || event.is::<Engage>() {
                self.stop(cx);
            }
        }
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        self.keep_striking(cx);
    }

    /// The watch that ends a fight has the old range.
    fn retune(&mut self, cx: &mut Cx<Settings>) {
        if let Some(target) = self.target {
            cx.watch(Watch::new(cx.settings().range, Of::One(target)));
        }
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        self.stop(cx);
        self.keep_cooldown(cx);
    }

    fn save(&self) -> Option<Cooldown> {
        self.kept.then_some(Cooldown { ready_at: self.ready_at })
    }

    fn waiting(&self, _: &Settings) -> Vec<(String, Option<Millis>)> {
        self.target.iter().map(|target| (format!("to strike {target} again"), Some(self.ready_at))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::{Sim, fixture::*};

    const DUMMY: &str = "[dummy]\nbehaviors.health = { max = 100, attackable = true }\n[door]\nbehaviors.solid = {}";

    #[test]
    fn an_attack_repeats_each_cooldown_however_often_it_is_asked_for() {
        let mut sim = Sim::with(DUMMY);
        let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
        for _ in 0..12 {
            sim.act(ann, "stop", json!({})).unwrap();
            sim.ask(ann, dummy, "attack");
            sim.pass(100);
        }
        assert_eq!(sim.state(dummy)["health"]["current"], 91);
    }

    #[test]
    fn it_ends_when_either_moves_away() {
        let mut sim = Sim::with(DUMMY);
        let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
        sim.ask(ann, dummy, "attack");
        sim.walk(ann, (5, 6));
        sim.pass(2000);
        sim.ask(ann, dummy, "attack");
        sim.put(dummy, (9, 9));
        sim.pass(2000);
        assert_eq!(sim.seen_by(ann).states(ann), ["fighting", "idle", "fighting", "idle"]);
        assert_eq!(sim.state(dummy)["health"]["current"], 94);
    }

    #[test]
    fn a_shot_does_not_pass_walls_doors_or_levels() {
        let mut sim = Files::new(DUMMY).with_field(&["..#.", "", "", "^"]).sim();
        let ann = sim.join("ann", (0, 0));
        sim.set(ann, "ability.range", 4);
        sim.spawn("door", (2, 2));
        for (at, answer) in
            [((3, 0), "too_far"), ((0, 3), "too_far"), ((3, 3), "too_far"), ((1, 5), "too_far"), ((1, 2), "accepted")]
        {
            let dummy = sim.spawn("dummy", at);
            assert_eq!(sim.ask(ann, dummy, "attack"), answer, "{at:?}");
        }
    }

    #[test]
    fn an_equipped_weapon_adds_its_damage() {
        let mut sim = Sim::with(DUMMY);
        let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
        sim.set(ann, "ability.weapons.axe", 7);
        sim.ask(ann, dummy, "attack");
        assert_eq!(sim.state(dummy)["health"]["current"], 90);
    }

    #[test]
    fn experience_is_for_the_health_really_taken() {
        for (set, xp) in [(json!({ "health.max": 2 }), 2), (json!({ "health.invulnerable": true }), 0)] {
            let mut sim = Sim::with(DUMMY);
            let (dummy, ann) = (sim.spawn_with("dummy", (6, 5), set), sim.join("ann", (5, 5)));
            sim.set(ann, "ability.skill", "woodcutting");
            sim.ask(ann, dummy, "attack");
            sim.pass(5000);
            assert_eq!(sim.state(ann)["skills"]["woodcutting"]["xp"], xp);
        }
    }

    #[test]
    fn the_cooldown_is_the_characters_however_they_come_and_go() {
        for absence in ABSENCES {
            let mut sim = Sim::with(DUMMY);
            let (dummy, ann) = (sim.spawn("dummy", (6, 5)), sim.join("ann", (5, 5)));
            sim.ask(ann, dummy, "attack");
            absence(&mut sim, ann);
            assert_eq!(sim.ask(ann, dummy, "attack"), "accepted");
            sim.pass(490);
            assert_eq!(sim.state(dummy)["health"]["current"], 97);
            sim.pass(10);
            assert_eq!(sim.state(dummy)["health"]["current"], 94);
        }
    }
}
