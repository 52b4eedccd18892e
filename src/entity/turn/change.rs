//! The step of a commit that changes properties and settings.

use std::sync::Arc;

use crate::{
    entity::{Commit, Edit, Writer, admit, gone, item_property},
    items::{Pocket, is_same},
    model::{Holding, Id, Map, Refusal, Value, describe},
};

fn changed() -> Refusal {
    Refusal::word("changed")
}

fn sum(path: &str, value: &Value, more: &Value) -> Result<Value, Refusal> {
    match (value.as_i64(), more.as_i64(), value.as_f64().zip(more.as_f64())) {
        (Some(value), Some(more), _) => value.checked_add(more).map(Value::from).ok_or_else(changed),
        (None, _, Some((value, more))) => Ok((value + more).into()),
        _ => Err(Refusal::bad_request(format!(
            "{} cannot be added to `{path}`, which is {}",
            describe(more),
            describe(value)
        ))),
    }
}

/// What a step changes: an entity, or a unique item in one of an entity's places.
enum Subject {
    Entity(Id),
    Item(Id, Id),
}

impl Commit<'_, '_> {
    pub fn change(&mut self, target: Id, expect: &Map, set: Map, add: Map) -> Result<(), Refusal> {
        let subject = self.find_subject(target)?;
        for (path, expected) in expect {
            if !is_same(&self.read(&subject, path)?, expected) {
                return Err(changed());
            }
        }
        for (path, value) in set {
            self.write(&subject, &path, value)?;
        }
        for (path, more) in add {
            let value = self.read(&subject, &path)?;
            let total = sum(&path, &value, &more)?;
            // If the value that it has can be written, only its bounds can refuse the sum.
            self.write(&subject, &path, total)
                .map_err(|_| self.write(&subject, &path, value).err().unwrap_or_else(changed))?;
        }
        Ok(())
    }

    fn find_subject(&mut self, target: Id) -> Result<Subject, Refusal> {
        if self.party(target, |_| Ok(())).is_ok() {
            return Ok(Subject::Entity(target));
        }
        let holder = self.parties.clone().into_iter().find(|holder| self.carried(*holder, target).is_ok());
        holder.map(|holder| Subject::Item(holder, target)).ok_or_else(gone)
    }

    fn carried(&mut self, holder: Id, item: Id) -> Result<Holding, Refusal> {
        self.party(holder, |holder| holder.ledger().find_carried(item).ok_or_else(gone))
    }

    fn read(&mut self, subject: &Subject, path: &str) -> Result<Value, Refusal> {
        match (subject, path.split_once('.')) {
            (Subject::Item(holder, id), _) => {
                let Holding { item: name, unique, .. } = self.carried(*holder, *id)?;
                let item = self.world().item(&name).map_err(Refusal::bad_request)?;
                let (key, property) = item_property(&name, item, path)?;
                Ok(unique.as_ref().and_then(|unique| unique.data.get(key)).unwrap_or(&property.default).clone())
            }
            (Subject::Entity(id), None) => self.party(*id, |entity| {
                let (name, property) = entity.blueprint.property(path).map_err(Refusal::bad_request)?;
                Ok(entity.properties.as_ref().and_then(|values| values.get(name)).unwrap_or(&property.default).clone())
            }),
            (Subject::Entity(id), Some((behavior, keys))) => {
                let earlier = self.turn.out.edits.iter().rev().find_map(|edit| match edit {
                    Edit::Setting { owner, path: set, value } if owner == id && set == path => Some(value.clone()),
                    _ => None,
                });
                let setting =
                    self.party(*id, |entity| Ok(earlier.or_else(|| entity.setting(behavior, keys).cloned())))?;
                setting.ok_or_else(|| Refusal::bad_request(format!("there is no setting `{path}`")))
            }
        }
    }

    fn write(&mut self, subject: &Subject, path: &str, value: Value) -> Result<(), Refusal> {
        let (zone, rules) = (self.turn.zone, &self.turn.content.rules);
        match *subject {
            Subject::Item(owner, id) => {
                let held = self.carried(owner, id)?;
                let item = self.world().item(&held.item).map_err(Refusal::bad_request)?;
                let (key, property) = item_property(&held.item, item, path)?;
                let value = admit(key, property, value, Writer::Editor).map_err(Refusal::bad_request)?;
                let mut after = held.lot();
                after.unique.as_mut().map(|unique| Arc::make_mut(&mut unique.data).insert(key.clone(), value));
                self.turn.replace_item(Pocket { owner, place: held.place.clone() }, held.lot(), after);
            }
            Subject::Entity(owner) if path.contains('.') => {
                let (mut draft, set) =
                    (self.party(owner, |it| Ok(it.draft(&zone.name)))?, [(path.to_owned(), value.clone())]);
                rules.apply(&mut draft, &Map::from_iter(set), Writer::Editor).map_err(Refusal::bad_request)?;
                self.turn.out.edits.push(Edit::Setting { owner, path: path.to_owned(), value });
            }
            Subject::Entity(owner) => {
                let blueprint = self.party(owner, |entity| Ok(entity.blueprint.clone()))?;
                let (name, property) = blueprint.property(path).map_err(Refusal::bad_request)?;
                let value = admit(name, property, value, Writer::Editor).map_err(Refusal::bad_request)?;
                if self.read(subject, path)? != value {
                    self.turn.check_refs(&blueprint.name, &Map::from_iter([(path.to_owned(), value.clone())]))?;
                }
                let before = self.party(owner, |entity| Ok(entity.replace_value(name.clone(), Some(value))))?;
                self.turn.out.edits.push(Edit::Property { owner, name: name.clone(), before });
            }
        }
        Ok(())
    }
}
