//! What a world has made of one of the kit's modules.

use std::collections::{BTreeMap, BTreeSet};

use super::{Map, Name};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KitModule {
    /// Checked, with every default filled in.
    pub settings: Map,
    /// Each may hold `{placeholders}`.
    pub texts: BTreeMap<String, String>,
    /// The behaviors that it brings.
    pub scripts: BTreeSet<Name>,
}

/// A text as runs of plain words, each with the name of the `{placeholder}` that follows it.
pub fn text_parts(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.split_inclusive('}').map(move |piece| {
        match piece.strip_suffix('}').and_then(|open| open.rsplit_once('{')).filter(|(_, name)| is_name(name)) {
            Some((words, name)) => (words, Some(name)),
            None => (piece, None),
        }
    })
}
