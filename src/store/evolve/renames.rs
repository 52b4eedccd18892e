//! Names that changed or went, and the items, zones and map objects that are saved under them.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use serde::{Deserialize, Serialize};

use super::{Operation, Survey, hints};
use crate::{
    entity::follow,
    model::{Definitions, Id, Map, Name, Placed, Problem, Value, suggest},
    store::{
        batch::{item_cells, object_cells},
        error::{Error, Result},
        format::{ITEM, MAP_OBJECT, NOT_A_CHARACTER, Table},
        load,
        sql::{Cell, quote},
    },
};

/// A migration's function `migrate__names` is called as if for a template of this name.
const NAMES_HOOK: &str = "_names";

/// From a name in the saved data to today's, or to `None` where the data is discarded.
pub type NameMap = BTreeMap<Name, Option<Name>>;

/// A name that is not listed stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Renames {
    pub templates: NameMap,
    pub items: NameMap,
    pub zones: NameMap,
    /// Today's zones that take in the entities of more than one saved zone.
    #[serde(skip)]
    merged_zones: BTreeSet<Name>,
}

impl Renames {
    pub fn template<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.templates, name)
    }

    pub fn item<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.items, name)
    }

    pub fn zone<'a>(&'a self, name: &'a Name) -> Option<&'a Name> {
        follow(&self.zones, name)
    }

    /// What is known of a map object, under today's names. Without this, a rename would look like an edit of the map.
    pub fn map_object(&self, mut placed: Placed, today: &Definitions) -> Option<Placed> {
        // Tiled's ids mean nothing in another map, so what is merged into another zone is no longer a map object.
        let zone = self.zone(&placed.zone).filter(|now| **now == placed.zone || !self.merged_zones.contains(*now));
        placed.zone = zone?.clone();
        let placement = &mut placed.placement;
        placement.template = self.template(&placement.template)?.clone();
        let properties = today.templates.get(&placement.template).map(|template| &template.properties);
        let was = by_was(properties.into_iter().flatten().map(|(name, property)| (name, &property.was)));
        let now = |name: &str| was.get(name).and_then(Option::as_deref).unwrap_or(name).to_owned();
        placement.set = mem::take(&mut placement.set).into_iter().map(|(name, value)| (now(&name), value)).collect();
        placement.links = placement.links.iter().map(|(name, object)| (now(name).into(), *object)).collect();
        Some(placed)
    }
}

/// Follows `so_far` by `next`, for each of the saved names.
fn compose<'a>(so_far: &mut NameMap, next: &NameMap, saved: impl IntoIterator<Item = &'a Name>) {
    for name in saved {
        let now = follow(so_far, name).and_then(|name| follow(next, name)).cloned();
        if now.as_ref() == Some(name) {
            so_far.remove(name)
        } else {
            so_far.insert(name.clone(), now)
        };
    }
}

fn by_was<'a>(things: impl Iterator<Item = (&'a Name, &'a Option<Name>)>) -> NameMap {
    things.filter_map(|(name, was)| Some((was.clone()?, Some(name.clone())))).collect()
}

