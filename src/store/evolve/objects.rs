//! What edits to the maps' objects do to their saved entities. None that holds something of the players' goes unasked.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    contents::{self, Contents},
    hints,
    survey::Survey,
};
use crate::{
    model::{Id, Name, Placed, Placement, Problem, is_service_zone, map_of},
    store::{
        batch::object_cells,
        error::Result,
        format::{MAP_OBJECT, Table},
        goods,
        layout::EntityTable,
        load,
        sql::Cell,
    },
};

/// How many objects of one template and zone a problem or a step describes.
const OBJECTS_LISTED: usize = 5;

/// A zone and a Tiled id.
type Key = (Name, u32);

fn key(placed: &Placed) -> Key {
    (placed.zone.clone(), placed.placement.object)
}

/// As migrations name it, which is the same in every copy of a zone.
fn label((zone, object): &Key) -> String {
    format!("{}#{object}", map_of(zone))
}

/// What migrations say is to become of an object's entity, and the file of the last that says so.
type Order = (Option<Name>, String);

/// A saved object whose entity cannot stay as it is.
struct Leaver {
    /// In today's names.
    placed: Placed,
    saved_template: Name,
    order: Option<Order>,
}

#[derive(Default)]
struct Comparison {
    leavers: Vec<Leaver>,
    /// The entity of each object that stays, with its template's name in the saved data.
    staying: BTreeMap<Key, (Id, Name)>,
    /// The objects of each zone and template that are edited in one way.
    edited: BTreeMap<(Name, Name, &'static str), Vec<String>>,
}

impl<'a> Survey<'a> {
    /// Runs when rows have today's templates and zones.
    pub(super) fn carry_objects(&mut self, tables: &BTreeMap<Name, Table>) -> Result<()> {
        if !self.tables.contains_key("map_object") {
            return Ok(());
        }
        let Comparison { leavers, mut staying, mut edited } = self.compare_objects()?;
        let targets =
            leavers.iter().filter_map(|leaver| self.target(&leaver.placed.zone, leaver.order.as_ref()?.0.as_ref()?));
        let targets = targets.filter_map(|(key, _)| staying.get(&key).cloned());
        let wanted = leavers.iter().map(|leaver| (leaver.placed.entity, leaver.saved_template.clone())).chain(targets);
        let wanted = wanted.collect();
        let mut saved = self.read_contents(&wanted)?;
        staying.retain(|_, (id, _)| saved.contains_key(id) || !wanted.contains_key(id));

        let mut endangered = BTreeMap::<(Name, Name), Vec<(Key, String)>>::new();
        let mut removed = BTreeMap::<Name, Vec<Id>>::new();
        for Leaver { placed, order, .. } in &leavers {
            let (id, template) = (placed.entity, &placed.placement.template);
            self.evolved.renames.maps.released.insert(key(placed));
            // An entity that was deleted before has left only its object's row.
            let Some(contents) = saved.remove(&id) else { continue };
            // All that is in a copy which is not kept will soon be deleted anyway.
            let lasts = self.definitions.copies_of(&placed.zone).is_none_or(|copies| copies.keep);
            let worth = contents.worth(self.content, &placed.placement).filter(|_| lasts);
            match (order, worth) {
                (Some((Some(to), file)), _) => match self.hand_over(placed, &contents, to, &mut staying, tables) {
                    Ok(true) => continue,
                    Ok(false) => {}
                    Err(why) => {
                        let message = format!("`{}` cannot become `{to}`: {why}", label(&key(placed)));
                        self.problems.push(Problem::new(file, 1, message));
                    }
                },
                (Some((None, _)), Some(worth)) => {
                    self.step(format!("Discard the `{template}` of {}, with {worth}.", label(&key(placed))));
                }
                (None, Some(worth)) => {
                    endangered
                        .entry((map_of(&placed.zone).into(), template.clone()))
                        .or_default()
                        .push((key(placed), worth));
                }
                (_, None) => {
                    let list = edited.entry((map_of(&placed.zone).into(), template.clone(), "Remove")).or_default();
                    list.push(format!("#{}", placed.placement.object));
                }
            }
            self.goods_scope.everything |= !contents.holdings.is_empty();
            removed.entry(template.clone()).or_default().push(id);
            self.evolved.renames.maps.removed.insert(id);
        }

        let mut added = BTreeMap::<&Name, Vec<&Placement>>::new();
        for (zone, map) in self.content.zones.iter().filter(|(zone, _)| self.definitions.has_zone(zone)) {
            for new in map.placements.iter().filter(|it| !staying.contains_key(&(zone.clone(), it.object))) {
                edited.entry((zone.clone(), new.template.clone(), "Add")).or_default().push(format!("#{}", new.object));
                added.entry(zone).or_default().push(new);
            }
        }
        for ((zone, template), objects) in endangered {
            self.stop_for(&zone, &template, &objects, added.get(&zone).map_or(&[], Vec::as_slice));
        }
        for ((zone, template, verb), mut objects) in edited.into_iter().filter(|((zone, ..), _)| !is_service_zone(zone))
        {
            let mut seen = BTreeSet::new();
            objects.retain(|object| seen.insert(object.clone()));
            let (count, objects) = (objects.len(), hints::listed(&objects, OBJECTS_LISTED));
            self.step(format!("{verb} {count} `{template}` on the map of `{zone}`: {objects}."));
        }
        self.write_objects(removed, tables);
        Ok(())
    }

