//! The lists and maps of the entity's own that a run has in hand. Python changes them freely; they are
//! written back when it waits or ends, and brought up to date when it wakes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    data::{Data, Raise, Target},
    host::Host,
};

/// A key is one more than an index here, so that Python finds it true.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Held {
    entries: Vec<Entry>,
    /// The places of the entries with each name. A run may hold thousands of a table's rows.
    by_name: BTreeMap<String, Vec<usize>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    target: Target,
    name: String,
    /// Whether it is still a list or map.
    live: bool,
    /// The hash of its value when the run last waited.
    seen: u64,
}

impl Held {
    fn place(&self, target: &Target, name: &str) -> Option<usize> {
        self.by_name.get(name)?.iter().copied().find(|at| self.entries[*at].target == *target)
    }

    pub fn key(&self, target: &Target, name: &str) -> Option<i64> {
        self.place(target, name).filter(|at| self.entries[*at].live).map(|at| at as i64 + 1)
    }

    /// Notes the attribute's new value, and gives its key if Python should hold it.
    pub fn note(&mut self, target: &Target, name: &str, live: bool) -> Option<i64> {
        match self.place(target, name) {
            Some(at) => self.entries[at].live = live,
            None if live => {
                self.by_name.entry(name.into()).or_default().push(self.entries.len());
                self.entries.push(Entry { target: target.clone(), name: name.into(), live, seen: 0 });
            }
            None => {}
        }
        self.key(target, name)
    }

    fn entry(&mut self, key: &Data) -> Option<&mut Entry> {
        let Data::Int(key) = key else { return None };
        self.entries.get_mut(usize::try_from(key.checked_sub(1)?).ok()?).filter(|entry| entry.live)
    }

    pub fn fetch(&mut self, key: &Data, host: &mut impl Host) -> Result<Data, Raise> {
        self.entry(key).map_or(Ok(Data::None), |entry| host.get(&entry.target, &entry.name))
    }

    /// Writes back each value that differs, so one that was only read may be constant. It writes all or none.
    pub fn store(&mut self, values: Data, host: &mut impl Host) -> Result<(), Raise> {
        let Data::Dict(values) = values else { return Ok(()) };
        let mut replaced = Vec::new();
        let stored = values.into_iter().try_for_each(|(key, value)| {
            let Some(entry) = self.entry(&key) else { return Ok(()) };
            let old = host.get(&entry.target, &entry.name)?;
            entry.seen = fingerprint(&old);
            if value != old && old.clone().into_stored().ok() != value.clone().into_stored().ok() {
                host.set(&entry.target, &entry.name, value)?;
                replaced.push((key, old));
                entry.seen = fingerprint(&host.get(&entry.target, &entry.name)?);
            }
            Ok(())
        });
        for (key, old) in replaced.into_iter().filter(|_| stored.is_err()) {
            let Some(entry) = self.entry(&key) else { continue };
            entry.seen = fingerprint(&old);
            host.set(&entry.target, &entry.name, old)?;
        }
        stored
    }

    /// `[key, value]` for each that something else changed since [`Self::store`], with `None` for one that is gone.
    pub fn changed(&mut self, host: &mut impl Host) -> Data {
        let mut changed = Vec::new();
        for (at, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.live) {
            let value = match host.get(&entry.target, &entry.name) {
                Ok(value) if fingerprint(&value) == entry.seen => continue,
                Ok(value @ (Data::List(_) | Data::Dict(_))) => value,
                // The row was deleted, or a reload took the property away.
                _ => Data::None,
            };
            entry.live = value != Data::None;
            changed.push(Data::List(vec![Data::Int(at as i64 + 1), value]));
        }
        Data::List(changed)
    }
}

fn fingerprint(value: &Data) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value.clone().into_json().ok())
}
