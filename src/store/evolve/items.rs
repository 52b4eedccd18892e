//! Takes what everyone holds through renames, changed properties and migrations.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{hints, misfits::Misfits, survey::Survey};
use crate::{
    entity::MAX_UNIQUES_AT_ONCE,
    model::{Audience, Holding, Id, Item, Lot, Map, Name, Problem, Property, Unique, Value, Values, suggest},
    script::Migration,
    store::{
        error::{Error, Result},
        goods,
    },
};

/// Before an item's name, it gives the function that migrates the item whatever the templates are called.
pub const ITEM_HOOK: &str = "_item_";

type Properties = BTreeMap<Name, Property>;

/// How the holdings of one saved item become those of today's.
struct Recipe<'a> {
    name: &'a Name,
    item: &'a Item,
    had: &'a Properties,
    /// Each with the name that its function goes by.
    migrations: Vec<(&'a Migration, String)>,
}

#[derive(Default)]
struct Findings<'a> {
    changed: u64,
    /// How many would lose values that are not defaults, with their last property.
    stripped: u64,
    largest_stack: u64,
    misfits: BTreeMap<&'a Name, Misfits>,
    unknown: BTreeSet<String>,
}

impl<'a> Recipe<'a> {
    fn saved(&self) -> impl Iterator<Item = (&'a Name, &'a Property)> + use<'a> {
        self.item.properties.iter().filter(|(_, property)| property.sync != Audience::Client)
    }

    /// A value whose property has gone stays, as a template's column does, unless a migration takes it.
    fn data(&self, id: Id, old: &Values, found: &mut Findings<'a>) -> Result<Values> {
        let defaults = self.had.iter().filter(|(_, property)| property.sync != Audience::Client);
        let mut row: Map = defaults.map(|(name, property)| (name.to_string(), property.default.clone())).collect();
        row.extend(old.iter().map(|(name, value)| (name.to_string(), value.clone())));
        for (name, property) in self.saved() {
            let own = row.remove(&**name).or_else(|| row.remove(&**property.was.as_ref()?));
            row.insert(name.to_string(), own.unwrap_or_else(|| property.default.clone()));
        }
        let known: BTreeSet<String> = row.keys().cloned().collect();
        for (migration, function) in &self.migrations {
            migration.apply(function, &mut row).map_err(|problem| {
                let message = format!("{} (while migrating the {} {id})", problem.message, self.name);
                Error::Problems(vec![Problem { message, ..problem }])
            })?;
        }
        found.unknown.extend(row.keys().filter(|key| !known.contains(*key)).cloned());
        let mut data = Values::new();
        for (name, property) in self.saved() {
            match property.admit(row.remove(&**name).unwrap_or_else(|| property.default.clone())) {
                Ok(value) => drop(data.insert(name.clone(), value)),
                Err(fault) => found.misfits.entry(name).or_default().note(fault, id),
            }
        }
        data.extend(row.into_iter().map(|(name, value)| (name.into(), value)));
        Ok(data)
    }

    /// `minted` counts the ids that content changes have given out. They have the boot 0, and so are the oldest.
    fn lots(&self, held: &Holding, minted: &mut u64, found: &mut Findings<'a>) -> Result<Vec<Lot>> {
        let unique =
            |id, data| Lot { item: self.name.clone(), count: 1, unique: Some(Unique { id, data: Arc::new(data) }) };
        match (&held.unique, self.item.is_unique()) {
            (Some(Unique { id, data }), true) => {
                let now = self.data(*id, data, found)?;
                found.changed += u64::from(now != **data);
                Ok(vec![unique(*id, now)])
            }
            (Some(Unique { id, data }), false) => {
                let is_default =
                    |(name, value): (&Name, &Value)| self.had.get(name).is_none_or(|it| it.default == *value);
                found.stripped += u64::from(!self.data(*id, data, found)?.iter().all(is_default));
                Ok(vec![Lot::stack(self.name.clone(), 1)])
            }
            (None, true) => {
                found.largest_stack = found.largest_stack.max(held.count);
                let mint = |_| {
                    *minted += 1;
                    let id = Id::from_bits(*minted);
                    Ok(unique(id, self.data(id, &Values::new(), found)?))
                };
                (0..held.count).filter(|_| held.count <= MAX_UNIQUES_AT_ONCE).map(mint).collect()
            }
            (None, false) => Ok(vec![Lot::stack(self.name.clone(), held.count)]),
        }
    }
}

impl<'a> Survey<'a> {
    /// The functions for an item: `migrate__item_NAME`, or just `migrate_NAME` if no template has that name.
    pub(super) fn item_functions(&self, name: &str) -> Vec<String> {
        let is_template = self.saved.templates.contains_key(name) || self.definitions.templates.contains_key(name);
        [format!("{ITEM_HOOK}{name}")].into_iter().chain((!is_template).then(|| name.into())).collect()
    }

