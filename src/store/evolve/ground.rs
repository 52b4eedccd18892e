//! Keeps what is saved where it was on the ground, when a map grows or shrinks at its left or top.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::BuildHasher,
};

use rustc_hash::FxBuildHasher;

use super::{hints, survey::Survey};
use crate::{
    content::{Content, MANIFEST},
    model::{Inner, Map, Name, PAINTED_TABLE, Problem, Tile, Value, map_of},
    store::{
        error::{Error, Result},
        format::{Ground, MAP_OBJECT, Table, json},
        load,
        painted::PAINTED,
        sql::{Cell, Db, Shape, Storage, quote},
    },
};

/// One object that moves as a map is resized may have been dragged.
const OBJECTS_THAT_SHOW_A_RESIZE: usize = 2;

/// How many places a problem lists.
const ENTRANCES_LISTED: usize = 20;

/// What is remembered of each zone's map, to tell at the next change whether its ground has moved.
pub fn grounds(content: &Content) -> BTreeMap<Name, Ground> {
    let world = &content.rules.definitions;
    let mut grounds: BTreeMap<Name, Ground> = (content.zones.iter())
        .map(|(name, zone)| {
            let size = (zone.terrain.width(), zone.terrain.height());
            let (has_copies, objects) =
                (world.copies.contains_key(name), FxBuildHasher.hash_one(json(&zone.placements)));
            (name.clone(), Ground { origin: zone.origin, size, has_copies, objects, entrances: BTreeMap::new() })
        })
        .collect();
    let mut enter = |zone: &str, label: String, tile: Tile| {
        grounds.get_mut(zone).map(|ground| ground.entrances.insert(label, tile));
    };
    enter(&world.start_zone, format!("`start` in {MANIFEST}"), world.start);
    let portal = |template: &Name| {
        let settings = content.rules.settings(template).into_iter().find(|(name, _)| &**name == "portal");
        Some((template.clone(), settings?.1))
    };
    let portals: BTreeMap<Name, Map> = world.templates.keys().filter_map(portal).collect();
    let number = |value: Option<&Value>| i32::try_from(value?.as_i64()?).ok();
    for (template, portal) in &portals {
        if let (Some(Value::String(zone)), Some(x), Some(y)) =
            (portal.get("zone"), number(portal.get("x")), number(portal.get("y")))
        {
            enter(zone, format!("the portal of the template `{template}`"), Tile::new(x, y));
        }
    }
    for (zone, placement) in content.zones.iter().flat_map(|(name, it)| it.placements.iter().map(move |p| (name, p))) {
        let Some(portal) = portals.get(&placement.template) else { continue };
        let own = |key: &str| placement.set.get(&format!("portal.{key}"));
        let setting = |key: &str| own(key).or_else(|| portal.get(key));
        let (Some(x), Some(y)) = (number(setting("x")), number(setting("y"))) else { continue };
        let label = match own("x").or(own("y")) {
            Some(_) => format!("the portal that is object {} of `{zone}`", placement.object),
            None => format!("the portal of the template `{}`", placement.template),
        };
        enter(setting("zone").and_then(Value::as_str).unwrap_or(zone), label, Tile::new(x, y));
    }
    grounds
}

