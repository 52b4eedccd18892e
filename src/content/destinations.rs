//! Warns of each place that players are sent to and cannot stand on.

use std::collections::BTreeMap;

use super::{
    manifest::Manifest,
    problems::{Problems, Spot},
    templates::Templates,
};
use crate::{
    entity::Rules,
    model::{Map, Name, Placement, Tile, Value},
    terrain::{MapObject, TiledMap},
};

const PORTAL: &str = "portal";

/// `placed` holds each map's placements, in the maps' order.
pub fn check(
    rules: &Rules,
    manifest: &Manifest,
    templates: &Templates,
    maps: &BTreeMap<Name, TiledMap>,
    placed: &[Vec<Placement>],
    problems: &mut Problems,
) {
    let portal = |template| rules.settings(template).into_iter().find(|(behavior, _)| &**behavior == PORTAL);
    let portals = rules.definitions.templates.keys().filter_map(|name| Some((name, portal(name)?.1)));
    let destinations = Destinations { maps, portals: portals.collect() };
    if let Some((zone, tile, at)) =
        manifest.start.as_ref().filter(|(zone, tile, _)| rules.definitions.check_place(zone, *tile).is_ok())
    {
        destinations.check("`start` is", zone, *tile, at, problems);
    }
    destinations.check_templates(templates, problems);
    for ((zone, map), placements) in maps.iter().zip(placed) {
        destinations.check_map(zone, placements, &map.objects, problems);
    }
}

struct Destinations<'a> {
    maps: &'a BTreeMap<Name, TiledMap>,
    /// The portal's settings in each template that has one.
    portals: BTreeMap<&'a Name, Map>,
}

impl Destinations<'_> {
    fn check(&self, what: &str, zone: &str, tile: Tile, at: &Spot, problems: &mut Problems) {
        let Some(terrain) = self.maps.get(zone).map(|map| &map.terrain).filter(|terrain| !terrain.is_open(tile)) else {
            return;
        };
        let fault = if terrain.contains(tile) { "in a wall" } else { "off the map" };
        problems.warn(at, format!("{what} {tile} of `{zone}`, which is {fault}; players get the nearest open tile"));
    }

    /// Those that name their zone. Where the others lead depends on where they are placed.
    fn check_templates(&self, templates: &Templates, problems: &mut Problems) {
        for (name, settings) in &self.portals {
            if let (Some(zone), Some(tile), Some(draft)) =
                (settings["zone"].as_str(), tile_of(|key| &settings[key]), templates.drafts.by_name.get(*name))
            {
                let at = &draft.merged.nearest(["behaviors", PORTAL, "x"]).at;
                self.check("this portal leads to", zone, tile, at, problems);
            }
        }
    }

    fn check_map(&self, zone: &str, placements: &[Placement], objects: &[MapObject], problems: &mut Problems) {
        let portals: BTreeMap<_, _> =
            placements.iter().filter_map(|it| Some((it.object, (it, self.portals.get(&it.template)?)))).collect();
        for (object, (placement, shared)) in
            objects.iter().filter_map(|object| Some((object, portals.get(&object.id)?)))
        {
            let own = |key: &str| placement.set.get(&format!("{PORTAL}.{key}"));
            let setting = |key: &str| own(key).unwrap_or(&shared[key]);
            let is_the_templates = shared["zone"].is_string() && shared.keys().all(|key| own(key).is_none());
            if let Some(tile) = tile_of(setting).filter(|_| !is_the_templates) {
                let what = format!("object {} (`{}`) leads to", object.id, object.class);
                let at = Spot::new(&object.file, object.line);
                self.check(&what, setting("zone").as_str().unwrap_or(zone), tile, &at, problems);
            }
        }
    }
}

fn tile_of<'a>(setting: impl Fn(&str) -> &'a Value) -> Option<Tile> {
    let [x, y] = ["x", "y"].map(|axis| i32::try_from(setting(axis).as_i64()?).ok());
    Some(Tile::new(x?, y?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::fixture::{Files, map};

    #[test]
    fn a_destination_in_a_wall_or_off_the_map_is_warned_of_once() {
        let templates =
            "[gate]\nbehaviors.portal = { x = 1, y = 0 }\n[hole]\nbehaviors.portal = { zone = 'field', x = 0, y = 0 }";
        let object = |id: u32, class: &str, x: Option<i32>| {
            let properties: Vec<_> =
                x.iter().map(|x| json!({ "name": "portal.x", "type": "int", "value": x })).collect();
            json!({ "id": id, "type": class, "x": 8, "y": 8, "properties": properties })
        };
        let objects =
            [object(1, "gate", None), object(2, "gate", Some(0)), object(3, "gate", Some(99)), object(4, "hole", None)];
        let files = Files::new(templates).with("maps/field.tmj", &map(20, &["#"], json!(objects)));
        let warnings = files.edit("world.toml", "x = 5, y = 5", "x = 0, y = 0").content().warnings;
        let said: Vec<_> =
            warnings.iter().map(|it| format!("{}: {}", it.file, it.message.split(';').next().unwrap())).collect();
        let expected = [
            "maps/field.tmj: object 2 (`gate`) leads to (0, 0) of `field`, which is in a wall",
            "maps/field.tmj: object 3 (`gate`) leads to (99, 0) of `field`, which is off the map",
            "templates/things.toml: this portal leads to (0, 0) of `field`, which is in a wall",
            "world.toml: `start` is (0, 0) of `field`, which is in a wall",
        ];
        assert_eq!(said, expected);
    }
}