    fn recipe(&self, saved: &Name, now: &Name) -> Option<Recipe<'a>> {
        static NONE: Properties = Properties::new();
        let (name, item) = self.definitions.items.get_key_value(now)?;
        let functions: BTreeSet<_> = [saved, now].into_iter().flat_map(|name| self.item_functions(name)).collect();
        let defined = |it: &&'a Migration| {
            let it = *it;
            it.templates()
                .into_iter()
                .filter(|function| functions.contains(function))
                .map(move |function| (it, function))
        };
        let migrations = self.pending.iter().flat_map(defined).collect();
        Some(Recipe { name, item, had: self.saved.item_properties.get(saved).unwrap_or(&NONE), migrations })
    }

    pub(super) fn carry_items(&mut self) -> Result<()> {
        let renames = self.evolved.renames.clone();
        let is_same = |item: &Name| {
            let recipe = self.recipe(item, item).filter(|_| renames.item(item) == Some(item));
            recipe.is_some_and(|it| it.migrations.is_empty() && *it.had == it.item.properties)
        };
        let changed = self.saved.items.iter().filter(|item| !is_same(item));
        let mut changed: BTreeMap<Name, Vec<(Id, Holding)>> = changed.map(|item| (item.clone(), Vec::new())).collect();
        if changed.is_empty() {
            return Ok(());
        }
        self.goods_reader()(self.db, "TRUE", &[], |owner, held: Holding| {
            changed.get_mut(&held.item).into_iter().for_each(|all| all.push((owner, held.clone())));
        })?;
        changed.retain(|_, holdings| !holdings.is_empty());

        let mut new = Vec::new();
        for (item, holdings) in &changed {
            let total = holdings.iter().fold(0u64, |total, (_, held)| total.saturating_add(held.count));
            let bags = holdings.iter().map(|(owner, held)| (owner, &held.place)).collect::<BTreeSet<_>>().len();
            let how_many = format!("{total} of it, in {bags} {}", if bags == 1 { "bag" } else { "bags" });
            self.goods_scope.items.extend([item].into_iter().chain(renames.item(item)).cloned());
            let Some(now) = renames.item(item) else {
                self.step(format!("Discard the item `{item}` ({how_many})."));
                continue;
            };
            let Some(recipe) = self.recipe(item, now) else {
                self.problems.push(hints::gone(self.content, "item", now, &how_many));
                continue;
            };
            if now != item {
                self.step(format!("Rename the item `{item}` to `{now}` ({how_many})."));
            }
            let mut found = Findings::default();
            for (owner, held) in holdings {
                let lots = recipe.lots(held, &mut self.minted, &mut found)?;
                new.extend(lots.into_iter().map(|lot| (*owner, lot.at(held.place.clone()))));
            }
            let were_unique = holdings.iter().any(|(_, held)| held.unique.is_some());
            self.report(&recipe, found, were_unique, &how_many);
        }
        if !changed.is_empty() {
            let items: Vec<Name> = changed.into_keys().collect();
            self.later(move |db| goods::discard(db, &items).and_then(|()| goods::add(db, new)));
        }
        Ok(())
    }

    fn report(&mut self, recipe: &Recipe, found: Findings, were_unique: bool, how_many: &str) {
        let (name, next) = (recipe.name, hints::next_migration(self.content));
        let function = self.item_functions(name).pop().unwrap_or_default();
        let mut problem = |message| self.problems.push(hints::in_manifest(self.content, ["items", name], message));
        if found.largest_stack > MAX_UNIQUES_AT_ONCE {
            problem(format!(
                "the item `{name}` gains properties, which makes each one unique, but one bag has {} and at most \
                 {MAX_UNIQUES_AT_ONCE} can become so; give the unique item another name",
                found.largest_stack
            ));
        }
        if found.stripped > 0 {
            problem(format!(
                "the item `{name}` has lost its properties, but {} of it have values of their own. To discard those, \
                 add the migration {next} with `def migrate_{function}(row): row.clear()`",
                found.stripped
            ));
        }
        for (property, misfits) in &found.misfits {
            let what = format!("{} of the item `{name}`", misfits.count);
            problem(misfits.describe(!recipe.migrations.is_empty(), &what, &function, property, &next));
        }
        for key in &found.unknown {
            let hint = suggest(key, recipe.item.properties.keys());
            let file = recipe.migrations.last().map(|(migration, _)| hints::file_of(migration)).unwrap_or_default();
            let message =
                format!("migrations leave `{key}` in a row, but the item `{name}` has no such property{hint}");
            self.problems.push(Problem::new(&file, 1, message));
        }
        if found.largest_stack > 0 {
            self.step(format!("Make each `{name}` a unique item, with an id and its properties ({how_many})."));
        } else if were_unique && !recipe.item.is_unique() {
            self.step(format!("Stack the item `{name}`, which loses its ids and its properties ({how_many})."));
        } else if found.changed > 0 {
            self.step(format!("Change values in {} of the item `{name}`.", found.changed));
        }
    }
}