    fn compare_objects(&mut self) -> Result<Comparison> {
        let Self { db, content, definitions, evolved, rounds, problems, copies, .. } = self;
        let (mut found, mut obeyed) = (Comparison::default(), BTreeSet::new());
        let any_orders = rounds.iter().any(|(_, names)| !names.objects.is_empty());
        let zones = if copies.is_empty() { "zone NOT LIKE '%:%'" } else { "TRUE" };
        db.each(&format!("{} WHERE {zones} ORDER BY zone, object", MAP_OBJECT.select()), &[], |row| {
            let saved = load::placed(row)?;
            let (saved_key, saved_template) = (key(&saved), saved.placement.template.clone());
            let placed = evolved.renames.map_object(saved, definitions);
            let mut order: Option<Order> = None;
            for (file, names) in rounds.iter().filter(|_| any_orders) {
                let now: Vec<Name> = match &order {
                    Some((to, _)) => to.iter().cloned().collect(),
                    None => placed.iter().map(key).chain([saved_key.clone()]).map(|it| label(&it).into()).collect(),
                };
                if let Some((name, to)) = now.iter().find_map(|name| names.objects.get_key_value(name)) {
                    obeyed.insert(name.clone());
                    order = Some((to.clone(), file.clone()));
                }
            }
            let Some(placed) = placed else {
                if let Some((Some(to), file)) = order {
                    let message = format!(
                        "`{}` cannot become `{to}` in the same change that discards or merges its zone or template; \
                         move it first",
                        label(&saved_key)
                    );
                    problems.push(Problem::new(file, 1, message));
                }
                return Ok(());
            };
            // A zone or template that is gone has been reported, or has nothing saved.
            let (Some(map), was) = (content.zones.get(map_of(&placed.zone)), &placed.placement) else { return Ok(()) };
            let now = map.placements.binary_search_by_key(&was.object, |now| now.object).map(|at| &map.placements[at]);
            match now {
                Ok(now) if now.template == was.template && order.is_none() => {
                    let changed = (&now.set, &now.links, &now.name) != (&was.set, &was.links, &was.name);
                    for (verb, _) in [("Move", now.tile != was.tile), ("Edit", changed)].iter().filter(|it| it.1) {
                        // A closed copy follows its map when it is next opened.
                        if copies.get(&placed.zone) == Some(&false) {
                            continue;
                        }
                        let list =
                            found.edited.entry((map_of(&placed.zone).into(), was.template.clone(), verb)).or_default();
                        list.push(format!("#{}", was.object));
                    }
                    found.staying.insert(key(&placed), (placed.entity, saved_template));
                }
                _ => found.leavers.push(Leaver { placed, saved_template, order }),
            }
            Ok(())
        })?;
        for (file, names) in rounds.iter() {
            for name in names.objects.keys().filter(|name| !obeyed.contains(*name)) {
                match parse(name) {
                    Some(_) => evolved.steps.push(format!("Pass over `{name}` in {file}: no such object is saved.")),
                    None => problems.push(Problem::new(file, 1, format!("`{name}` must be written `ZONE#ID`"))),
                }
            }
        }
        Ok(found)
    }

    /// Within the map of the zone `from`, it is in the same copy.
    fn target(&self, from: &Name, name: &str) -> Option<(Key, &'a Placement)> {
        let (zone, object) = parse(name)?;
        let placements = &self.content.zones.get(&zone)?.placements;
        let index = placements.binary_search_by_key(&object, |placement| placement.object).ok()?;
        let zone = if *zone == *map_of(from) { from.clone() } else { zone };
        self.definitions.has_zone(&zone).then(|| ((zone, object), &placements[index]))
    }

