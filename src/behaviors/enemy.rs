//! Stands, patrols, and hunts whoever its `aware` notices. Clients see only the steps and the blows.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::{
    ability::Ability,
    aware::Aware,
    checks,
    events::{Appeared, Bounty, Died, HealthLost, Respawned},
    movement::{Move, steps_of},
    pickup::leave_on_ground,
};
use crate::{
    entity::{BadSetting, Cx, Next, State},
    model::{Area, Definitions, Event, Goods, Id, Millis, Tile},
    space::{Lost, MAX_WATCH_RANGE, Observed, Of, Shifted, Watch},
    terrain::Goal,
};

/// One time in this many, it stands again and does not patrol.
const STANDS_AGAIN: i64 = 4;

/// How many tiles one of its searches may look at.
const SEARCH_BUDGET: usize = 2_000;

/// While no player sees it, a wait this long or longer ends on a multiple of [`BEAT_MS`]. Enemies then wake together,
/// and waking the thread costs more than a step does.
const LONG_WAIT_MS: Millis = 1000;
const BEAT_MS: Millis = 20;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    stand_ms: [Millis; 2],
    patrol_radius: u32,
    give_up: u32,
    drops: Goods,
    paused: bool,
    /// Whom it hunts. It keeps this true, and follows a change to it.
    target: Option<Id>,
    /// For its killer.
    xp: u64,
    /// While no player can see it, it sets no timer.
    doze: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (stand_ms, drops) = ([2000, 5000], Goods::new());
        Self { stand_ms, patrol_radius: 5, give_up: 5, drops, paused: false, target: None, xp: 0, doze: false }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub enum Enemy {
    /// Its first moment, before it has looked at its settings and its surroundings.
    #[default]
    Waking,
    Standing,
    /// The next step is last, and the one under way takes `wait`.
    Patrolling {
        route: Vec<Tile>,
        wait: Millis,
    },
    Pursuing(Box<Hunt>),
    Fighting(Box<Hunt>),
    /// It has no way to its target, and waits for the target to move.
    Lurking(Box<Hunt>),
    Dozing,
    /// Paused or dead.
    Still,
}

#[derive(Serialize, Deserialize)]
pub struct Hunt {
    target: Id,
    /// Where the target was when `route` was found.
    aimed_at: Option<Tile>,
    route: Vec<Tile>,
    wait: Millis,
}

type Go = Next<Enemy>;

fn stand_time(cx: &Cx<Settings>) -> Millis {
    let [least, most] = cx.settings().stand_ms;
    cx.random(least as i64, most as i64) as Millis
}

fn unhurried(wait: Millis, cx: &Cx<Settings>) -> Millis {
    if wait < LONG_WAIT_MS || cx.is_observed() { wait } else { (cx.now() + wait).next_multiple_of(BEAT_MS) - cx.now() }
}

fn busy_for(cx: &mut Cx<Settings>) -> Millis {
    cx.with::<Move, _>(|walker, cx| walker.busy_for(cx)).unwrap_or(0)
}

fn step(route: &mut Vec<Tile>, cx: &mut Cx<Settings>) -> Option<Millis> {
    let next = route.pop()?;
    cx.with::<Move, _>(|walker, cx| walker.step(next, cx))?
}

fn is_huntable(target: Id, cx: &Cx<Settings>) -> Option<Tile> {
    let seen = cx.look(target).filter(|seen| seen.is_alive() && target != cx.id())?;
    Some(seen.tile()).filter(|tile| tile.distance(cx.tile()) <= cx.settings().give_up)
}

/// The nearest of those that it is aware of.
fn prey(cx: &Cx<Settings>) -> Option<Id> {
    let near = cx.get::<Aware>()?.near().filter_map(|id| Some((is_huntable(id, cx)?.distance(cx.tile()), id)));
    near.min().map(|(_, id)| id)
}

