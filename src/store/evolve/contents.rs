//! What a map object's entity has saved, and how much of that it did not begin with.

use std::{collections::BTreeMap, sync::Arc};

use super::{hints, survey::Survey};
use crate::{
    content::Content,
    model::{BAG, EQUIPPED, Holding, Id, Inner, Name, Placed, Placement, Snapshot, Template, Value, Values},
    store::{
        error::{Error, Result},
        format::{ENTITY_COLUMNS, Status},
        layout::{decode, stored_shape},
        overflow,
        table_rows::TABLE_ROW,
    },
};

/// How many items and values a sentence names.
const LISTED: usize = 6;

pub struct Contents {
    id: Id,
    inner: Inner,
    /// Under today's names, as migrations left them.
    values: Values,
    /// Under today's names.
    pub holdings: Vec<Holding>,
    table_rows: u64,
}

impl Survey<'_> {
    /// Those of these map objects' entities that exist. Each comes with its template's name in the saved data.
    pub(super) fn read_contents(&mut self, wanted: &BTreeMap<Id, Name>) -> Result<BTreeMap<Id, Contents>> {
        let mut found = BTreeMap::new();
        if wanted.is_empty() {
            return Ok(found);
        }
        let (on_a_map, renames) = ("IN (SELECT entity FROM map_object)", &self.evolved.renames);
        let templates: std::collections::BTreeSet<&Name> = wanted.values().collect();
        for (name, table) in self.saved.templates.iter().filter(|(name, _)| templates.contains(name)) {
            let Some(template) = renames.template(name).and_then(|now| self.definitions.templates.get(now)) else {
                continue;
            };
            let shape = stored_shape(table);
            self.db.each(&format!("{} WHERE id {on_a_map}", shape.select()), &[], |row| {
                let id = row[0].id()?;
                if !wanted.contains_key(&id) {
                    return Ok(());
                }
                let row = overflow::unpack(&shape, row)?;
                let cells = table.columns.iter().zip(&row[ENTITY_COLUMNS.len()..]);
                let cells = cells.filter(|((_, column), _)| column.status == Status::Saved);
                let mut old: Values = cells
                    .filter_map(|((name, column), cell)| Some((name.clone(), decode(&column.kind, cell)?)))
                    .collect();
                let values = self.evolved.migrated.get(&id).cloned().unwrap_or_else(|| {
                    let saved = template.properties.iter().filter(|(_, property)| property.save);
                    let value = |(name, property): (&Name, &crate::model::Property)| {
                        let value = old.remove(name).or_else(|| old.remove(property.was.as_ref()?))?;
                        Some((name.clone(), property.admit(value).ok()?))
                    };
                    saved.filter_map(value).collect()
                });
                let damaged = |fault| Error::failed(format!("the row {id} of {} is damaged: {fault}", shape.table));
                let inner = serde_json::from_str(row[4].text()?).map_err(damaged)?;
                found.insert(id, Contents { id, inner, values, holdings: Vec::new(), table_rows: 0 });
                Ok(())
            })?;
        }
        self.goods_reader()(self.db, &format!("owner {on_a_map}"), &[], |owner, held| {
            if let Some((contents, item)) = found.get_mut(&owner).zip(renames.item(&held.item).cloned()) {
                contents.holdings.push(Holding { item, ..held });
            }
        })?;
        if self.has_table_rows() {
            let sql = format!("SELECT owner, count(*) FROM {} WHERE owner {on_a_map} GROUP BY owner", TABLE_ROW.table);
            for (owner, rows) in self.db.all(&sql, &[], |row| Ok((row[0].id()?, row[1].int()?)))? {
                found.entry(owner).and_modify(|contents| contents.table_rows = rows);
            }
        }
        Ok(found)
    }
}

