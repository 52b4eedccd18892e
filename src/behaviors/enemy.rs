//! Stands, patrols, and hunts whoever its `aware` notices. Clients see only the steps and the blows.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::{
    ability::Ability,
    aware::Aware,
    checks,
    events::{Appeared, Bounty, Died, HealthLost, Respawned},
    health::Health,
    movement::{Move, path_to, steps_of},
    pickup::leave_on_ground,
};
use crate::{
    entity::{BadSetting, Cx, Next, State},
    model::{Area, Definitions, Event, Goods, Id, Millis, Tile},
    space::{Lost, MAX_WATCH_RANGE, Observed, Of, Shifted, Sighted, Watch},
    terrain::{Goal, NoPath},
};

/// One time in this many, it stands again and does not patrol.
const STANDS_AGAIN: i64 = 4;

/// How many tiles one of its searches may look at.
const SEARCH_BUDGET: usize = 2_000;
const HOMEWARD_BUDGET: usize = 40_000;

/// No map is wider.
const MAX_LEASH: u64 = 32_768;

/// How far from a home that has been walled in it looks for another.
const HOME_RANGE: u32 = 32;

/// While no player sees it, a wait this long or longer ends on a multiple of [`BEAT_MS`]. Enemies then wake together,
/// and waking the thread costs more than a step does.
const LONG_WAIT_MS: Millis = 1000;
const BEAT_MS: Millis = 20;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    stand_ms: [Millis; 2],
    patrol_radius: u32,
    give_up: u32,
    /// How far from home it follows anyone.
    leash: u32,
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
        Self {
            stand_ms,
            patrol_radius: 5,
            give_up: 5,
            leash: 48,
            drops,
            paused: false,
            target: None,
            xp: 0,
            doze: false,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub enum Enemy {
    /// Its first moment, before it has looked at its settings and its surroundings.
    #[default]
    Waking,
    Standing,
    /// It stands after a hunt, and then goes home.
    Resting,
    /// The next step is last, and the one under way takes `wait`.
    Patrolling {
        route: Vec<Tile>,
        wait: Millis,
    },
    Pursuing(Box<Hunt>),
    Fighting(Box<Hunt>),
    /// It has no way to its target, and waits for the target to move.
    Lurking(Box<Hunt>),
    Returning(Box<Trip>),
    /// It has let its target go, and heeds nothing but blows.
    Retreating(Box<Trip>),
    Dozing,
    /// Paused or dead.
    Still,
}

#[derive(Serialize, Deserialize)]
pub struct Hunt {
    target: Id,
    /// How far the target may get. One who struck from afar is followed from there.
    give_up: u32,
    /// Where the target was when `route` was found.
    aimed_at: Option<Tile>,
    route: Vec<Tile>,
    wait: Millis,
}

#[derive(Serialize, Deserialize)]
pub struct Trip {
    route: Vec<Tile>,
    wait: Millis,
}

impl Trip {
    /// Sets off once the step under way has ended.
    fn along(path: Vec<Tile>, cx: &mut Cx<Settings>) -> Box<Self> {
        Box::new(Self { route: steps_of(path), wait: busy_for(cx) })
    }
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

/// Where a living target is, if it is within `range`.
fn locate(target: Id, range: u32, cx: &Cx<Settings>) -> Option<Tile> {
    let seen = cx.look(target).filter(|seen| seen.is_alive() && target != cx.id())?;
    Some(seen.tile()).filter(|tile| tile.distance(cx.tile()) <= range)
}

/// The nearest of those that it is aware of.
fn prey(cx: &Cx<Settings>) -> Option<Id> {
    let distance = |id| Some(locate(id, cx.settings().give_up, cx)?.distance(cx.tile()));
    cx.get::<Aware>()?.near().filter_map(|id| Some((distance(id)?, id))).min().map(|(_, id)| id)
}

/// Who has hurt it, and from how far, if that is a player or another of those that it is aware of.
fn attacker(event: &Event, cx: &Cx<Settings>) -> Option<(Id, u32)> {
    let by = cx.look(event.get::<HealthLost>()?.by?).filter(|by| by.is_alive() && by.id() != cx.id())?;
    let is_foe = by.is_character() || cx.settings_of::<Aware>()?.of.iter().any(|kind| by.is_a(kind));
    Some((by.id(), by.tile().distance(cx.tile()))).filter(|(_, distance)| is_foe && *distance <= MAX_WATCH_RANGE)
}

fn note_target(target: Option<Id>, cx: &mut Cx<Settings>) {
    if let Err(refusal) = cx.set("enemy.target", target.map(|id| id.to_string())) {
        cx.fault(refusal.message);
    }
}

/// An `aware` that sees farther than the enemy hunts says nothing of one who then comes near, so it watches too.
fn keep_watch(cx: &mut Cx<Settings>) {
    let give_up = cx.settings().give_up;
    if let Some(of) = cx.settings_of::<Aware>().filter(|aware| aware.range > give_up).map(|aware| aware.kinds()) {
        cx.watch(Watch::new(give_up, of));
    }
}

fn let_go(cx: &mut Cx<Settings>) {
    note_target(None, cx);
    cx.unwatch();
    keep_watch(cx);
}

/// Hunts a target that is `distance` away, or nearer.
fn begin_hunt(target: Id, distance: u32, cx: &mut Cx<Settings>) -> Go {
    let give_up = cx.settings().give_up;
    let give_up = if distance > give_up { (distance + give_up).min(MAX_WATCH_RANGE) } else { give_up };
    note_target(Some(target), cx);
    cx.watch(Watch::new(give_up, Of::One(target)).hearing::<Shifted>());
    hunt(Hunt { target, give_up, aimed_at: None, route: Vec::new(), wait: 0 }, cx)
}

/// Turns on an attacker, or backs away from one that it has no way to.
fn answer_blow((by, distance): (Id, u32), cx: &mut Cx<Settings>) -> Go {
    let next = begin_hunt(by, distance, cx);
    let Next::Go(Enemy::Lurking(hunt)) = &next else { return next };
    let Some(path) = hunt.aimed_at.and_then(|threat| way_from(threat, cx)) else { return next };
    let_go(cx);
    Next::Go(Enemy::Retreating(Trip::along(path, cx)))
}

/// A way to be farther from a threat, within the leash.
fn way_from(threat: Tile, cx: &Cx<Settings>) -> Option<Vec<Tile>> {
    let here = cx.tile();
    let around = |far: i32| Area::around(Tile::default(), 1).tiles().map(move |to| here.offset(to.x * far, to.y * far));
    let mut goals: Vec<_> = [cx.settings().give_up as i32 + 1, 2].into_iter().flat_map(around).collect();
    goals.retain(|goal| goal.distance(threat) > here.distance(threat) && is_within_leash(*goal, cx));
    goals.sort_by_key(|goal| std::cmp::Reverse(goal.distance(threat)));
    goals.into_iter().find_map(|goal| path_to(Goal::At(goal), SEARCH_BUDGET / 8, cx).ok())
}

/// The leash is never too short to hunt from the edge of its patrol.
fn is_within_leash(tile: Tile, cx: &Cx<Settings>) -> bool {
    let Settings { leash, patrol_radius, give_up, .. } = *cx.settings();
    tile.distance(cx.home()) <= leash.max(patrol_radius + give_up)
}

/// What to do when there is nothing in hand. `None` if there is nothing to do.
fn look_about(cx: &mut Cx<Settings>) -> Option<Go> {
    if cx.settings().paused || !cx.is_alive() {
        return Some(Next::Go(Enemy::Still));
    }
    let named = cx.settings().target;
    let target = named.filter(|target| locate(*target, cx.settings().give_up, cx).is_some()).or_else(|| prey(cx));
    match target {
        None if named.is_some() => let_go(cx),
        None if cx.get::<Aware>().is_some_and(|aware| aware.near().next().is_some()) => keep_watch(cx),
        _ => {}
    }
    target.map(|target| begin_hunt(target, 0, cx))
}

fn look_or_rest(cx: &mut Cx<Settings>) -> Go {
    look_about(cx).unwrap_or(Next::Go(Enemy::Resting))
}

fn give_up(cx: &mut Cx<Settings>) -> Go {
    if let Some(other) = prey(cx) {
        return begin_hunt(other, 0, cx);
    }
    let_go(cx);
    Next::Go(Enemy::Resting)
}

/// It is made whole, so that nothing is gained by striking it from just beyond its leash.
fn break_off(cx: &mut Cx<Settings>) -> Go {
    let_go(cx);
    cx.with::<Health, _>(Health::restore);
    Next::Go(way_home(cx).map_or(Enemy::Resting, Enemy::Retreating))
}

/// `None` if it is there, or is shut out. If the way is too long to find, it jumps.
fn way_home(cx: &mut Cx<Settings>) -> Option<Box<Trip>> {
    let home = Some(cx.home()).filter(|home| *home != cx.tile())?;
    let home = cx.nearest_open(home, HOME_RANGE).filter(|home| *home != cx.tile())?;
    match path_to(Goal::At(home), HOMEWARD_BUDGET, cx) {
        Ok(path) => return Some(Trip::along(path, cx)),
        Err(NoPath::TooCostly) => cx.jump(home),
        Err(NoPath::Unreachable) => {}
    }
    None
}

/// Strikes, or takes a step towards the nearest tile in reach.
fn hunt(mut hunt: Hunt, cx: &mut Cx<Settings>) -> Go {
    let Some(at) = locate(hunt.target, hunt.give_up, cx) else { return give_up(cx) };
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
        (hunt.route, hunt.aimed_at) = (path_to(goal, SEARCH_BUDGET, cx).map(steps_of).unwrap_or_default(), Some(at));
    }
    if hunt.route.last().is_some_and(|next| !is_within_leash(*next, cx)) {
        return break_off(cx);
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
    let mut route = steps_of(path_to(Goal::At(goal), SEARCH_BUDGET, cx).ok()?);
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
    let_go(cx);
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

    /// One that trades blows keeps its foe, and one on the way to its target turns only for a nearer attacker.
    fn minds(&self, (by, distance): (Id, u32), cx: &Cx<Settings>) -> bool {
        match self {
            Self::Fighting(_) => false,
            Self::Pursuing(hunt) => by != hunt.target && locate(hunt.target, distance, cx).is_none(),
            _ => true,
        }
    }

    /// Goes home if it has strayed, and otherwise dozes, stands or patrols.
    fn idle(&self, cx: &mut Cx<Settings>) -> Self {
        let settings = cx.settings();
        let strayed = !matches!(self, Self::Standing) || cx.tile().distance(cx.home()) > settings.patrol_radius;
        match strayed.then(|| way_home(cx)).flatten() {
            Some(trip) => Self::Returning(trip),
            None if settings.doze && !cx.is_observed() => Self::Dozing,
            None if cx.random(1, STANDS_AGAIN) == 1 => Self::Standing,
            None => patrol(cx).unwrap_or(Self::Standing),
        }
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
        checks::within("leash", settings.leash, 0..=MAX_LEASH)?;
        checks::goods("drops", &settings.drops, world)
    }

    fn name<'a>(&'a self, _: &Settings) -> &'a str {
        match self {
            Self::Waking | Self::Standing | Self::Resting => "standing",
            Self::Patrolling { .. } => "patrolling",
            Self::Pursuing(_) => "pursuing",
            Self::Fighting(_) => "fighting",
            Self::Lurking(_) => "lurking",
            Self::Returning(_) => "returning",
            Self::Retreating(_) => "retreating",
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
            Self::Waking | Self::Standing | Self::Resting => Some(unhurried(stand_time(cx), cx)),
            Self::Patrolling { wait, .. } => Some(unhurried(*wait, cx)),
            Self::Pursuing(hunt) | Self::Fighting(hunt) | Self::Lurking(hunt) => Some(hunt.wait),
            Self::Returning(trip) | Self::Retreating(trip) => Some(trip.wait),
            Self::Dozing => {
                cx.doze();
                None
            }
            Self::Still => None,
        }
    }

    fn timeout(&mut self, cx: &mut Cx<Settings>) -> Go {
        let settings = cx.settings();
        let has_work = |cx: &Cx<Settings>| settings.target.is_some() || prey(cx).is_some();
        match self {
            Self::Pursuing(_) | Self::Fighting(_) | Self::Lurking(_) => self.hunt_on(cx),
            _ if settings.paused || !cx.is_alive() => Next::Go(Self::Still),
            Self::Retreating(trip) if !trip.route.is_empty() => {
                step(&mut trip.route, cx).map_or(Next::Go(Self::Resting), Next::Wait)
            }
            _ if has_work(cx) => look_or_rest(cx),
            Self::Patrolling { route, .. } if busy_for(cx) == 0 => {
                step(route, cx).map_or(Next::Go(Self::Standing), |wait| Next::Wait(unhurried(wait, cx)))
            }
            Self::Returning(trip) if trip.route.is_empty() => Next::Go(Self::Standing),
            Self::Returning(trip) if busy_for(cx) == 0 => {
                step(&mut trip.route, cx).map_or(Next::Go(Self::Resting), |wait| Next::Wait(unhurried(wait, cx)))
            }
            Self::Waking | Self::Standing | Self::Resting if busy_for(cx) == 0 => Next::Go(self.idle(cx)),
            _ => Next::Go(Self::Resting),
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) -> Go {
        if let Some(Died { by }) = event.get() {
            return die(*by, cx);
        }
        let of_target = self.hunt().is_some_and(|hunt| hunt.target == event.sender());
        let stirs = || event.is::<Appeared>() || event.is::<Sighted>() || event.is::<Observed>();
        match self {
            _ if cx.settings().paused || !cx.is_alive() => Next::Stay,
            Self::Still if event.is::<Respawned>() => look_or_rest(cx),
            Self::Still => Next::Stay,
            _ if of_target && event.is::<Lost>() => self.hunt_on(cx),
            Self::Fighting(_) | Self::Lurking(_) if of_target && event.is::<Shifted>() => self.hunt_on(cx),
            Self::Dozing if stirs() => look_about(cx).unwrap_or(Next::Go(Self::Standing)),
            Self::Waking | Self::Standing | Self::Resting if stirs() => look_about(cx).unwrap_or(Next::Stay),
            _ => match (attacker(event, cx), event.get::<Appeared>(), &*self) {
                (Some(blow), ..) if self.minds(blow, cx) => answer_blow(blow, cx),
                (_, Some(Appeared(other)), Self::Lurking(hunt))
                    if other.id() != hunt.target && locate(other.id(), cx.settings().give_up, cx).is_some() =>
                {
                    begin_hunt(other.id(), 0, cx)
                }
                (_, Some(_), Self::Patrolling { .. } | Self::Returning(_) | Self::Retreating(_)) => {
                    keep_watch(cx);
                    Next::Stay
                }
                _ => Next::Stay,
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
            Self::Dozing if !doze => look_or_rest(cx),
            Self::Still if paused || !cx.is_alive() => Next::Stay,
            Self::Still => look_or_rest(cx),
            _ if paused || target != hunting => look_or_rest(cx),
            _ => Next::Stay,
        }
    }
}

#[cfg(test)]
mod tests;
