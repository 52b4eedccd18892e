//! Walking, one checked step at a time.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Died, Interrupted, WalkEnded},
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Moved, Request, Shown, Start, Stop, Teleport, Verdict},
    model::{Definitions, Event, Millis, Refusal, Ticket, Tile},
    terrain::{Goal, NoPath, Ways},
};

/// How many tiles the search for one walk may look at: the most, and the least however much the walker has searched.
const SEARCH_BUDGET: usize = 40_000;
const THRIFTY_BUDGET: usize = 1_000;

/// A walker earns this many tiles of search each millisecond, and can save up for [`SEARCH_SAVINGS_MS`].
const SEARCH_RATE: usize = 40;
const SEARCH_SAVINGS_MS: Millis = 1500;

/// How far a creature is moved to get it out of a wall. A player is moved as far as it takes.
const RESCUE_RANGE: u32 = 32;

/// A timer this late or less is made up for, so that a long walk keeps its pace. A longer stall is not.
const LATENESS_MADE_UP: Millis = 5;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    step_ms: Millis,
    diagonal: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { step_ms: 300, diagonal: true }
    }
}

impl Settings {
    fn ways(&self) -> Ways {
        if self.diagonal { Ways::Eight } else { Ways::Four }
    }
}

/// A shortest walk from here by the entity's own kind of steps, with both ends.
pub fn path_to<S>(goal: Goal, budget: usize, cx: &Cx<S>) -> Result<Vec<Tile>, NoPath> {
    cx.path(cx.settings_of::<Move>().map_or(Ways::Eight, Settings::ways), goal, budget)
}

#[derive(Default)]
pub struct Move {
    /// When the step under way ends. No request makes another begin sooner.
    free_at: Millis,
    walk: Option<Box<Walk>>,
    owed: Option<Box<Owed>>,
}

/// What leaving, or going to another zone, must not let a walker off.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Owed {
    free_at: Millis,
    /// When its far searches are paid for.
    searched_until: Millis,
    /// Where the portal that it has stepped on leads, until that has moved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    portal: Option<Teleport>,
}

struct Walk {
    goal: Tile,
    /// The next step is last.
    route: Vec<Tile>,
    replanned: bool,
    ticket: Option<Ticket>,
}

/// The steps of a path that has both ends, with the first step last.
pub fn steps_of(mut path: Vec<Tile>) -> Vec<Tile> {
    path.reverse();
    path.pop();
    path
}

impl Move {
    /// Replaces any walk when the step under way ends. With a ticket, the entity hears [`WalkEnded`].
    pub fn walk(&mut self, goal: Tile, ticket: Option<Ticket>, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        checks::refuse_unless(cx.is_alive(), "unavailable")?;
        let route = self.plan(goal, cx)?;
        self.halt(cx);
        self.walk = Some(Box::new(Walk { goal, route, replanned: false, ticket }));
        self.go_on(cx.now(), cx);
        Ok(())
    }

    /// Ends any walk. The step under way stands.
    pub fn halt(&mut self, cx: &mut Cx<Settings>) {
        self.end(false, cx);
    }

    /// How long until the entity is free to step on its own account.
    pub fn busy_for(&self, cx: &Cx<Settings>) -> Millis {
        let left = self.free_at.saturating_sub(cx.now());
        if self.walk.is_some() { left.max(1) } else { left }
    }

    /// Begins one step if it is legal, and gives how long it takes.
    pub fn step(&mut self, to: Tile, cx: &mut Cx<Settings>) -> Option<Millis> {
        let (from, step_ms) = (cx.tile(), cx.settings().step_ms.max(1));
        let is_straight = from.x == to.x || from.y == to.y;
        if !cx.can_step(to) || !(is_straight || cx.settings().diagonal) {
            return None;
        }
        let ms = if is_straight { step_ms } else { (step_ms as f64 * SQRT_2).round() as Millis };
        self.free_at = cx.now() + ms;
        cx.step(to, ms);
        let portal = cx.is_character().then(|| cx.portal_at(to)).flatten();
        if portal.is_some() || self.owed.is_some() {
            self.owed.get_or_insert_default().portal = portal;
        }
        Some(ms)
    }

    fn plan(&mut self, goal: Tile, cx: &Cx<Settings>) -> Result<Vec<Tile>, Refusal> {
        let path = self.search(goal, false, cx).map_err(|why| match why {
            NoPath::Unreachable => Refusal::word("unreachable"),
            NoPath::TooCostly => Refusal::new("unreachable", "That is too far to find a way in one go."),
        })?;
        let route = steps_of(path);
        if cx.is_character() && route.iter().skip(1).any(|tile| cx.portal_at(*tile).is_some()) {
            return Ok(self.search(goal, true, cx).map_or(route, steps_of));
        }
        Ok(route)
    }

