//! A tree, a deposit, or anything else that yields an item for each spell of work.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Dying, Engage, Exhausted, GrantXp, Quit, Release},
    health::Health,
    skills::level_of,
};
use crate::{
    entity::{Asker, BadSetting, Cx, Next, Request, State, Verdict},
    items::Step,
    model::{Definitions, Event, Goods, Id, Millis, Name, Refusal, suggest},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    interaction: Name,
    skill: Option<Name>,
    level: u64,
    tool: Option<Name>,
    item: Option<Name>,
    work_ms: Millis,
    regrow_ms: Millis,
    /// For each item.
    xp: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let interaction = "harvest".into();
        Self { interaction, skill: None, level: 1, tool: None, item: None, work_ms: 1000, regrow_ms: 30_000, xp: 10 }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    #[default]
    Available,
    Engaged {
        by: Id,
    },
    Depleted,
}

fn check_worker(asker: &Asker, cx: &Cx<Settings>) -> Result<(), Refusal> {
    let (settings, world) = (cx.settings(), cx.definitions());
    checks::reach(asker, cx)?;
    if let Some(skill) = settings.skill.as_ref().filter(|skill| level_of(asker, skill) < settings.level) {
        return Err(Refusal::new("level_too_low", format!("You need {skill} level {}.", settings.level)));
    }
    let holds =
        |tool: &Name| asker.equipped().any(|item| world.item(item).is_ok_and(|i| i.tool.as_ref() == Some(tool)));
    if let Some(tool) = settings.tool.as_ref().filter(|tool| !holds(tool)) {
        return Err(Refusal::new("missing_tool", format!("You need to equip the right tool: {tool}.")));
    }
    asker.check_bag(&Goods::new(), &checks::one(settings.item.as_ref()), world)
}

/// The worker has the item. Gives the health that is left.
fn pay(by: Id, cx: &mut Cx<Settings>) -> u64 {
    if let Some(skill) = &cx.settings().skill {
        cx.send(by, GrantXp { skill: skill.clone(), xp: cx.settings().xp });
    }
    let left = cx.with::<Health, _>(|health, cx| {
        health.drain(1, by, cx);
        health.current(cx.now())
    });
    left.unwrap_or(0)
}

impl State for Resource {
    const NAME: &'static str = "resource";
    type Settings = Settings;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["health", "interaction"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        let tools = || world.items.values().filter_map(|item| item.tool.as_ref());
        if let Some(tool) = settings.tool.as_ref().filter(|tool| !tools().any(|known| known == *tool)) {
            let hint = suggest(tool, tools());
            checks::require(hint.is_empty(), || BadSetting::new("tool", format!("no item counts as `{tool}`{hint}")))?;
        }
        checks::require(!settings.interaction.is_empty(), || BadSetting::new("interaction", "must not be empty"))?;
        checks::item("item", settings.item.as_ref(), world)?;
        checks::duration("work_ms", settings.work_ms)?;
        checks::duration("regrow_ms", settings.regrow_ms)
    }

