//! Reading and setting properties and settings.

use crate::{
    entity::Cx,
    model::{Map, Name, Property, Refusal, Value},
};

impl<S> Cx<'_, '_, S> {
    /// The value of one of the entity's properties.
    pub fn property(&self, name: &str) -> Option<&Value> {
        self.turn.property(name)
    }

    /// Sets a property such as `mood`, or a setting such as `health.max`, if the value is right for it.
    /// [`Cx::settings`] shows this behavior's own new settings from its next call on.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), Refusal> {
        if path.contains('.') {
            return self.turn.put_setting(path, value.into());
        }
        let (name, value) = self.turn.admit_property(path, value.into())?;
        self.turn.put_property(name, value);
        Ok(())
    }

    /// The definitions of the entity's properties.
    pub(crate) fn properties(&self) -> &std::collections::BTreeMap<Name, Property> {
        &self.turn.entity.blueprint.template.properties
    }

    /// Every setting of one of the entity's behaviors, as it stands.
    pub(crate) fn raw_settings(&self, behavior: &str) -> Option<&Map> {
        Some(&self.turn.entity.slots[self.turn.entity.slot(behavior)?].spec.prepared.settings)
    }
}