impl Survey<'_> {
    /// Migrations speak first, in order, and today's `was` last.
    pub(super) fn gather_renames(&mut self) -> Result<()> {
        let mut rounds = Vec::new();
        for migration in self.pending.iter().filter(|migration| migration.templates().iter().any(|t| t == NAMES_HOOK)) {
            let mut names: Map =
                ["templates", "items", "zones"].map(|kind| (kind.into(), Map::new().into())).into_iter().collect();
            migration.apply(NAMES_HOOK, &mut names).map_err(|problem| Error::Problems(vec![problem]))?;
            rounds.push(serde_path_to_error::deserialize(Value::Object(names)).map_err(|fault| {
                let message = format!("`migrate__names` may only map a name to a new name or to None: {fault}");
                Error::Problems(vec![Problem::new(hints::file_of(migration), 1, message)])
            })?);
        }
        rounds.push(Renames {
            templates: by_was(self.definitions.templates.iter().map(|(name, template)| (name, &template.was))),
            items: by_was(self.definitions.items.iter().map(|(name, item)| (name, &item.was))),
            ..Renames::default()
        });

        let renames = &mut self.evolved.renames;
        self.lineage = self.saved.templates.keys().map(|name| (name.clone(), vec![name.clone()])).collect();
        for round in &rounds {
            compose(&mut renames.templates, &round.templates, self.saved.templates.keys());
            compose(&mut renames.items, &round.items, &self.saved.items);
            compose(&mut renames.zones, &round.zones, &self.saved.zones);
            for (saved, names) in &mut self.lineage {
                names.extend(renames.template(saved).filter(|name| !names.contains(name)).cloned());
            }
        }
        let mut seen = BTreeSet::new();
        let zones = self.saved.zones.iter().filter_map(|zone| follow(&renames.zones, zone));
        renames.merged_zones = zones.filter(|zone| !seen.insert(*zone)).cloned().collect();
        self.catch_misspelt_functions(&rounds);
        Ok(())
    }

    /// A function for a template that came and went is harmless, but a misspelt one would count as run.
    fn catch_misspelt_functions(&mut self, rounds: &[Renames]) {
        let renamed = rounds.iter().flat_map(|round| round.templates.keys());
        let all = self.saved.templates.keys().chain(self.definitions.templates.keys()).chain(renamed);
        let known: BTreeSet<&str> = all.map(|name| &**name).chain([NAMES_HOOK]).collect();
        for migration in &self.pending {
            for template in migration.templates().iter().filter(|template| !known.contains(template.as_str())) {
                let (hint, message) = (suggest(template, &known), format!("there is no template `{template}`"));
                if hint.is_empty() {
                    self.evolved
                        .steps
                        .push(format!("Pass over `migrate_{template}` in {}: {message}.", migration.name()));
                } else {
                    let message = format!("`migrate_{template}` would never run: {message}{hint}");
                    self.problems.push(Problem::new(hints::file_of(migration), 1, message));
                }
            }
        }
    }

    pub(super) fn carry_items(&mut self) -> Result<()> {
        let Self { db, evolved, definitions, .. } = self;
        let renames = &evolved.renames;
        if renames.items.is_empty() && self.saved.items.iter().all(|item| definitions.items.contains_key(item)) {
            return Ok(());
        }
        let targets: BTreeSet<&Name> = renames.items.values().flatten().collect();
        let mut totals = BTreeMap::<Name, (u64, u64)>::new();
        let mut merged = BTreeMap::<(Id, Name, Name), u64>::new();
        let mut names = load::Names::default();
        db.each(&ITEM.select(), &[], |row| {
            let held = names.holding(row)?;
            let (rows, total) = totals.entry(held.item.clone()).or_default();
            (*rows, *total) = (*rows + 1, total.saturating_add(held.count));
            if let Some(item) = renames.item(&held.item).filter(|item| targets.contains(item)) {
                let count = merged.entry((row[0].id()?, held.place, item.clone())).or_default();
                *count = count.saturating_add(held.count);
            }
            Ok(())
        })?;

        for (item, (rows, total)) in &totals {
            let how_many = format!("{total} of it, in {rows} {}", if *rows == 1 { "bag" } else { "bags" });
            match renames.item(item) {
                Some(now) if !definitions.items.contains_key(now) => {
                    self.problems.push(hints::gone(self.content, "item", now, &how_many));
                }
                Some(now) if now == item => continue,
                Some(now) => evolved.steps.push(format!("Rename the item `{item}` to `{now}` ({how_many}).")),
                None => evolved.steps.push(format!("Discard the item `{item}` ({how_many}).")),
            }
            self.operations
                .push(Operation::Execute("DELETE FROM item WHERE item = $1".into(), vec![item.to_string().into()]));
        }
        let cells = merged.iter().flat_map(|((owner, place, item), count)| item_cells(*owner, place, item, *count));
        let cells: Vec<_> = cells.map(|cell| cell.to_static()).collect();
        if !cells.is_empty() {
            self.operations.push(Operation::Upsert(ITEM.clone(), cells));
        }
        Ok(())
    }

    /// Characters never hold a zone up: those whose zone is gone come back at the start.
    pub(super) fn carry_zones(&mut self, tables: &BTreeMap<Name, Table>) -> Result<()> {
        let (renames, zones) = (self.evolved.renames.clone(), &self.definitions.zones);
        if renames.zones.is_empty() && self.saved.zones.iter().all(|zone| zones.contains_key(zone)) {
            return Ok(());
        }
        let mut counts = BTreeMap::<Name, u64>::new();
        for (_, table) in self.saved.templates.iter().filter(|(name, _)| renames.template(name).is_some()) {
            let table = quote(&table.name);
            let sql = format!("SELECT zone, count(*) FROM {table} AS entity WHERE {NOT_A_CHARACTER} GROUP BY zone");
            self.db.each(&sql, &[], |row| {
                *counts.entry(row[0].text()?.into()).or_default() += row[1].int::<u64>()?;
                Ok(())
            })?;
        }
        for (zone, count) in &counts {
            let how_many = hints::entities(*count);
            match renames.zone(zone) {
                Some(now) if !zones.contains_key(now) => {
                    self.problems.push(hints::gone(self.content, "zone", now, &format!("{how_many} in it")));
                }
                Some(now) if now == zone => {}
                Some(now) => self.step(format!("Move {how_many} from the zone `{zone}` to `{now}`.")),
                None => self.step(format!("Discard {how_many} in the zone `{zone}`.")),
            }
        }

        let moves = renames.zones.iter().filter_map(|(old, new)| Some([old, new.as_ref()?]));
        let moves: Vec<Cell> = moves.flatten().map(|name| name.to_string().into()).collect();
        let cases: String = (1..moves.len()).step_by(2).map(|n| format!("WHEN ${n} THEN ${} ", n + 1)).collect();
        for table in tables.values().map(|table| quote(&table.name)) {
            for (zone, _) in renames.zones.iter().filter(|(_, now)| now.is_none()) {
                let doomed = format!("FROM {table} AS entity WHERE zone = $1 AND {NOT_A_CHARACTER}");
                for sql in [format!("DELETE FROM item WHERE owner IN (SELECT id {doomed})"), format!("DELETE {doomed}")]
                {
                    self.operations.push(Operation::Execute(sql, vec![zone.to_string().into()]));
                }
            }
            // One statement for all, so that two zones can swap names.
            if !moves.is_empty() {
                let sql =
                    format!("UPDATE {table} SET zone = CASE zone {cases}END WHERE CASE zone {cases}END IS NOT NULL");
                self.operations.push(Operation::Execute(sql, moves.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn carry_map_objects(&mut self) -> Result<()> {
        let mut properties = self.definitions.templates.values().flat_map(|template| template.properties.values());
        let renames = &self.evolved.renames;
        let nothing_renamed = *renames == Renames::default() && properties.all(|property| property.was.is_none());
        if nothing_renamed || !self.tables.contains_key("map_object") {
            return Ok(());
        }
        let (mut deleted, mut written) = (Vec::new(), Vec::new());
        for placed in self.db.all(&MAP_OBJECT.select(), &[], load::placed)? {
            let now = renames.map_object(placed.clone(), self.definitions);
            if now.as_ref() != Some(&placed) {
                deleted.extend(object_cells(&placed)[..2].iter().map(Cell::to_static));
                written.extend(now.iter().flat_map(object_cells).map(|cell| cell.to_static()));
            }
        }
        if !deleted.is_empty() {
            self.operations.push(Operation::Delete(MAP_OBJECT.clone(), 2, deleted));
            self.operations.push(Operation::Upsert(MAP_OBJECT.clone(), written));
        }
        Ok(())
    }
}
