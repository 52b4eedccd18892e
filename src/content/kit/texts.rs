//! A module's texts, with those that the world replaces.

use std::collections::BTreeMap;

use crate::{
    content::{node::Node, problems::Problems},
    model::text_parts,
};

pub fn read(declared: Option<&Node>, written: Option<&Node>, problems: &mut Problems) -> BTreeMap<String, String> {
    let declared = declared.and_then(|node| node.table(problems)).unwrap_or_default();
    let mut texts: BTreeMap<String, String> =
        declared.iter().filter_map(|node| Some((node.key.clone(), node.text(problems)?.into()))).collect();
    for node in written.and_then(|node| node.table(problems)).unwrap_or_default() {
        let Some(text) = node.text(problems) else { continue };
        let Some(usual) = texts.get(&node.key) else {
            let hint = problems.suggest(&node.key, texts.keys());
            problems.add(&node.at, format!("the module has no text `{}`{hint}", node.key));
            continue;
        };
        let known: Vec<_> = text_parts(usual).filter_map(|(_, name)| name).collect();
        if let Some(stray) = text_parts(text).filter_map(|(_, name)| name).find(|name| !known.contains(name)) {
            problems.add(&node.at, format!("`{}` has no `{{{stray}}}`; it replaces {usual:?}", node.key));
        }
        texts.insert(node.key.clone(), text.into());
    }
    texts
}
