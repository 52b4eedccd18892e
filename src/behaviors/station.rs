//! A place to craft. What a recipe needs stays in the bag until the work is done, so stopping loses nothing.

use serde::{Deserialize, Serialize};

use super::{
    checks,
    events::{Engage, Quit, Release},
};
use crate::{
    entity::{Asker, BadSetting, Cx, Next, Offer, Request, State, Verdict},
    model::{Definitions, Event, Id, Millis, Name, Refusal},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    recipes: Vec<Name>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Station {
    #[default]
    Available,
    Engaged {
        by: Id,
        recipe: Name,
    },
}

#[derive(Deserialize)]
struct Craft {
    recipe: Name,
}

fn check_crafter(asker: &Asker, request: &Request, cx: &Cx<Settings>) -> Result<(), Refusal> {
    let Craft { recipe: name } = request.args()?;
    let recipe = cx.definitions().recipe(&name).map_err(Refusal::bad_request)?;
    checks::reach(asker, cx)?;
    checks::require(cx.settings().recipes.contains(&name), || Refusal::new("unavailable", "That is not made here."))?;
    asker.check_bag(&recipe.needs, &recipe.makes, cx.definitions())
}

impl State for Station {
    const NAME: &'static str = "station";
    const SAVED: bool = false;
    type Settings = Settings;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["interaction"]
    }

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        let known =
            |recipe: &Name| world.recipe(recipe).map(drop).map_err(|unknown| BadSetting::new("recipes", unknown));
        settings.recipes.iter().try_for_each(known)
    }

    fn name<'a>(&'a self, _: &Settings) -> &'a str {
        match self {
            Self::Available => "available",
            Self::Engaged { .. } => "engaged",
        }
    }

    fn enter(&mut self, cx: &mut Cx<Settings>) -> Option<Millis> {
        let Self::Engaged { recipe, .. } = self else { return None };
        Some(cx.definitions().recipe(recipe).map_or(0, |recipe| recipe.work_ms))
    }

    fn exit(&mut self, cx: &mut Cx<Settings>) {
        if let Self::Engaged { by, .. } = self {
            cx.send(*by, Release);
        }
    }

    fn timeout(&mut self, cx: &mut Cx<Settings>) -> Next<Self> {
        if let Self::Engaged { by, recipe } = self
            && let Ok(recipe) = cx.definitions().recipe(recipe)
        {
            // If the crafter has parted with the ingredients meanwhile, nothing is made and nothing taken.
            let _ = cx.commit_lazily(Offer::make(recipe.makes.clone(), recipe.needs.clone()).steps(*by));
        }
        Next::Go(Self::Available)
    }

    fn hear(&mut self, event: &Event, _: &mut Cx<Settings>) -> Next<Self> {
        match self {
            Self::Engaged { by, .. } if event.is::<Quit>() && event.sender() == *by => Next::Go(Self::Available),
            _ => Next::Stay,
        }
    }

    fn validate(&self, request: &Request, cx: &mut Cx<Settings>) -> Verdict {
        match (self, request.interaction("craft")) {
            (Self::Available, Some(asker)) => check_crafter(asker, request, cx).into(),
            _ => Verdict::NotMine,
        }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<Next<Self>, Refusal> {
        let (Craft { recipe }, Some(asker)) = (request.args()?, request.interaction("craft")) else {
            return Ok(Next::Stay);
        };
        Engage::send(asker, "crafting", cx);
        Ok(Next::Go(Self::Engaged { by: asker.id(), recipe }))
    }

    fn offers(&self, _: &Settings) -> Vec<Name> {
        matches!(self, Self::Available).then(|| "craft".into()).into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        model::Id,
        sim::{Sim, fixture::*},
    };

    fn workshop() -> (Sim, Id, Id) {
        let files = Files::new("[bench]\nbehaviors.station = { recipes = ['plank'] }");
        let mut sim = files.edit("templates/hero.toml", "coin = 100", "log = 3").sim();
        let (bench, ann) = (sim.spawn("bench", (6, 5)), sim.join("ann", (5, 5)));
        sim.interact(ann, bench, "craft", json!({ "recipe": "plank" })).unwrap();
        (sim, bench, ann)
    }

    #[test]
    fn it_turns_what_a_recipe_needs_into_what_it_makes() {
        let (mut sim, bench, ann) = workshop();
        sim.pass(1000);
        assert_eq!((sim.count(ann, "log"), sim.count(ann, "plank")), (1, 1));
        assert_eq!(sim.seen_by(ann).states(ann), ["crafting", "idle"]);
        assert_eq!(word(sim.interact(ann, bench, "craft", json!({ "recipe": "plank" }))), "missing_items");
        assert_eq!(word(sim.interact(ann, bench, "craft", json!({ "recipe": "boat" }))), "bad_request");
    }

    #[test]
    fn stopping_half_way_loses_nothing() {
        let (mut sim, bench, ann) = workshop();
        sim.pass(500);
        sim.walk(ann, (4, 5));
        sim.pass(5000);
        assert_eq!((sim.count(ann, "log"), sim.count(ann, "plank")), (3, 0));
        assert_eq!(sim.state(bench)["station"]["state"], "available");
    }

    #[test]
    fn ingredients_dropped_meanwhile_make_nothing() {
        let (mut sim, _, ann) = workshop();
        sim.act(ann, "drop", json!({ "item": "log", "count": 2 })).unwrap();
        sim.pass(1000);
        assert_eq!((sim.count(ann, "log"), sim.count(ann, "plank")), (1, 0));
    }
}
