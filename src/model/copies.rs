//! Zones that exist many times over. A copy is named `MAP:KEY`, and no other zone's name has a colon.

use super::{Copies, Definitions, Name, is_service_zone, suggest};

pub const MAX_KEY_CHARS: usize = 64;

pub fn is_copy(zone: &str) -> bool {
    zone.contains(':')
}

/// The name that `world.toml` has for a zone or a copy.
pub fn map_of(zone: &str) -> &str {
    zone.split_once(':').map_or(zone, |(map, _)| map)
}

impl Definitions {
    /// `None` for a zone that is no copy.
    pub(crate) fn copies_of(&self, zone: &str) -> Option<&Copies> {
        self.copies.get(zone.split_once(':')?.0)
    }

    /// The zones that always run.
    pub(crate) fn fixed_zones(&self) -> impl Iterator<Item = &Name> {
        self.zones.keys().filter(|name| !self.copies.contains_key(*name))
    }

    /// Whether an entity can be there, if it may have to be opened first.
    pub(crate) fn has_zone(&self, zone: &str) -> bool {
        self.zones.contains_key(map_of(zone)) && self.copies.contains_key(map_of(zone)) == is_copy(zone)
    }

    /// Gives its width and height.
    pub(crate) fn check_zone(&self, zone: &str) -> Result<(u32, u32), String> {
        let (map, key) = zone.split_once(':').map_or((zone, None), |(map, key)| (map, Some(key)));
        let missing = || format!("there is no zone `{map}`{}", suggest(map, self.zones.keys()));
        let size = *self.zones.get(map).filter(|_| !is_service_zone(map)).ok_or_else(missing)?;
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        match (key, self.copies.contains_key(map)) {
            (None, true) => Err(format!("the zone `{map}` has copies, so name one, as in `{map}:KEY`")),
            (Some(_), false) => Err(format!("the zone `{map}` has no `copies` in world.toml, so it takes no key")),
            (Some(key), true) if !(1..=MAX_KEY_CHARS).contains(&key.len()) || !key.bytes().all(is_letter) => {
                let shown: String = key.chars().take(MAX_KEY_CHARS + 8).collect();
                Err(format!(
                    "the key {shown:?} of `{map}` must be 1 to {MAX_KEY_CHARS} ASCII letters, digits, `_` and `-`"
                ))
            }
            _ => Ok(size),
        }
    }
}
