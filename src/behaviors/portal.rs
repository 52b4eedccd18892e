//! Moves a player who steps on it. One who is put there stays, so two portals can lead to each other.

use serde::{Deserialize, Serialize};

use crate::{
    entity::{BadSetting, Behavior, Cx, Moved, Start, Stop, Teleport},
    model::{Definitions, Event, Name, PropertyType, Refusal, Tile, suggest},
    space::{Of, Sighted, Watch},
};

/// A portal with no `x` and `y` leads nowhere, so that a template can leave them to its instances.
#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    /// Its own, if absent.
    zone: Option<Name>,
    x: Option<i32>,
    y: Option<i32>,
    /// What gives the key of the copy of `zone`: `player`, or one of the player's properties.
    #[serde(skip_serializing_if = "Option::is_none")]
    per: Option<Name>,
}

pub struct Portal;

fn destination(cx: &Cx<Settings>) -> Option<Teleport> {
    let Settings { zone, x, y, per } = cx.settings();
    let tile = Tile::new((*x)?, (*y)?);
    // Only a named zone's bounds can be checked with the settings.
    let tile = if zone.is_some() { tile } else { cx.terrain().clamp(tile) };
    let zone = match (zone, per) {
        (Some(map), Some(per)) if &**per == "player" => format!("{map}:@").into(),
        (Some(map), Some(per)) => format!("{map}:@{per}").into(),
        _ => zone.as_ref().unwrap_or(cx.zone()).clone(),
    };
    Some(Teleport { zone, tile })
}

fn check_per(per: &str, world: &Definitions) -> Result<(), String> {
    let Some(player) = world.templates.get(&world.player).filter(|_| per != "player") else { return Ok(()) };
    match player.properties.get(per).map(|property| &property.kind) {
        Some(PropertyType::String | PropertyType::Int | PropertyType::Enum { .. } | PropertyType::Ref { .. }) => Ok(()),
        Some(_) => Err(format!("the property `{per}` cannot be a key; it must be a string, an int, an enum or a ref")),
        None => Err(format!(
            "it must be \"player\" or a property of `{}`{}",
            world.player,
            suggest(per, player.properties.keys())
        )),
    }
}

impl Behavior for Portal {
    const NAME: &'static str = "portal";
    type Settings = Settings;
    type Saved = ();

    fn check(settings: &Settings, world: &Definitions) -> Result<(), BadSetting> {
        settings.per.iter().try_for_each(|per| check_per(per, world).map_err(|wrong| BadSetting::new("per", wrong)))?;
        let zone = &match (&settings.zone, &settings.per) {
            (None, _) => return Ok(()),
            (Some(zone), None) if world.copies.contains_key(zone) => {
                let wrong =
                    format!("`{zone}` has copies, so name one as `{zone}:KEY`, or set `per`, as in per = \"player\"");
                return Err(BadSetting::new("zone", wrong));
            }
            (Some(zone), Some(_)) if world.has_zone(zone) => {
                return Err(BadSetting::new(
                    "per",
                    format!("it picks a copy, and `{zone}` is not a zone with `copies`"),
                ));
            }
            (Some(map), Some(_)) => format!("{map}:any"),
            (Some(zone), None) => zone.to_string(),
        };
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
        self.retune(cx);
    }

    fn retune(&mut self, cx: &mut Cx<Settings>) {
        cx.set_portal(destination(cx));
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) {
        if let Some(Sighted { walked: true, .. }) = event.get() {
            destination(cx).into_iter().for_each(|there| cx.send(event.sender(), there));
        } else if event.is::<Moved>() {
            self.retune(cx);
        }
    }

    fn terminate(&mut self, _: Stop, cx: &mut Cx<Settings>) {
        cx.set_portal(None);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{
        model::ClientMessage,
        sim::{Sim, fixture::*},
    };

    const GATE: &str = "[gate]\nbehaviors.portal = { zone = 'cave', x = 3, y = 3 }";

    #[test]
    fn a_player_walks_through_and_does_not_bounce_back() {
        let mut sim = Sim::with("[gate]\nbehaviors.portal = {}");
        sim.spawn_with("gate", (7, 5), json!({ "portal.zone": "cave", "portal.x": 3, "portal.y": 3 }));
        let back = sim.spawn_with("gate", (0, 0), json!({ "portal.zone": "field", "portal.x": 7, "portal.y": 5 }));
        sim.patch(back, json!({ "zone": "cave", "x": 3, "y": 3 })).unwrap();
        let (ann, bob) = (sim.join("ann", (5, 5)), sim.join("bob", (5, 5)));
        sim.walk(ann, (7, 5));
        sim.pass(5000);
        assert_eq!((sim.seen_by(ann).zone.as_deref(), sim.tile(ann)), (Some("cave"), (3, 3).into()));
        assert!(!sim.seen_by(bob).sees(ann) && sim.count(ann, "coin") == 100);
        sim.walk(ann, (4, 3));
        sim.walk(ann, (3, 3));
        sim.pass(5000);
        assert!(sim.seen_by(bob).sees(ann) && sim.tile(ann) == (7, 5).into());
    }

    #[test]
    fn a_walk_goes_round_a_portal_unless_it_is_the_only_way() {
        let mut sim = Files::new(GATE).with_field(&["....", "####"]).sim();
        let (gate, ann) = (sim.spawn("gate", (7, 5)), sim.join("ann", (5, 5)));
        sim.walk(ann, (9, 5));
        sim.pass(5000);
        assert_eq!(sim.tile(ann), (9, 5).into());
        sim.put(gate, (2, 0));
        sim.walk(ann, (5, 5));
        sim.pass(400);
        assert_eq!(sim.tile(ann), (5, 5).into());
        sim.walk(ann, (0, 0));
        sim.pass(5000);
        assert_eq!(sim.seen_by(ann).zone.as_deref(), Some("cave"));
    }

    #[test]
    fn leaving_with_the_step_does_not_slip_past_it() {
        for zone in ["field", "cave"] {
            let mut sim = Sim::with(GATE);
            sim.spawn_with("gate", (6, 5), json!({ "portal.zone": zone }));
            let ann = sim.join("ann", (5, 5));
            let args = json!({ "x": 6, "y": 5 }).as_object().cloned();
            sim.enqueue(ann, |req| ClientMessage::ActionRequested { req, action: "walk".into(), args });
            sim.leave(ann);
            sim.sign_in("ann").unwrap();
            assert_eq!((sim.seen_by(ann).zone.as_deref(), sim.tile(ann)), (Some(zone), (3, 3).into()));
            sim.patch(ann, json!({ "zone": "field", "x": 6, "y": 5 })).unwrap();
            ABSENCES[0](&mut sim, ann);
            assert_eq!(sim.tile(ann), (6, 5).into());
        }
    }
}
