//! Names that changed or went, and the items, zones and map objects that are saved under them.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    hints,
    items::ITEM_HOOK,
    names::{NameMap, Names, Renames, by_was},
    survey::{Survey, statement},
    table_rows::table_function,
};
use crate::{
    content::MANIFEST,
    entity::follow,
    model::{Name, Problem, Value, map_of, suggest},
    store::{
        batch::object_cells,
        error::{Error, Result},
        format::{MAP_OBJECT, NOT_A_CHARACTER, Table},
        goods, load,
        sql::{Cell, quote},
    },
};

/// A migration's function `migrate__names` is called as if for a template of this name.
const NAMES_HOOK: &str = "_names";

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

impl Survey<'_> {
    pub(super) fn choose_migrations(&mut self, has_world: bool) -> Result<()> {
        let mut ran = Vec::new();
        if has_world {
            ran = self.db.all("SELECT name FROM migration", &[], |row| row[0].text().map(String::from))?;
        }
        let number = |name: &str| name.split('_').next().map(String::from);
        let migrations = &self.content.migrations;
        for migration in migrations.iter().filter(|migration| !ran.iter().any(|name| name == migration.name())) {
            let name = migration.name();
            let has_file = |name: &str| migrations.iter().any(|migration| migration.name() == name);
            // Running a renamed file again would convert its values twice.
            if let Some(twin) = ran.iter().find(|other| number(other) == number(name) && !has_file(other)) {
                let message = format!(
                    "a migration with this number has already run, as `{twin}`; \
                     give the file that name again, or a new number if it is a new migration"
                );
                self.problems.push(Problem::new(hints::file_of(migration), 1, message));
            }
            self.operations.push(statement("INSERT INTO migration VALUES ($1)".into(), vec![name.to_owned().into()]));
            if has_world {
                self.step(format!("Run the migration {name}."));
                self.pending.push(migration);
            } else {
                self.step(format!("Count the migration {name} as run, since the database is new."));
            }
        }
        Ok(())
    }

    /// Migrations speak first, in order, and today's `was` last.
    pub(super) fn gather_renames(&mut self) -> Result<()> {
        for migration in self.pending.iter().filter(|migration| migration.templates().iter().any(|t| t == NAMES_HOOK)) {
            let Ok(Value::Object(mut names)) = serde_json::to_value(Names::default()) else { continue };
            migration.apply(NAMES_HOOK, &mut names).map_err(|problem| Error::Problems(vec![problem]))?;
            let file = hints::file_of(migration);
            let names = serde_path_to_error::deserialize(Value::Object(names)).map_err(|fault| {
                let message = format!(
                    "`migrate__names` may only map a name to a new name or to None, and an offset to two numbers: {fault}"
                );
                Error::Problems(vec![Problem::new(&file, 1, message)])
            })?;
            self.rounds.push((file, names));
        }
        let mut rounds: Vec<Names> = self.rounds.iter().map(|(_, names)| names.clone()).collect();
        rounds.push(Names {
            templates: by_was(self.definitions.templates.iter().map(|(name, template)| (name, &template.was))),
            items: by_was(self.definitions.items.iter().map(|(name, item)| (name, &item.was))),
            ..Names::default()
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
        // A copy goes the way of its zone.
        for copy in self.copies.keys() {
            let (map, key) = copy.split_at(map_of(copy).len());
            let Some(now) = renames.zones.get(map).cloned() else { continue };
            let new = now.as_ref().map(|now| Name::from(format!("{now}{key}")));
            if let Some(new) = new.as_ref().filter(|new| self.copies.contains_key(*new)) {
                self.problems.push(Problem::new(MANIFEST, 1, format!("`{copy}` cannot become `{new}`, which exists")));
            }
            renames.zones.insert(copy.clone(), new);
        }
        self.catch_misspelt_functions(&rounds);
        Ok(())
    }

    /// A function for a template that came and went is harmless, but a misspelt one would count as run.
    fn catch_misspelt_functions(&mut self, rounds: &[Names]) {
        if self.pending.is_empty() {
            return;
        }
        let renamed = rounds.iter().flat_map(|round| round.templates.keys());
        let all = self.saved.templates.keys().chain(self.definitions.templates.keys()).chain(renamed);
        let items = self.saved.items.iter().chain(self.definitions.items.keys());
        let items = items.flat_map(|item| [item.to_string(), format!("{ITEM_HOOK}{item}")]);
        let tables = self.definitions.templates.iter();
        let tables =
            tables.flat_map(|(name, template)| template.tables.keys().map(|table| table_function(name, table)));
        let known: BTreeSet<String> =
            all.map(Name::to_string).chain(items).chain(tables).chain([NAMES_HOOK.into()]).collect();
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

    /// Characters never hold a zone up: those whose zone is gone come back at the start.
    pub(super) fn carry_zones(&mut self, tables: &BTreeMap<Name, Table>) -> Result<()> {
        let (renames, zones) = (self.evolved.renames.clone(), &self.definitions.zones);
        let stays = |zone: &Name| {
            let had_copies = self.saved.grounds.get(zone).is_some_and(|ground| ground.has_copies);
            zones.contains_key(zone) && had_copies == self.definitions.copies.contains_key(zone)
        };
        if renames.zones.is_empty() && self.saved.zones.iter().all(stays) {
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
        let mut gone = BTreeMap::<&str, u64>::new();
        for (zone, count) in &counts {
            let how_many = hints::entities(*count);
            match renames.zone(zone) {
                Some(now) if !self.definitions.has_zone(now) => *gone.entry(map_of(now)).or_default() += count,
                Some(now) if now == zone => {}
                Some(now) => self.step(format!("Move {how_many} from the zone `{zone}` to `{now}`.")),
                None => self.step(format!("Discard {how_many} in the zone `{zone}`.")),
            }
        }

        for (zone, count) in gone {
            let how_many = format!("{} in it", hints::entities(count));
            self.problems.push(match zones.contains_key(zone) {
                true => hints::copies_changed(self.content, zone, &how_many),
                false => hints::gone(self.content, "zone", zone, &how_many),
            });
        }
        for (old, new) in renames.zones.iter().filter(|(old, _)| self.copies.contains_key(*old)) {
            let names = [Some(old), new.as_ref()].into_iter().flatten().map(|name| name.to_string().into());
            let sql = if new.is_some() { "UPDATE dormouse_copy SET name = $2" } else { "DELETE FROM dormouse_copy" };
            self.operations.push(statement(format!("{sql} WHERE name = $1"), names.collect()));
        }

        let moves = renames.zones.iter().filter_map(|(old, new)| Some([old, new.as_ref()?]));
        let moves: Vec<Cell> = moves.flatten().map(|name| name.to_string().into()).collect();
        let cases: String = (1..moves.len()).step_by(2).map(|n| format!("WHEN ${n} THEN ${} ", n + 1)).collect();
        for table in tables.values().map(|table| quote(&table.name)) {
            for (zone, _) in renames.zones.iter().filter(|(_, now)| now.is_none()) {
                let doomed = format!("FROM {table} AS entity WHERE zone = $1 AND {NOT_A_CHARACTER}");
                self.goods_scope.everything = true;
                let zone = [zone.to_string().into()];
                self.later(move |db| {
                    goods::clear_all(db, &format!("SELECT id {doomed}"), &zone)?;
                    db.execute(&format!("DELETE {doomed}"), &zone)
                });
            }
            // One statement for all, so that two zones can swap names.
            if !moves.is_empty() {
                let sql =
                    format!("UPDATE {table} SET zone = CASE zone {cases}END WHERE CASE zone {cases}END IS NOT NULL");
                self.operations.push(statement(sql, moves.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn rename_objects(&mut self) -> Result<()> {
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
            self.later(|db| db.delete(&MAP_OBJECT, 2, deleted).and_then(|()| db.upsert(&MAP_OBJECT, written)));
        }
        Ok(())
    }
}