/// An object's setting, or `None` if it lacks the behavior.
fn setting(content: &Content, placement: &Placement, behavior: &str, key: &str) -> Option<Value> {
    let (_, mut settings) =
        content.rules.settings(&placement.template).into_iter().find(|(it, _)| **it == *behavior)?;
    let path = format!("{behavior}.{key}");
    let mut value = placement.set.get(&path).cloned().or_else(|| settings.remove(key)).unwrap_or_default();
    if let Value::Object(table) = &mut value {
        let deeper =
            placement.set.iter().filter_map(|(it, value)| Some((it.strip_prefix(&path)?.strip_prefix('.')?, value)));
        table.extend(deeper.map(|(key, value)| (key.into(), value.clone())));
    }
    Some(value)
}

fn is_deposit(held: &Holding) -> bool {
    ![BAG, EQUIPPED].contains(&&*held.place)
}

/// Refuses an object in which no one could reach these goods.
pub fn check_holder(content: &Content, placement: &Placement, holdings: &[Holding]) -> Result<(), String> {
    let per_player = setting(content, placement, "inventories", "per_player");
    let (is_bank, template) = (per_player == Some(true.into()), &placement.template);
    let has_bag = per_player.is_some() || setting(content, placement, "pickup", "item").is_some();
    match holdings.iter().find(|held| is_deposit(held) != is_bank || !has_bag) {
        Some(held) if is_deposit(held) => Err(format!("it has deposits, and a `{template}` is not `per_player`")),
        Some(_) => Err(format!("it has items, and a `{template}` has no bag to hold them")),
        None => Ok(()),
    }
}

impl Contents {
    /// In words, the items and values that the object would not have if it were made anew.
    pub fn worth(&self, content: &Content, placement: &Placement) -> Option<String> {
        let setting = |behavior, key| setting(content, placement, behavior, key).unwrap_or_default();
        let began_with = |held: &Holding| match &*held.place {
            BAG if setting("pickup", "item") == *held.item => setting("pickup", "count").as_u64() >= Some(held.count),
            BAG => setting("inventories", "start")[&*held.item] == held.count,
            EQUIPPED => {
                setting("inventories", "equip").as_array().is_some_and(|all| all.contains(&(*held.item).into()))
            }
            _ => false,
        };
        let mut totals = BTreeMap::<&Name, u64>::new();
        for held in self.holdings.iter().filter(|held| !began_with(held)) {
            let total = totals.entry(&held.item).or_default();
            *total = total.saturating_add(held.count);
        }
        let properties = &content.rules.definitions.templates.get(&placement.template)?.properties;
        let is_new = |(name, value): &(&Name, &Value)| {
            let property = &properties[*name];
            let given = placement.set.get(&***name).and_then(|given| property.admit(given.clone()).ok());
            !placement.links.contains_key(*name) && given.as_ref().unwrap_or(&property.default) != *value
        };
        let values = self.values.iter().filter(is_new).map(|(name, _)| format!("a saved `{name}`"));
        let rows = (self.table_rows > 0).then(|| format!("{} in its tables", hints::rows(self.table_rows)));
        let all: Vec<_> =
            totals.iter().map(|(item, count)| format!("{count} {item}")).chain(values).chain(rows).collect();
        (!all.is_empty()).then(|| hints::listed(&all, LISTED))
    }

    /// Its values as another template's, and the names of those that this has no place for. A default is not carried.
    pub fn values_for(
        &self,
        template: &Template,
        templates: &BTreeMap<Name, Template>,
        was: &Name,
    ) -> Result<(Values, Vec<String>), String> {
        let (mut values, mut dropped) = (Values::new(), Vec::new());
        for (name, value) in self.values.iter().filter(|(name, it)| templates[was].properties[*name].default != **it) {
            match template.properties.get(name).filter(|property| property.save) {
                Some(property) => {
                    let value = property.admit(value.clone()).map_err(|fault| format!("its `{name}` {fault}"))?;
                    values.insert(name.clone(), value);
                }
                None => dropped.push(format!("saved `{name}`")),
            }
        }
        Ok((values, dropped))
    }

    pub fn snapshot(&self, Placed { zone, placement, .. }: &Placed, values: Values) -> Snapshot {
        Snapshot {
            id: self.id,
            template: placement.template.clone(),
            zone: zone.clone(),
            tile: placement.tile,
            properties: Some(Arc::new(values)),
            inner: Inner { home: None, ..self.inner.clone() },
        }
    }
}