fn note_target(target: Option<Id>, cx: &mut Cx<Settings>) {
    match target {
        Some(target) => cx.watch(Watch::new(cx.settings().give_up, Of::One(target)).hearing::<Shifted>()),
        None => cx.unwatch(),
    }
    if let Err(refusal) = cx.set("enemy.target", target.map(|id| id.to_string())) {
        cx.fault(refusal.message);
    }
}

fn begin_hunt(target: Id, cx: &mut Cx<Settings>) -> Go {
    note_target(Some(target), cx);
    hunt(Hunt { target, aimed_at: None, route: Vec::new(), wait: 0 }, cx)
}

/// What to do when there is nothing in hand.
fn look_about(cx: &mut Cx<Settings>) -> Go {
    if cx.settings().paused || !cx.is_alive() {
        return Next::Go(Enemy::Still);
    }
    let named = cx.settings().target;
    match named.filter(|target| is_huntable(*target, cx).is_some()).or_else(|| prey(cx)) {
        Some(target) => return begin_hunt(target, cx),
        None if named.is_some() => note_target(None, cx),
        None => {}
    }
    Next::Go(Enemy::Standing)
}

fn give_up(cx: &mut Cx<Settings>) -> Go {
    if let Some(other) = prey(cx) {
        return begin_hunt(other, cx);
    }
    note_target(None, cx);
    Next::Go(Enemy::Standing)
}

/// Strikes, or takes a step towards the nearest tile in reach.
fn hunt(mut hunt: Hunt, cx: &mut Cx<Settings>) -> Go {
    let Some(at) = is_huntable(hunt.target, cx) else { return give_up(cx) };
    hunt.wait = busy_for(cx);
    if hunt.wait > 0 {
        return Next::Go(Enemy::Pursuing(Box::new(hunt)));
    }
    if let Some(wait) = cx.with::<Ability, _>(|ability, cx| ability.strike(hunt.target, cx)).flatten() {
        return Next::Go(Enemy::Fighting(Box::new(Hunt { wait, aimed_at: None, ..hunt })));
    }
    if hunt.aimed_at != Some(at) || !hunt.route.last().is_some_and(|next| cx.can_step(*next)) {
        let stands_on_it = cx.settings_of::<Ability>().is_some_and(|ability| ability.range == 0);
        let goal = if stands_on_it { Goal::At(at) } else { Goal::Beside(at) };
        (hunt.route, hunt.aimed_at) = (cx.path(goal, SEARCH_BUDGET).map(steps_of).unwrap_or_default(), Some(at));
    }
    Next::Go(match step(&mut hunt.route, cx) {
        Some(wait) => Enemy::Pursuing(Box::new(Hunt { wait, ..hunt })),
        None => Enemy::Lurking(Box::new(Hunt { wait: stand_time(cx).max(1000), ..hunt })),
    })
}

/// Sets off for a tile near its home, by a way that does not leave there. `None` if the tile has no such way.
fn patrol(cx: &mut Cx<Settings>) -> Option<Enemy> {
    let beat = Area::around(cx.home(), cx.settings().patrol_radius);
    let pick = |low: i32, high: i32| cx.random(low.into(), high.into()) as i32;
    let goal = Tile::new(pick(beat.min.x, beat.max.x), pick(beat.min.y, beat.max.y));
    let mut route = steps_of(cx.path(Goal::At(goal), SEARCH_BUDGET).ok()?);
    if busy_for(cx) > 0 || (beat.contains(cx.tile()) && !route.iter().all(|tile| beat.contains(*tile))) {
        return None;
    }
    step(&mut route, cx).map(|wait| Enemy::Patrolling { route, wait })
}

fn die(by: Option<Id>, cx: &mut Cx<Settings>) -> Go {
    let Settings { drops, xp, .. } = cx.settings();
    if let Err(refusal) = leave_on_ground(drops, cx) {
        cx.fault(refusal.message);
    }
    by.filter(|_| *xp > 0).into_iter().for_each(|killer| cx.send(killer, Bounty(*xp)));
    note_target(None, cx);
    Next::Go(Enemy::Still)
}

