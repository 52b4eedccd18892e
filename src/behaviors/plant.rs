//! Grows through its stages on deadlines, and begins again when harvested.

use serde::{Deserialize, Serialize};

use super::checks;
use crate::{
    entity::{Asker, BadSetting, Cx, Next, Request, State, Verdict},
    items::Step,
    model::{Definitions, Millis, Name, Refusal},
};

#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The last is the ripe one.
    stages: Vec<Name>,
    stage_ms: Millis,
    item: Option<Name>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { stages: ["seed", "sprout", "ripe"].map(Name::from).into(), stage_ms: 60_000, item: None }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plant {
    Growing(usize),
    Ripe {},
}

impl Default for Plant {
    fn default() -> Self {
        Self::Growing(0)
    }
}

impl State for Plant {
    const NAME: &'static str = "plant";
    type Settings = Settings;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["interaction"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        let has_stages = (2..=256).contains(&settings.stages.len());
        checks::require(has_stages, || BadSetting::new("stages", "must name 2 to 256 stages, the ripe one last"))?;
        checks::item("item", settings.item.as_ref(), world)?;
        checks::duration("stage_ms", settings.stage_ms)
    }

    fn name<'a>(&'a self, Settings { stages, .. }: &'a Settings) -> &'a str {
        match self {
            // A reload may have taken stages away.
            Self::Growing(stage) => &stages[(*stage).min(stages.len() - 2)],
            Self::Ripe { .. } => &stages[stages.len() - 1],
        }
    }

    fn enter(&mut self, cx: &mut Cx<Settings>) -> Option<Millis> {
        matches!(self, Self::Growing(_)).then_some(cx.settings().stage_ms)
    }

    fn timeout(&mut self, cx: &mut Cx<Settings>) -> Next<Self> {
        match *self {
            Self::Growing(stage) if stage + 2 < cx.settings().stages.len() => Next::Follow(Self::Growing(stage + 1)),
            _ => Next::Go(Self::Ripe {}),
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        match (self, request.interaction("harvest")) {
            (Self::Ripe {}, Some(asker)) => checks::reach(asker, cx).into(),
            _ => Verdict::NotMine,
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<Next<Self>, Refusal> {
        let harvester = request.interaction("harvest").map(Asker::id);
        cx.commit([Step::transfer(None, harvester, checks::one(cx.settings().item.as_ref()))])?;
        Ok(Next::Go(Self::default()))
    }

    fn offers(&self, _: &Settings) -> Vec<Name> {
        matches!(self, Self::Ripe { .. }).then(|| "harvest".into()).into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::sim::Sim;

    const FLAX: &str = r#"
        [flax]
        behaviors.plant = { stages = ["seed", "sprout", "bud", "ripe"], stage_ms = 1000, item = "gem" }
    "#;

    #[test]
    fn it_is_harvested_when_ripe_and_begins_again() {
        let mut sim = Sim::with(FLAX);
        let (flax, ann) = (sim.spawn("flax", (6, 5)), sim.join("ann", (5, 5)));
        sim.pass(2999);
        assert_eq!(sim.ask(ann, flax, "harvest"), "unavailable");
        sim.pass(1);
        assert_eq!([sim.ask(ann, flax, "harvest"), sim.ask(ann, flax, "harvest")], ["accepted", "unavailable"]);
        assert_eq!(sim.seen_by(ann).states(flax), ["sprout", "bud", "ripe", "seed"]);
        sim.crash();
        sim.sign_in("ann").unwrap();
        assert_eq!((sim.count(ann, "gem"), sim.state(flax)["plant"]["state"].as_str()), (1, Some("seed")));
    }

    #[test]
    fn it_grows_while_the_server_is_down() {
        let mut sim = Sim::with(FLAX);
        let flax = sim.spawn("flax", (6, 5));
        sim.restart(2500);
        assert_eq!(sim.state(flax)["plant"]["state"], "bud");
        sim.pass(500);
        assert_eq!(sim.state(flax)["plant"]["state"], "ripe");
    }

    #[test]
    fn a_full_bag_leaves_it_ripe() {
        let mut sim = Sim::with(FLAX);
        let (flax, ann) = (sim.spawn("flax", (6, 5)), sim.join("ann", (5, 5)));
        sim.set(ann, "inventories.slots", 1);
        sim.pass(3000);
        assert_eq!(sim.ask(ann, flax, "harvest"), "inventory_full");
        assert_eq!(sim.state(flax)["plant"]["state"], "ripe");
    }
}