impl Survey<'_> {
    /// Rows still have their old zones when this is done.
    pub(super) fn carry_ground(
        &mut self,
        today: &BTreeMap<Name, Ground>,
        tables: &BTreeMap<Name, Table>,
    ) -> Result<()> {
        let mut used = BTreeSet::new();
        for zone in &self.saved.zones {
            let renames = &self.evolved.renames;
            let Some(name) = renames.zone(zone).cloned() else { continue };
            let is_named = |named: &Name| named == zone || *named == name && renames.same_map(zone).is_some();
            let offsets = self.rounds.iter().flat_map(|(_, names)| &names.offsets).filter(|(it, _)| is_named(it));
            let declared = offsets.inspect(|(named, _)| used.extend([(*named).clone()])).map(|(_, by)| *by);
            let declared = declared.reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)));
            let maps = self.saved.grounds.get(zone).zip(renames.same_map(zone).and_then(|name| today.get(name)));
            let offset = match (declared, maps) {
                (Some(offset), _) => offset,
                (None, Some((old, new))) => {
                    let offset = match (old.origin.x - new.origin.x, old.origin.y - new.origin.y) {
                        (0, 0) if old.size != new.size => self.offset_of_objects(zone, &name, old, new)?,
                        offset => offset,
                    };
                    self.check_entrances(&name, old, new, offset);
                    offset
                }
                (None, None) => continue,
            };
            if offset != (0, 0) {
                self.step(format!(
                    "Move all that is saved in `{name}` by {offset:?}, as its ground has moved. \
                     Tiles that scripts name or keep are not changed."
                ));
                let zones = self.copies.keys().filter(|copy| map_of(copy) == &**zone).chain([zone]);
                self.evolved.renames.maps.offsets.extend(zones.map(|zone| (zone.clone(), offset)));
            }
        }
        for (file, names) in &self.rounds {
            let unknown = |zone: &&Name| !used.contains(*zone) && !self.definitions.zones.contains_key(*zone);
            for zone in names.offsets.keys().filter(unknown) {
                self.problems.push(Problem::new(file, 1, format!("`offsets` names `{zone}`, which is no zone")));
            }
        }
        let offsets = self.evolved.renames.maps.offsets.clone();
        for table in tables.values().filter(|_| !offsets.is_empty()) {
            let (table, offsets) = (table.name.clone(), offsets.clone());
            self.later(move |db| offsets.iter().try_for_each(|(zone, offset)| shift(db, &table, zone, *offset)));
        }
        Ok(())
    }

    /// Painted tiles follow their ground and their zone's name, but not into another zone's map.
    pub(super) fn carry_painted(&mut self) -> Result<()> {
        let renames = &self.evolved.renames;
        let zones: BTreeSet<&Name> = renames.zones.keys().chain(renames.maps.offsets.keys()).collect();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for zone in zones.into_iter().filter(|_| self.tables.contains_key(PAINTED_TABLE)) {
            old.push(Cell::from(zone.to_string()));
            let Some(now) = renames.same_map(zone) else { continue };
            self.db.each(&format!("{} WHERE zone = $1", PAINTED.select()), &[(**zone).into()], |row| {
                let tile = renames.maps.shifted(zone, Tile::new(row[2].int()?, row[3].int()?));
                new.extend([
                    now.to_string().into(),
                    row[1].to_static(),
                    Cell::Int(tile.x.into()),
                    Cell::Int(tile.y.into()),
                ]);
                new.extend(row[4..].iter().map(Cell::to_static));
                Ok(())
            })?;
        }
        if !old.is_empty() {
            self.later(|db| db.delete(&PAINTED, 1, old).and_then(|()| db.upsert(&PAINTED, new)));
        }
        Ok(())
    }

    /// Tiled's Resize Map leaves no mark but that every object has moved alike, by no more than the map's change.
    fn offset_of_objects(&mut self, zone: &Name, name: &Name, old: &Ground, new: &Ground) -> Result<(i32, i32)> {
        let placements = &self.content.zones[name].placements;
        let (mut offsets, mut count) = (BTreeSet::new(), 0);
        self.db.each(&format!("{} WHERE zone = $1", MAP_OBJECT.select()), &[(**zone).into()], |row| {
            let was = load::placed(row)?.placement;
            if let Ok(index) = placements.binary_search_by_key(&was.object, |now| now.object) {
                offsets.insert((placements[index].tile.x - was.tile.x, placements[index].tile.y - was.tile.y));
                count += 1;
            }
            Ok(())
        })?;
        let within = |by: i32, old: u32, new: u32| {
            let growth = i64::from(new) - i64::from(old);
            (growth.min(0)..=growth.max(0)).contains(&by.into())
        };
        let offset = offsets.pop_first().filter(|&(dx, dy)| {
            let alike = offsets.is_empty() && count >= OBJECTS_THAT_SHOW_A_RESIZE;
            alike && within(dx, old.size.0, new.size.0) && within(dy, old.size.1, new.size.1)
        });
        Ok(offset.unwrap_or_default())
    }

    /// The world's files count tiles from the map's corner too, and only their author can change them.
    fn check_entrances(&mut self, zone: &Name, old: &Ground, new: &Ground, (dx, dy): (i32, i32)) {
        let stale = new.entrances.iter().filter(|(label, tile)| old.entrances.get(*label) == Some(tile));
        let stale = stale.filter(|_| (dx, dy) != (0, 0));
        let stale: Vec<_> = stale.map(|(label, at)| format!("{label} from {at} to {}", at.offset(dx, dy))).collect();
        if !stale.is_empty() {
            let message = format!(
                "the map of `{zone}` has a new top left corner, so its ground has moved by ({dx}, {dy}). To keep them \
                 on their ground, change {}. To leave them as they are written, add {} with \
                 `def migrate__names(names): names[\"offsets\"][\"{zone}\"] = [{dx}, {dy}]`",
                hints::listed(&stale, ENTRANCES_LISTED),
                hints::next_migration(self.content)
            );
            self.problems.push(Problem::new(MANIFEST, 1, message));
        }
    }
}

fn shift(db: &mut Db, table: &str, zone: &str, (dx, dy): (i32, i32)) -> Result<()> {
    let sql = format!("UPDATE {} SET x = x + $2, y = y + $3 WHERE zone = $1", quote(table));
    db.execute(&sql, &[zone.into(), Cell::Int(dx.into()), Cell::Int(dy.into())])?;
    let shape = Shape::new(table, 1, [("id", Storage::Text), ("_inner", Storage::Json)]);
    let sql = format!("{} WHERE zone = $1 AND CAST(_inner AS text) LIKE '%\"home\"%'", shape.select());
    let rows = db.all(&sql, &[zone.into()], |row| {
        let mut inner: Map = serde_json::from_str(row[1].text()?).map_err(Error::failed)?;
        let Inner { home, .. } = serde_json::from_str(row[1].text()?).map_err(Error::failed)?;
        inner.extend(home.map(|home| ("home".into(), serde_json::json!(home.offset(dx, dy)))));
        Ok([row[0].to_static(), json(&inner).into()])
    })?;
    db.upsert(&shape, rows.into_iter().flatten())
}