    /// Looks for a path within what is left of the walker's allowance, and charges it.
    fn search(&mut self, goal: Tile, shun_portals: bool, cx: &Cx<Settings>) -> Result<Vec<Tile>, NoPath> {
        let paid_at = self.owed.as_ref().map_or(0, |owed| owed.searched_until).max(cx.now());
        let saved_up = (cx.now() + SEARCH_SAVINGS_MS).saturating_sub(paid_at) as usize * SEARCH_RATE;
        let budget = saved_up.clamp(THRIFTY_BUDGET, SEARCH_BUDGET);
        let (path, cost) = cx.costed_path(cx.settings().ways(), goal, budget, shun_portals);
        let cost = if path == Err(NoPath::TooCostly) { budget } else { cost.min(budget) };
        if cost > THRIFTY_BUDGET {
            self.owed.get_or_insert_default().searched_until = paid_at + (cost / SEARCH_RATE) as Millis;
        }
        path
    }

    /// Takes the next step, counted from `since`, or waits until it may.
    fn go_on(&mut self, since: Millis, cx: &mut Cx<Settings>) {
        while let Some(walk) = &mut self.walk {
            if walk.route.is_empty() && walk.ticket.is_none() {
                return self.end(true, cx);
            }
            if self.free_at > cx.now() {
                return cx.wake_at(self.free_at);
            }
            let (Some(next), goal) = (walk.route.pop(), walk.goal) else { return self.end(true, cx) };
            let may_replan = !walk.replanned;
            if let Some(ms) = self.step(next, cx) {
                self.free_at = (since + ms).max(cx.now() + 1);
                continue;
            }
            match (may_replan.then(|| self.plan(goal, cx)), &mut self.walk) {
                (Some(Ok(route)), Some(walk)) => (walk.route, walk.replanned) = (route, true),
                _ => self.end(false, cx),
            }
        }
    }

    fn end(&mut self, arrived: bool, cx: &mut Cx<Settings>) {
        cx.cancel_wake();
        if let Some(ticket) = self.walk.take().and_then(|walk| walk.ticket) {
            cx.raise(WalkEnded { ticket, arrived });
        }
    }
}

/// However a walker has come to be in a wall, it is put on the nearest open tile. A creature that can step out is
/// left, since a map may stand one behind a counter.
fn leave_any_wall(cx: &mut Cx<Settings>) {
    let (here, terrain) = (cx.tile(), cx.terrain());
    if terrain.is_open(here) || !terrain.contains(here) || (!cx.is_character() && terrain.has_way_out(here)) {
        return;
    }
    if let Some(open) = cx.nearest_open(here, if cx.is_character() { u32::MAX } else { RESCUE_RANGE }) {
        cx.jump(open);
    }
}

impl Behavior for Move {
    const NAME: &'static str = "move";
    type Settings = Settings;
    type Saved = Owed;

    fn check(settings: &Settings, _: &Definitions) -> Result<(), BadSetting> {
        checks::duration("step_ms", settings.step_ms)
    }

    fn init(_: &Settings, saved: Option<Owed>) -> Result<Self, Refusal> {
        Ok(Self { free_at: saved.as_ref().map_or(0, |owed| owed.free_at), walk: None, owed: saved.map(Box::new) })
    }

