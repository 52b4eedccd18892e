//! An entity's `state`, as its viewers hold it.

use std::sync::{Arc, LazyLock};

use serde_json::json;

use crate::model::{Facing, Map, Name, Value};

/// Entries by name, sorted. Each is shared, so a changed copy costs only what differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View(Vec<(Name, ViewEntry)>);

#[derive(Clone, Debug, PartialEq)]
pub enum ViewEntry {
    Value(Arc<Value>),
    /// Clients work this out from the entity's steps, so it is filled in when the view is sent.
    Facing,
}

impl From<Value> for ViewEntry {
    fn from(value: Value) -> Self {
        Self::Value(Arc::new(value))
    }
}

impl ViewEntry {
    pub fn render(&self, facing: Facing) -> Value {
        match self {
            Self::Value(value) => Value::clone(value),
            Self::Facing => json!({ "facing": facing }),
        }
    }
}

impl View {
    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| (**other).cmp(name))
    }

    pub fn entry(&self, name: &str) -> Option<&ViewEntry> {
        self.find(name).ok().map(|index| &self.0[index].1)
    }

    /// An entry's value, less what is filled in later.
    pub fn get(&self, name: &str) -> Option<&Value> {
        static UNFILLED: LazyLock<Value> = LazyLock::new(|| Map::new().into());
        self.entry(name).map(|entry| match entry {
            ViewEntry::Value(value) => &**value,
            ViewEntry::Facing => &*UNFILLED,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().map(|(name, _)| name)
    }

    /// The name of the entry that shows which way the entity faces.
    pub fn facing_entry(&self) -> Option<&Name> {
        self.0.iter().find(|(_, entry)| *entry == ViewEntry::Facing).map(|(name, _)| name)
    }

    pub fn set(&mut self, name: &Name, entry: Option<ViewEntry>) {
        match (self.find(name), entry) {
            (Ok(index), Some(entry)) => self.0[index].1 = entry,
            (Err(index), Some(entry)) => self.0.insert(index, (name.clone(), entry)),
            (Ok(index), None) => drop(self.0.remove(index)),
            (Err(_), None) => {}
        }
    }

    /// Changes one field of an entry. False if there is no such entry.
    pub fn set_field(view: &mut Arc<Self>, entry: &str, field: &str, value: &Value) -> bool {
        let Ok(index) = view.find(entry) else { return false };
        let ViewEntry::Value(entry) = &mut Arc::make_mut(view).0[index].1 else { return false };
        Arc::make_mut(entry).as_object_mut().map(|fields| fields.insert(field.into(), value.clone())).is_some()
    }

    /// Swaps the view, or else each entry, for the equal one of `common`.
    pub fn share(view: &mut Arc<Self>, common: &Arc<Self>) {
        if view == common {
            *view = common.clone();
        } else if let Some(own) = Arc::get_mut(view) {
            for (name, entry) in &mut own.0 {
                if let Some(shared) = common.entry(name).filter(|shared| *shared == entry) {
                    *entry = shared.clone();
                }
            }
        }
    }

    pub fn render(&self, facing: Facing) -> Map {
        self.0.iter().map(|(name, entry)| (name.to_string(), entry.render(facing))).collect()
    }
}
