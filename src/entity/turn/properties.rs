//! An entity's properties: reading, setting, and telling clients at the rate that each allows.

use std::{mem::take, sync::Arc};

use crate::{
    entity::{Blueprint, NEVER, Shown, Turn, Updates, Writer, ZoneState, admit},
    model::{Audience, Id, Map, Millis, Name, Property, PropertyType, Refusal, Value, Values},
};

/// A property with `every_ms` that was sent lately.
pub struct Throttle {
    name: Name,
    quiet_until: Millis,
    /// It has changed since.
    owed: bool,
}

impl Throttle {
    pub fn due(&self) -> Millis {
        if self.owed { self.quiet_until } else { NEVER }
    }
}

pub fn property_value<'a>(blueprint: &'a Blueprint, values: Option<&'a Values>, name: &str) -> Option<&'a Value> {
    let property = blueprint.template.properties.get(name)?;
    Some(values.and_then(|values| values.get(name)).unwrap_or(&property.default))
}

impl Turn<'_> {
    pub fn property(&self, name: &str) -> Option<&Value> {
        property_value(&self.entity.blueprint, self.entity.properties.as_deref(), name)
    }

    /// The value as the property would hold it.
    pub fn admit_property(&self, name: &str, value: Value) -> Result<(Name, Value), Refusal> {
        let (name, property) = self.entity.blueprint.property(name).map_err(Refusal::bad_request)?;
        let value = admit(name, property, value, Writer::Editor).map_err(Refusal::bad_request)?;
        if self.property(name) != Some(&value) {
            self.zone.check_ref(name, property, &value, |id| self.queued_template(id))?;
        }
        Ok((name.clone(), value))
    }

    /// Checks the `ref` properties among values by path.
    pub fn check_refs(&self, template: &str, set: &Map) -> Result<(), Refusal> {
        self.zone.check_refs(template, set, |id| self.queued_template(id))
    }

    fn queued_template(&self, id: Id) -> Option<Name> {
        let mut queued = self.out.spawns.iter().map(|spawn| &spawn.record.snapshot);
        queued.rfind(|snapshot| snapshot.id == id).map(|snapshot| snapshot.template.clone())
    }

    pub fn put_property(&mut self, name: Name, value: Value) {
        if self.entity.properties.as_ref().and_then(|values| values.get(&name)) == Some(&value) {
            return;
        }
        self.dirty.snapshot |= self.entity.blueprint.template.properties.get(&name).is_some_and(|p| p.save);
        Arc::make_mut(self.entity.properties.get_or_insert_default()).insert(name.clone(), value);
        if !self.dirty.properties.contains(&name) {
            self.dirty.properties.push(name);
        }
    }

    pub fn show_properties(&mut self, all: bool, updates: &mut Updates) {
        let (blueprint, changed) = (self.entity.blueprint.clone(), take(&mut self.dirty.properties));
        let properties = &blueprint.template.properties;
        if all {
            properties.iter().for_each(|(name, property)| self.show_property(name, property, updates));
        } else {
            for (name, property) in changed.iter().filter_map(|name| properties.get_key_value(name)) {
                self.show_property(name, property, updates);
            }
        }
    }

    fn show_property(&mut self, name: &Name, property: &Property, updates: &mut Updates) {
        let value = self.property(name);
        let told = match property.sync {
            Audience::Public => self.entity.view.get(name),
            Audience::Owner => self.entity.extras.as_ref().and_then(|extras| extras.private.get(name)),
            Audience::Server | Audience::Client => return self.show(name, Shown::Nothing, property.priority, updates),
        };
        if told == value {
            return;
        }
        let (was_told, value) = (told.is_some(), value.cloned().unwrap_or_default());
        let shown = if property.sync == Audience::Public { Shown::Public(value) } else { Shown::Owner(value) };
        // The view is always current, for whoever gains sight. Only the telling waits.
        let held = was_told && property.every_ms > 0 && self.hold_back(name, property.every_ms);
        let mut untold = Updates::default();
        self.show(name, shown, property.priority, if held { &mut untold } else { updates });
    }

    fn hold_back(&mut self, name: &Name, every_ms: Millis) -> bool {
        let now = self.now;
        let throttles = &mut self.entity.extras().throttles;
        throttles.retain(|throttle| throttle.name != *name || throttle.quiet_until > now);
        let Some(throttle) = throttles.iter_mut().find(|throttle| throttle.name == *name) else {
            throttles.push(Throttle { name: name.clone(), quiet_until: now.saturating_add(every_ms), owed: false });
            return false;
        };
        throttle.owed = true;
        true
    }

    /// Sends the last value of each property whose quiet time is over.
    pub fn release_throttled(&mut self) {
        let (now, blueprint) = (self.now, self.entity.blueprint.clone());
        let mut throttles = take(&mut self.entity.extras().throttles);
        let mut updates = Updates::default();
        for throttle in throttles.iter_mut().filter(|throttle| throttle.due() <= now) {
            throttle.owed = false;
            let Some(property) = blueprint.template.properties.get(&throttle.name) else { continue };
            if matches!(property.sync, Audience::Public | Audience::Owner) {
                throttle.quiet_until = now.saturating_add(property.every_ms);
                let value = self.property(&throttle.name).cloned();
                updates.add(property.sync == Audience::Owner, property.priority, &throttle.name, value);
            }
        }
        self.entity.extras().throttles = throttles;
        self.tell_updates(updates);
    }
}

impl ZoneState {
    pub fn check_refs(&self, template: &str, set: &Map, queued: impl Fn(Id) -> Option<Name>) -> Result<(), Refusal> {
        let content = self.content();
        let properties = content.rules.definitions.templates.get(template).map(|template| &template.properties);
        set.iter().try_for_each(|(name, value)| match properties.and_then(|properties| properties.get(&**name)) {
            Some(property) => self.check_ref(name, property, value, &queued),
            None => Ok(()),
        })
    }

    fn check_ref(
        &self,
        name: &str,
        property: &Property,
        value: &Value,
        queued: impl Fn(Id) -> Option<Name>,
    ) -> Result<(), Refusal> {
        let (PropertyType::Ref { of }, Some(Ok(id))) = (&property.kind, value.as_str().map(str::parse)) else {
            return Ok(());
        };
        let found = match self.host.template_of(id).or_else(|| queued(id)) {
            Some(template) if self.content().rules.definitions.is_a(&template, of) => return Ok(()),
            Some(template) => format!("{id} is a `{template}`"),
            None => format!("there is no entity {id}"),
        };
        Err(Refusal::bad_request(format!("`{name}` must refer to a `{of}`, but {found}")))
    }
}
