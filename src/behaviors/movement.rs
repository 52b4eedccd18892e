//! Walking, one checked step at a time.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Died, Interrupted, WalkEnded},
};
use crate::{
    entity::{BadSetting, Behavior, Cx, Moved, Request, Shown, Stop, Verdict},
    model::{Definitions, Event, Millis, Refusal, Ticket, Tile},
    terrain::{Goal, NoPath},
};

/// How many tiles the search for one walk may look at.
const SEARCH_BUDGET: usize = 40_000;

/// After a search that used its whole budget, the walker's searches get this one for [`THRIFT_MS`].
const THRIFTY_BUDGET: usize = 1_000;
const THRIFT_MS: Millis = 500;

/// A timer this late or less is made up for, so that a long walk keeps its pace. A longer stall is not.
const LATENESS_MADE_UP: Millis = 5;

#[derive(Serialize, Deserialize)]
pub struct Settings {
    step_ms: Millis,
}

impl Default for Settings {
    fn default() -> Self {
        Self { step_ms: 300 }
    }
}

#[derive(Default)]
pub struct Move {
    /// When the step under way ends. No request makes another begin sooner.
    free_at: Millis,
    thrifty_until: Millis,
    walk: Option<Box<Walk>>,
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
        if !cx.can_step(to) {
            return None;
        }
        let (from, step_ms) = (cx.tile(), cx.settings().step_ms.max(1));
        let ms = if from.x == to.x || from.y == to.y { step_ms } else { (step_ms as f64 * SQRT_2).round() as Millis };
        self.free_at = cx.now() + ms;
        cx.step(to, ms);
        Some(ms)
    }

    fn plan(&mut self, goal: Tile, cx: &Cx<Settings>) -> Result<Vec<Tile>, Refusal> {
        let thrifty = cx.now() < self.thrifty_until;
        match cx.path(Goal::At(goal), if thrifty { THRIFTY_BUDGET } else { SEARCH_BUDGET }) {
            Ok(path) => Ok(steps_of(path)),
            Err(NoPath::Unreachable) => Err(Refusal::word("unreachable")),
            Err(NoPath::TooCostly) => {
                self.thrifty_until = if thrifty { self.thrifty_until } else { cx.now() + THRIFT_MS };
                Err(Refusal::new("unreachable", "That is too far to find a way in one go."))
            }
        }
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

impl Behavior for Move {
    const NAME: &'static str = "move";
    type Settings = Settings;
    type Saved = ();

    fn check(settings: &Settings, _: &Definitions) -> Result<(), BadSetting> {
        checks::duration("step_ms", settings.step_ms)
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self::default())
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if self.walk.is_some() && (event.get::<Moved>().is_some_and(|moved| moved.jumped) || event.is::<Died>()) {
            self.halt(cx);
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

    /// Sent and not raised, so that it reaches a script that goes on in another zone.
    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        if let Some(ticket) = self.walk.take().and_then(|walk| walk.ticket) {
            cx.send(cx.id(), WalkEnded { ticket, arrived: false });
        }
    }

    fn view(&self, _: &Cx<Settings>) -> Shown {
        Shown::Facing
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
}