    /// Makes the entity the target's, and says so. If the target has one already, that gets the goods instead.
    fn hand_over(
        &mut self,
        placed: &Placed,
        contents: &Contents,
        to: &str,
        staying: &mut BTreeMap<Key, (Id, Name)>,
        tables: &BTreeMap<Name, Table>,
    ) -> Result<bool, String> {
        let (target, placement) = self.target(&placed.zone, to).ok_or("no map has that object, as `ZONE#ID`")?;
        let (id, from, was) = (placed.entity, label(&key(placed)), &placed.placement.template);
        contents::check_holder(self.content, placement, &contents.holdings)?;
        let worth = contents.worth(self.content, &placed.placement).unwrap_or_else(|| "all that it has".into());
        if let Some((taker, _)) = staying.get(&target).cloned() {
            self.step(format!("Merge the `{was}` of {from} into {to}, which keeps its own values. It has {worth}."));
            self.later(move |db| goods::merge(db, id, taker));
            return Ok(false);
        }
        // In a cluster such a zone starts again from its rows, and would meet the traveller twice or never.
        let renamed = &self.evolved.renames.zones;
        let is_new = |zone: &Name| !self.saved.zones.contains(zone) || renamed.values().flatten().any(|it| it == zone);
        if target.0 != placed.zone && (is_new(&target.0) || is_new(&placed.zone)) {
            return Err(
                "one of their zones is a copy, new or renamed; make that change first, and then this one".into()
            );
        }
        let (name, template) = (&placement.template, &self.definitions.templates[&placement.template]);
        let (values, dropped) = contents.values_for(template, &self.definitions.templates, was)?;
        let without = if dropped.is_empty() { String::new() } else { format!(" It has no {}.", dropped.join(", ")) };
        self.step(format!("Make the `{was}` of {from} the `{name}` of {to}, with {worth}.{without}"));

        let (object, template_name, tile) = (placement.object, name.clone(), placement.tile);
        let placement = Placement { object, template: template_name, tile, ..placed.placement.clone() };
        let adopted = Placed { zone: target.0.clone(), entity: id, placement };
        let (old, new) =
            (tables.get(was).map(|table| table.name.clone()), EntityTable::new(name, template, &tables[name]));
        let snapshot = contents.snapshot(&adopted, values.clone());
        self.later(move |db| {
            old.iter().try_for_each(|table| db.delete(&Table::ids(table), 1, [id.into()]))?;
            new.save(db, &[&snapshot], true)
        });
        self.evolved.migrated.insert(id, values);
        self.evolved.renames.maps.released.insert(target.clone());
        self.evolved.renames.maps.adopted.insert(id, adopted);
        staying.insert(target, (id, name.clone()));
        Ok(true)
    }

    fn stop_for(&mut self, zone: &Name, template: &Name, objects: &[(Key, String)], added: &[&Placement]) {
        let is_like = |new: &&&Placement| self.definitions.is_a(&new.template, template);
        let mut pasted = added.iter().filter(is_like).map(|new| new.object);
        let (mut has, mut lines, mut named) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (key, worth) in objects {
            has.push(format!("object {} in `{}` has {worth}", key.1, key.0));
            let reclassed = self.target(&key.0, &label(key)).map(|_| key.1);
            let to = reclassed.or_else(|| pasted.next()).map_or("ID".into(), |object| object.to_string());
            let line = format!("`names[\"objects\"][\"{}\"] = \"{zone}#{to}\"`", label(key));
            if named.insert(key.1) {
                lines.push(line);
            }
        }
        let message = format!(
            "the map of `{zone}` has lost {} of the class `{template}`, which would delete what is saved: {}. To give \
             that to another object, by its id in Tiled, add {} with `def migrate__names(names):` and {}; or `= None` \
             to delete it",
            if objects.len() == 1 { "an object".into() } else { format!("{} objects", objects.len()) },
            hints::listed(&has, OBJECTS_LISTED),
            hints::next_migration(self.content),
            hints::listed(&lines, OBJECTS_LISTED),
        );
        self.problems.push(hints::in_manifest(self.content, ["zones", zone], message));
    }

    fn write_objects(&mut self, removed: BTreeMap<Name, Vec<Id>>, tables: &BTreeMap<Name, Table>) {
        for (table, ids) in removed.into_iter().filter_map(|(name, ids)| Some((tables.get(&name)?, ids))) {
            let shape = Table::ids(&table.name);
            self.later(move |db| {
                goods::clear(db, &ids)?;
                db.delete(&shape, 1, ids.into_iter().map(Cell::from))
            });
        }
        let maps = &self.evolved.renames.maps;
        let (released, adopted) = (maps.released.clone(), maps.adopted.clone());
        if !released.is_empty() {
            self.later(move |db| {
                let keys = released.iter().flat_map(|(zone, object)| [(**zone).into(), Cell::Int((*object).into())]);
                db.delete(&MAP_OBJECT, 2, keys)?;
                db.upsert(&MAP_OBJECT, adopted.values().flat_map(object_cells))
            });
        }
    }
}

fn parse(name: &str) -> Option<Key> {
    let (zone, object) = name.rsplit_once('#')?;
    Some((zone.into(), object.parse().ok()?))
}