    fn name<'a>(&'a self, _: &Settings) -> &'a str {
        match self {
            Self::Available => "available",
            Self::Engaged { .. } => "engaged",
            Self::Depleted => "depleted",
        }
    }

    fn enter(&mut self, cx: &mut Cx<Settings>) -> Option<Millis> {
        match self {
            Self::Available => None,
            Self::Engaged { .. } => Some(cx.settings().work_ms),
            Self::Depleted => Some(cx.settings().regrow_ms),
        }
    }

    fn exit(&mut self, cx: &mut Cx<Settings>) {
        if let Self::Engaged { by, .. } = self {
            cx.send(*by, Release);
        }
    }

    fn timeout(&mut self, cx: &mut Cx<Settings>) -> Next<Self> {
        let Self::Engaged { by } = *self else {
            cx.with::<Health, _>(Health::restore);
            return Next::Go(Self::Available);
        };
        let yielded = cx.commit_lazily([Step::transfer(None, Some(by), checks::one(cx.settings().item.as_ref()))]);
        match yielded.map(|_| pay(by, cx)) {
            Ok(0) => Next::Go(Self::Depleted),
            Ok(_) => Next::Wait(cx.settings().work_ms),
            Err(_) => Next::Go(Self::Available),
        }
    }

    fn hear(&mut self, event: &Event, _: &mut Cx<Settings>) -> Next<Self> {
        match self {
            Self::Engaged { by } if event.is::<Quit>() && event.sender() == *by => Next::Go(Self::Available),
            Self::Available | Self::Engaged { .. } if event.is::<Exhausted>() => Next::Go(Self::Depleted),
            _ => Next::Stay,
        }
    }

    fn adjust(&mut self, proposal: &mut dyn Any, _: &mut Cx<Settings>) {
        if let Some(Dying { spared }) = proposal.downcast_mut() {
            *spared = true;
        }
    }

    /// Whoever was at work is not any more.
    fn resume(&mut self, _: &mut Cx<Settings>) -> Next<Self> {
        if matches!(self, Self::Engaged { .. }) { Next::Go(Self::Available) } else { Next::Stay }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        match (self, request.interaction(&cx.settings().interaction)) {
            (Self::Available, Some(asker)) => check_worker(asker, cx).into(),
            _ => Verdict::NotMine,
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<Next<Self>, Refusal> {
        let Some(asker) = request.interaction(request.name()) else { return Ok(Next::Stay) };
        let work = match request.name() {
            "chop" => "woodcutting",
            "mine" => "mining",
            _ => "harvesting",
        };
        Engage::send(asker, work, cx);
        Ok(Next::Go(Self::Engaged { by: asker.id() }))
    }

    fn offers(&self, settings: &Settings) -> Vec<Name> {
        matches!(self, Self::Available).then(|| settings.interaction.clone()).into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::{Sim, fixture::*};

    const OAK: &str = r#"
        [oak]
        behaviors.health = { max = 3 }
        behaviors.solid = {}
        behaviors.resource = { interaction = "chop", skill = "woodcutting", tool = "axe", item = "log", work_ms = 1000, regrow_ms = 60000, xp = 40 }
        [seam]
        behaviors.resource = { interaction = "mine", skill = "mining", item = "gem" }
    "#;

    #[test]
    fn an_oak_is_felled_and_grows_back() {
        let mut sim = Sim::with(OAK);
        let (oak, ann) = (sim.spawn("oak", (5, 5)), sim.join("ann", (4, 5)));
        assert_eq!(sim.ask(ann, oak, "chop"), "accepted");
        assert_eq!(sim.seen_by(ann).state(ann)["move"]["facing"], "east");
        sim.pass(3000);
        assert_eq!((sim.count(ann, "log"), sim.ask(ann, oak, "chop")), (3, "unavailable".into()));
        assert_eq!(sim.state(oak)["interaction"]["offers"], json!([]));
        assert_eq!(sim.state(ann)["skills"]["woodcutting"], json!({ "level": 2, "xp": 120 }));
        sim.pass(60_000);
        assert_eq!(sim.seen_by(ann).states(oak), ["engaged", "depleted", "available"]);
        assert_eq!(sim.seen_by(ann).states(ann), ["woodcutting", "idle"]);
        assert_eq!(sim.seen_by(ann).state(oak)["health"]["current"], 3);
        assert_eq!(sim.seen_by(ann).heard("die", oak).len(), 0);
    }

    #[test]
    fn the_tree_decides() {
        let mut sim = Files::new(OAK).with_field(&["^.#.", "...."]).sim();
        let ann = sim.join("ann", (1, 0));
        for (at, refusal) in [((0, 0), "too_far"), ((2, 1), "too_far"), ((1, 2), "too_far")] {
            let oak = sim.spawn("oak", at);
            assert_eq!(sim.ask(ann, oak, "chop"), refusal, "{at:?}");
        }
        let oak = sim.spawn_with("oak", (1, 1), json!({ "resource.level": 2 }));
        assert_eq!([sim.ask(ann, oak, "mine"), sim.ask(ann, oak, "chop")], ["unavailable", "level_too_low"]);
        sim.set(ann, "skills.woodcutting", 2);
        sim.act(ann, "unequip", json!({ "item": "axe" })).unwrap();
        assert_eq!(sim.ask(ann, oak, "chop"), "missing_tool");
    }

    #[test]
    fn the_tree_is_freed_however_the_work_ends() {
        let endings: [fn(&mut Sim, crate::Id); 5] = [
            |sim, ann| drop(sim.walk(ann, (0, 0))),
            |sim, ann| sim.act(ann, "stop", json!({})).unwrap(),
            |sim, ann| sim.act(ann, "unequip", json!({ "item": "axe" })).unwrap(),
            |sim, ann| sim.patch(ann, json!({ "zone": "cave" })).unwrap(),
            Sim::leave,
        ];
        for end in endings {
            let mut sim = Sim::with(OAK);
            let (oak, ann, bob) = (sim.spawn("oak", (5, 5)), sim.join("ann", (4, 5)), sim.join("bob", (6, 5)));
            assert_eq!([sim.ask(ann, oak, "chop"), sim.ask(bob, oak, "chop")], ["accepted", "unavailable"]);
            end(&mut sim, ann);
            assert_eq!(sim.ask(bob, oak, "chop"), "accepted");
        }
    }

    #[test]
    fn a_full_bag_frees_it_and_costs_it_nothing() {
        let mut sim = Sim::with(OAK);
        let (seam, ann) = (sim.spawn("seam", (5, 5)), sim.join("ann", (4, 5)));
        sim.ask(ann, seam, "mine");
        sim.pass(20_000);
        assert_eq!((sim.count(ann, "gem"), &sim.state(seam)["health"]["current"]), (4, &json!(6)));
        assert_eq!(sim.seen_by(ann).states(ann), ["mining", "idle"]);
        assert_eq!(sim.ask(ann, seam, "mine"), "inventory_full");
    }

    #[test]
    fn a_worker_is_idle_once_the_tree_is_deleted() {
        let mut sim = Sim::with(OAK);
        let (oak, ann) = (sim.spawn("oak", (5, 5)), sim.join("ann", (4, 5)));
        sim.ask(ann, oak, "chop");
        sim.run(sim.world().delete(oak)).unwrap();
        assert_eq!(sim.state(ann)["player"]["state"], "idle");
        assert_eq!(sim.ask(ann, oak, "chop"), "no_such_target");
    }

    #[test]
    fn a_stump_regrows_on_time_across_a_restart() {
        let mut sim = Sim::with(OAK);
        let (oak, ann) = (sim.spawn("oak", (5, 5)), sim.join("ann", (4, 5)));
        sim.ask(ann, oak, "chop");
        sim.pass(3000 + 50_000);
        sim.restart(7000);
        sim.pass(2999);
        assert_eq!(sim.state(oak)["resource"]["state"], "depleted");
        sim.pass(1);
        assert_eq!(sim.state(oak)["resource"]["state"], "available");
    }
}