impl Enemy {
    fn hunt(&mut self) -> Option<&mut Hunt> {
        match self {
            Self::Pursuing(hunt) | Self::Fighting(hunt) | Self::Lurking(hunt) => Some(hunt),
            _ => None,
        }
    }

    fn hunt_on(&mut self, cx: &mut Cx<Settings>) -> Go {
        self.hunt().map_or(Next::Stay, |was| hunt(Hunt { route: take(&mut was.route), ..*was }, cx))
    }
}

impl State for Enemy {
    const NAME: &'static str = "enemy";
    const SAVED: bool = false;
    type Settings = Settings;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["move", "health", "aware", "ability"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        let [least, most] = settings.stand_ms;
        checks::require(least <= most, || BadSetting::new("stand_ms", "must give the shorter time first"))?;
        checks::duration("stand_ms", most)?;
        checks::within("patrol_radius", settings.patrol_radius, 0..=MAX_WATCH_RANGE.into())?;
        checks::within("give_up", settings.give_up, 0..=MAX_WATCH_RANGE.into())?;
        checks::goods("drops", &settings.drops, world)
    }

    fn name<'a>(&'a self, _: &Settings) -> &'a str {
        match self {
            Self::Waking | Self::Standing => "standing",
            Self::Patrolling { .. } => "patrolling",
            Self::Pursuing(_) => "pursuing",
            Self::Fighting(_) => "fighting",
            Self::Lurking(_) => "lurking",
            Self::Dozing => "dozing",
            Self::Still => "still",
        }
    }

    fn shown(&self) -> bool {
        false
    }

    fn enter(&mut self, cx: &mut Cx<Settings>) -> Option<Millis> {
        match self {
            Self::Waking if cx.settings().paused || cx.settings().target.is_some() || !cx.is_alive() => Some(1),
            Self::Waking | Self::Standing => Some(unhurried(stand_time(cx), cx)),
            Self::Patrolling { wait, .. } => Some(unhurried(*wait, cx)),
            Self::Pursuing(hunt) | Self::Fighting(hunt) | Self::Lurking(hunt) => Some(hunt.wait),
            Self::Dozing => {
                cx.doze();
                None
            }
            Self::Still => None,
        }
    }

    fn timeout(&mut self, cx: &mut Cx<Settings>) -> Go {
        let settings = cx.settings();
        match self {
            Self::Pursuing(_) | Self::Fighting(_) | Self::Lurking(_) => self.hunt_on(cx),
            _ if settings.paused || settings.target.is_some() || !cx.is_alive() || prey(cx).is_some() => look_about(cx),
            Self::Patrolling { route, .. } if busy_for(cx) == 0 => {
                step(route, cx).map_or(Next::Go(Self::Standing), |wait| Next::Wait(unhurried(wait, cx)))
            }
            _ if settings.doze && !cx.is_observed() => Next::Go(Self::Dozing),
            _ if cx.random(1, STANDS_AGAIN) == 1 => Next::Go(Self::Standing),
            _ => Next::Go(patrol(cx).unwrap_or(Self::Standing)),
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) -> Go {
        if let Some(Died { by }) = event.get() {
            return die(*by, cx);
        }
        let of_target = self.hunt().is_some_and(|hunt| hunt.target == event.sender());
        let attacker = || event.get::<HealthLost>()?.by.filter(|by| cx.look(*by).is_some_and(|by| by.is_character()));
        match self {
            Self::Still if event.is::<Respawned>() => look_about(cx),
            Self::Still => Next::Stay,
            Self::Pursuing(_) | Self::Fighting(_) | Self::Lurking(_) if of_target && event.is::<Lost>() => {
                self.hunt_on(cx)
            }
            Self::Fighting(_) | Self::Lurking(_) if of_target && event.is::<Shifted>() => self.hunt_on(cx),
            Self::Pursuing(_) | Self::Fighting(_) | Self::Lurking(_) => Next::Stay,
            _ if cx.settings().paused => Next::Stay,
            Self::Waking | Self::Standing | Self::Dozing if event.is::<Appeared>() || event.is::<Observed>() => {
                look_about(cx)
            }
            _ => match attacker().filter(|by| is_huntable(*by, cx).is_some()) {
                Some(by) => begin_hunt(by, cx),
                None => Next::Stay,
            },
        }
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) -> Go {
        let Settings { paused, target, doze, .. } = *cx.settings();
        let hunting = self.hunt().map(|hunt| hunt.target);
        if hunting.is_some() && (paused || target.is_none()) {
            cx.unwatch();
        }
        match self {
            Self::Dozing if !doze => look_about(cx),
            Self::Still if paused || !cx.is_alive() => Next::Stay,
            Self::Still => look_about(cx),
            _ if paused || target != hunting => look_about(cx),
            _ => Next::Stay,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        model::{Id, Tile},
        sim::{Sim, fixture::*},
    };

    const WOLF: &str = r#"
        [wolf]
        behaviors.move = { step_ms = 1190 }
        behaviors.health = { max = 6, attackable = true }
        behaviors.enemy = { patrol_radius = 3, drops = { log = 2, gem = 1 }, xp = 50 }
        [sentry]
        extends = "wolf"
        behaviors.enemy.stand_ms = [600000, 600000]
    "#;

    fn doing(sim: &Sim, wolf: Id) -> String {
        sim.inspect(wolf).unwrap().waiting.into_iter().find(|waiting| &*waiting.behavior == "enemy").unwrap().what
    }

    #[test]
    fn it_patrols_near_home_and_shows_no_states() {
        let mut sim = Sim::with(WOLF);
        let (wolf, ann) = (sim.spawn("wolf", (20, 20)), sim.join("ann", (10, 20)));
        sim.pass(600_000);
        let moves = sim.seen_by(ann).heard("move", wolf);
        assert!(moves.len() > 100);
        for step in moves {
            assert!(serde_json::from_value::<Tile>(step.clone()).unwrap().distance(Tile::new(20, 20)) <= 3);
            assert!(step["ms"] == 1190 || step["ms"] == 1683);
        }
        assert!(sim.seen_by(ann).states(wolf).is_empty() && sim.state(wolf).get("enemy").is_none());
    }

    #[test]
    fn a_player_within_two_steps_cuts_standing_short() {
        let mut sim = Sim::with(WOLF);
        let (wolf, ann) = (sim.spawn("sentry", (10, 5)), sim.join("ann", (7, 5)));
        assert_eq!(doing(&sim, wolf), "standing");
        sim.walk(ann, (8, 5));
        assert_eq!((doing(&sim, wolf), sim.tile(wolf)), ("pursuing".into(), (9, 5).into()));
        sim.pass(1190 + 2000);
        assert_eq!((doing(&sim, wolf), &sim.state(ann)["health"]["current"]), ("fighting".into(), &json!(97)));
    }

    #[test]
    fn a_patrol_is_cut_short_only_when_its_step_ends() {
        let mut sim = Sim::with(WOLF);
        let (wolf, ann) = (sim.spawn("wolf", (20, 20)), sim.join("ann", (5, 5)));
        while doing(&sim, wolf) != "patrolling" {
            sim.pass(10);
        }
        sim.put(ann, sim.tile(wolf).offset(2, 0));
        sim.pass(1100);
        assert_eq!(doing(&sim, wolf), "patrolling");
        sim.pass(600);
        assert_eq!(doing(&sim, wolf), "pursuing");
    }

    #[test]
    fn it_follows_and_gives_up_beyond_five_or_when_the_target_leaves() {
        let mut sim = Sim::with(WOLF);
        let (wolf, ann) = (sim.spawn("sentry", (10, 5)), sim.join("ann", (9, 5)));
        sim.put(ann, (10, 10));
        sim.pass(5000);
        assert_eq!((sim.tile(wolf), doing(&sim, wolf)), ((10, 9).into(), "fighting".into()));
        sim.put(ann, (10, 15));
        assert_eq!(doing(&sim, wolf), "standing");
        sim.put(ann, (10, 10));
        sim.leave(ann);
        assert_eq!(doing(&sim, wolf), "standing");
        assert_eq!(sim.inspect(wolf).unwrap().settings["enemy"]["target"], json!(null));
    }

    #[test]
    fn it_does_not_strike_up_a_cliff_and_gives_up_on_the_dead() {
        let mut sim = Files::new(WOLF).with_field(&["....^"]).sim();
        let (wolf, ann) = (sim.spawn("sentry", (3, 0)), sim.join("ann", (4, 0)));
        sim.pass(10_000);
        assert_eq!((doing(&sim, wolf), &sim.state(ann)["health"]["current"]), ("lurking".into(), &json!(100)));
        sim.set(wolf, "ability.damage", 100);
        sim.put(ann, (2, 0));
        sim.pass(10);
        assert_eq!((doing(&sim, wolf), sim.tile(ann)), ("standing".into(), (5, 5).into()));
    }

    #[test]
    fn paused_and_target_steer_it() {
        let mut sim = Sim::with(WOLF);
        let wolf = sim.spawn_with("wolf", (10, 5), json!({ "enemy.paused": true }));
        let (ann, bob) = (sim.join("ann", (9, 5)), sim.join("bob", (14, 5)));
        sim.pass(60_000);
        assert_eq!((sim.tile(wolf), &sim.state(ann)["health"]["current"]), ((10, 5).into(), &json!(100)));
        sim.patch(wolf, json!({ "set": { "enemy.paused": false, "enemy.target": bob } })).unwrap();
        sim.pass(4000);
        assert_eq!((sim.tile(wolf), &sim.state(bob)["health"]["current"]), ((13, 5).into(), &json!(99)));
    }

    #[test]
    fn a_kill_drops_loot_and_trains_the_killer() {
        let mut sim = Sim::with(WOLF);
        let (wolf, ann) = (sim.spawn("sentry", (6, 5)), sim.join("ann", (5, 5)));
        sim.set(ann, "ability.skill", "combat");
        sim.ask(ann, wolf, "attack");
        sim.pass(500);
        assert_eq!(sim.seen_by(ann).heard("die", wolf)[0]["by"], json!(ann));
        assert!(sim.state(wolf).is_null());
        let loot: Vec<_> = sim.list(Some("ground_item")).into_iter().map(|item| item.state["pickup"].clone()).collect();
        assert_eq!(loot, [json!({ "item": "gem", "count": 1 }), json!({ "item": "log", "count": 2 })]);
        assert_eq!(sim.state(ann)["skills"]["combat"]["xp"], 56);
    }

    #[test]
    fn those_that_no_player_sees_wake_together() {
        let mut sim = Sim::with(WOLF);
        let (seen, _) = (sim.spawn("wolf", (15, 15)), sim.join("ann", (5, 5)));
        let unseen = sim.spawn("wolf", (90, 90));
        let mut on_the_beat = [0, 0];
        for _ in 0..100 {
            sim.pass(1777);
            for (count, wolf) in on_the_beat.iter_mut().zip([seen, unseen]) {
                let waiting = sim.inspect(wolf).unwrap().waiting;
                *count += waiting.iter().filter(|wait| wait.until.is_some_and(|at| at % super::BEAT_MS == 0)).count();
            }
        }
        assert!(on_the_beat[0] < 50 && on_the_beat[1] == 100, "{on_the_beat:?}");
    }

    #[test]
    fn a_dozer_sets_no_timer_until_a_player_can_see_it() {
        let mut sim = Sim::with(WOLF);
        let wolf = sim.spawn_with("wolf", (90, 90), json!({ "enemy.doze": true }));
        let ann = sim.join("ann", (5, 5));
        sim.pass(5000);
        let wakes = sim.wakes();
        sim.pass(3_600_000);
        assert_eq!(sim.wakes(), wakes);
        sim.put(ann, (80, 80));
        sim.pass(60_000);
        assert!(!sim.seen_by(ann).heard("move", wolf).is_empty());
    }
}