    fn start(&mut self, why: Start, cx: &mut Cx<Settings>) {
        if let Some(owed) = &mut self.owed {
            if let Some(Teleport { zone, tile }) = owed.portal.take().filter(|_| why == Start::Loaded) {
                // The place may have left the world meanwhile, and then the player stays.
                let _ = cx.teleport(&zone, tile);
            }
            self.owed.take_if(|owed| owed.free_at.max(owed.searched_until) <= cx.now());
            cx.changed();
        }
        leave_any_wall(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        leave_any_wall(cx);
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        let jumped = event.get::<Moved>().is_some_and(|moved| moved.jumped);
        if self.walk.is_some() && (jumped || event.is::<Died>()) {
            self.halt(cx);
        }
        if jumped {
            if self.owed.as_mut().and_then(|owed| owed.portal.take()).is_some() {
                cx.changed();
            }
            leave_any_wall(cx);
        }
    }

    fn validate(&self, request: &Request, _: &mut Cx<Settings>) -> Verdict {
        if request.is_action("walk") || request.is_action("stop") { Verdict::Agree } else { Verdict::NotMine }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<(), Refusal> {
        match request.name() {
            "walk" => self.walk(request.args()?, None, cx)?,
            _ => self.halt(cx),
        }
        cx.raise(Interrupted);
        Ok(())
    }

    fn wake(&mut self, cx: &mut Cx<Settings>) {
        let on_time = cx.now().saturating_sub(self.free_at) <= LATENESS_MADE_UP;
        self.go_on(if on_time { self.free_at } else { cx.now() }, cx);
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        if self.free_at > cx.now() || self.owed.is_some() {
            self.owed.get_or_insert_default().free_at = self.free_at;
            cx.changed();
        }
        if let Some(ticket) = self.walk.take().and_then(|walk| walk.ticket) {
            // Sent and not raised, so that it reaches a script that goes on in another zone.
            cx.send(cx.id(), WalkEnded { ticket, arrived: false });
        }
    }

    fn view(&self, _: &Cx<Settings>) -> Shown {
        Shown::Facing
    }

    fn save(&self) -> Option<Owed> {
        self.owed.as_deref().cloned()
    }

    fn waiting(&self, _: &Settings) -> Vec<(String, Option<Millis>)> {
        self.walk.iter().map(|walk| (format!("walking to {}", walk.goal), Some(self.free_at))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::sim::{Sim, fixture::*};

    const ROCK: &str = "[rock]\nbehaviors.solid = {}";

    fn steps(sim: &Sim, id: crate::Id) -> Vec<Value> {
        let moves = sim.seen_by(id).heard("move", id);
        moves.iter().filter(|step| step["ms"] != 0).map(|step| json!([step["x"], step["y"], step["ms"]])).collect()
    }

    #[test]
    fn a_step_takes_its_time_and_a_diagonal_takes_longer() {
        let mut sim = Sim::with("");
        let ann = sim.join("ann", (5, 5));
        sim.walk(ann, (7, 5));
        sim.pass(99);
        assert_eq!(sim.tile(ann), (6, 5).into());
        sim.pass(1);
        sim.walk(ann, (8, 6));
        sim.pass(100);
        assert_eq!(steps(&sim, ann), [json!([6, 5, 100]), json!([7, 5, 100]), json!([8, 6, 141])]);
        assert_eq!(sim.state(ann)["move"], json!({ "facing": "southeast" }));
        assert_eq!(sim.seen_by(ann).heard("update", ann).len(), 0);
    }

    #[test]
    fn a_burst_of_requests_is_no_faster_than_walking() {
        let mut sim = Sim::with("");
        let ann = sim.join("ann", (5, 5));
        for x in 0..45 {
            sim.walk(ann, (50 + x, 5));
            sim.act(ann, "stop", Value::Null).unwrap();
            sim.walk(ann, (50 + x, 5));
            sim.pass(10);
        }
        assert_eq!(sim.tile(ann), (10, 5).into());
    }

    #[test]
    fn walls_and_cliffs_are_refused_and_a_slope_leads_up() {
        let mut sim = Files::new("").with_field(&["..#.^", "....^", "#../^", ".#..."]).sim();
        let ann = sim.join("ann", (1, 1));
        for goal in [(2, 0), (-1, 0), (40, 0), (i32::MAX, i32::MIN)] {
            assert_eq!(sim.walk(ann, goal), "unreachable");
        }
        assert_eq!(word(sim.act(ann, "walk", json!({ "x": 1.5, "y": 0 }))), "bad_request");
        sim.put(ann, (3, 0));
        sim.walk(ann, (4, 0));
        sim.pass(1000);
        assert_eq!(steps(&sim, ann).len(), 5);
    }

    #[test]
    fn a_walk_plans_again_once_and_then_stops() {
        let mut sim = Sim::with(ROCK);
        let ann = sim.join("ann", (5, 5));
        sim.walk(ann, (12, 5));
        sim.spawn("rock", (8, 5));
        sim.pass(2000);
        assert_eq!(sim.tile(ann), (12, 5).into());

        sim.walk(ann, (20, 5));
        let rock = sim.spawn("rock", (14, 5));
        sim.pass(150);
        for y in 0..12 {
            sim.spawn("rock", (17, y));
        }
        sim.pass(5000);
        assert_eq!(sim.tile(ann).x, 16);

        sim.put(rock, sim.tile(ann));
        assert_eq!(sim.walk(ann, (15, 5)), "accepted");
    }

    #[test]
    fn a_jump_ends_the_walk() {
        let mut sim = Sim::with("");
        let ann = sim.join("ann", (5, 5));
        sim.walk(ann, (20, 5));
        sim.put(ann, (6, 6));
        sim.pass(5000);
        assert_eq!(sim.tile(ann), (6, 6).into());
    }

    #[test]
    fn the_step_under_way_is_the_characters_however_they_come_and_go() {
        for absence in ABSENCES {
            let mut sim = Sim::with("");
            let ann = sim.join("ann", (5, 5));
            sim.walk(ann, (6, 5));
            absence(&mut sim, ann);
            sim.walk(ann, (7, 5));
            sim.pass(90);
            assert_eq!(sim.tile(ann), (6, 5).into());
            sim.pass(10);
            assert_eq!(sim.tile(ann), (7, 5).into());
        }
    }

    #[test]
    fn far_searches_are_rationed_even_when_they_succeed() {
        let wall = format!("{}#", ".".repeat(50));
        let mut sim = Files::new("").with("maps/field.tmj", &map(100, &[&*wall; 95], json!([]))).sim();
        let ann = sim.join("ann", (5, 5));
        let found = (0..50).take_while(|_| sim.walk(ann, (99, 0)) == "accepted").count();
        assert!((5..20).contains(&found), "{found}");
        ABSENCES[0](&mut sim, ann);
        assert_eq!([sim.walk(ann, (99, 0)), sim.walk(ann, (30, 30))], ["unreachable", "accepted"]);
        sim.pass(1000);
        assert_eq!(sim.walk(ann, (99, 0)), "accepted");
    }

    #[test]
    fn whoever_comes_to_be_in_a_wall_gets_the_nearest_open_tile() {
        const THINGS: &str = "[gate]\nbehaviors.portal = { x = 1, y = 2 }\n[cat]\nbehaviors.move = {}\n[sign]";
        let walled = Files::new(THINGS).with_field(&["######", "#.####", "######", "######"]);
        type Way = fn(&Files) -> (Sim, crate::Id);
        let ways: [Way; 6] = [
            |walled| {
                let mut sim = walled.clone().edit("world.toml", "x = 5, y = 5", "x = 1, y = 2").sim();
                let ann = sim.sign_in("ann").unwrap();
                (sim, ann)
            },
            |walled| {
                let mut sim = Sim::with(THINGS);
                let ann = sim.join("ann", (1, 2));
                sim.reload(walled).unwrap();
                (sim, ann)
            },
            |walled| {
                let mut sim = Sim::with(THINGS);
                let ann = sim.join("ann", (1, 2));
                sim.leave(ann);
                sim.reload(walled).unwrap();
                sim.sign_in("ann").unwrap();
                (sim, ann)
            },
            |walled| {
                let mut sim = walled.sim();
                let ann = sim.join("ann", (5, 5));
                sim.patch(ann, json!({ "zone": "cave", "x": 1, "y": 2 })).unwrap();
                sim.patch(ann, json!({ "zone": "field" })).unwrap();
                (sim, ann)
            },
            |walled| {
                let mut sim = walled.sim();
                let (_, ann) = (sim.spawn("gate", (6, 5)), sim.join("ann", (5, 5)));
                sim.walk(ann, (6, 5));
                (sim, ann)
            },
            |walled| {
                let mut sim = walled.sim();
                let ann = sim.join("ann", (1, 2));
                (sim, ann)
            },
        ];
        for way in ways {
            let (mut sim, ann) = way(&walled);
            // Not the cell at (1, 1), which has no way out.
            assert_eq!((sim.tile(ann), sim.walk(ann, (9, 9))), ((1, 4).into(), "accepted".into()));
        }
        let mut sim = walled.sim();
        let things = [("cat", (3, 2)), ("cat", (3, 3)), ("sign", (3, 2))].map(|(kind, at)| sim.spawn(kind, at));
        assert_eq!(things.map(|thing| sim.tile(thing)), [(3, 4), (3, 3), (3, 2)].map(Into::into));
    }

    #[test]
    fn without_diagonals_players_and_enemies_take_straight_steps_only() {
        let hunter =
            "[hunter]\nbehaviors = { move.diagonal = false, ability = {}, health = {}, aware.range = 5, enemy = {} }";
        let mut sim = Sim::with(hunter);
        let ann = sim.join("ann", (2, 2));
        sim.set(ann, "move.diagonal", false);
        sim.walk(ann, (5, 6));
        sim.pass(1000);
        assert_eq!(steps(&sim, ann).iter().map(|step| step[2].clone()).collect::<Value>(), json!(vec![100; 7]));
        let hunter = sim.spawn("hunter", (9, 10));
        sim.pass(5000);
        let moves = sim.seen_by(ann).heard("move", hunter);
        assert_eq!(moves.iter().map(|step| step["ms"].clone()).collect::<Value>(), json!(vec![300; 6]));
    }
}
