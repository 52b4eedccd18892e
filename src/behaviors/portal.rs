//! Moves a player who steps on it. One who is put there stays, so two portals can lead to each other.

use serde::{Deserialize, Serialize};

use crate::{
    entity::{BadSetting, Behavior, Cx, Start, Teleport},
    model::{Definitions, Event, Name, Refusal, Tile},
    space::{Of, Sighted, Watch},
};

/// A portal with no `x` and `y` leads nowhere, so that a template can leave them to its instances.
#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    /// Its own, if absent.
    zone: Option<Name>,
    x: Option<i32>,
    y: Option<i32>,
}

pub struct Portal;

impl Behavior for Portal {
    const NAME: &'static str = "portal";
    type Settings = Settings;
    type Saved = ();

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        let Some(zone) = &settings.zone else { return Ok(()) };
        let (x, y) = (settings.x.unwrap_or(0), settings.y.unwrap_or(0));
        [("zone", (0, 0)), ("x", (x, 0)), ("y", (x, y))].into_iter().try_for_each(|(key, tile)| {
            world.check_place(zone, tile.into()).map_err(|wrong| BadSetting::new(key, wrong))
        })
    }

    fn init(_: &Settings, _: Option<()>) -> Result<Self, Refusal> {
        Ok(Self)
    }

    fn start(&mut self, _: Start, cx: &mut Cx<Settings>) {
        cx.watch(Watch::new(0, Of::Players));
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let (Some(Sighted { walked: true, .. }), Settings { zone, x: Some(x), y: Some(y) }) =
            (event.get(), cx.settings())
        {
            let zone = zone.as_ref().unwrap_or(cx.zone()).clone();
            cx.send(event.sender(), Teleport { zone, tile: Tile::new(*x, *y) });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::Sim;

    #[test]
    fn a_player_walks_through_and_does_not_bounce_back() {
        let mut sim = Sim::with("[gate]\nbehaviors.portal = {}");
        sim.spawn_with("gate", (7, 5), json!({ "portal.zone": "cave", "portal.x": 3, "portal.y": 3 }));
        let back = sim.spawn_with("gate", (0, 0), json!({ "portal.zone": "field", "portal.x": 7, "portal.y": 5 }));
        sim.patch(back, json!({ "zone": "cave", "x": 3, "y": 3 })).unwrap();
        let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 5)));
        sim.walk(ann, (9, 5));
        sim.pass(5000);
        assert_eq!((sim.seen_by(ann).zone.as_deref(), sim.tile(ann)), (Some("cave"), (3, 3).into()));
        assert!(!sim.seen_by(bob).sees(ann) && sim.count(ann, "coin") == 100);
        sim.walk(ann, (4, 3));
        sim.walk(ann, (3, 3));
        sim.pass(5000);
        assert!(sim.seen_by(bob).sees(ann) && sim.tile(ann) == (7, 5).into());
    }
}
