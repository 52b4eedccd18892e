//! Has the behaviors judge their settings, and finds the line of each fault.

use std::collections::BTreeSet;

use super::{
    problems::{Problems, Spot},
    templates::Templates,
};
use crate::{
    entity::{Catalog, Rules, TemplateFault},
    model::Definitions,
};

/// A behavior tells only its first fault. So that key is taken away and it is asked again, up to this often.
const MAX_ROUNDS: usize = 12;

/// With faults, the rules are those of the world less its faulty parts: enough to go on and check its maps.
pub fn compile(
    definitions: Definitions,
    catalog: &Catalog,
    templates: &mut Templates,
    problems: &mut Problems,
) -> Option<Rules> {
    if !templates.unused.is_empty() {
        let mut with_unused = definitions.clone();
        with_unused.templates.extend(templates.unused.clone());
        // An abstract template may leave settings out, so only the keys that it does write are judged.
        prune(with_unused, catalog, |fault, written| {
            if written && templates.unused.contains_key(&fault.template) {
                report(fault, templates, problems);
            }
        });
    }
    let mut faulty = BTreeSet::new();
    let rules = prune(definitions, catalog, |fault, written| {
        // Once a key has been taken away, a complaint that one is missing is no news.
        if faulty.insert((fault.template.clone(), fault.behavior.clone())) || written {
            report(fault, templates, problems);
        }
    });
    templates.partial.extend(faulty.into_iter().map(|(template, _)| template));
    rules
}

/// Takes away what is faulty until the rest compiles. `tell` is also told whether the fault's key was written.
fn prune(mut definitions: Definitions, catalog: &Catalog, mut tell: impl FnMut(&TemplateFault, bool)) -> Option<Rules> {
    for _ in 0..MAX_ROUNDS {
        let faults = match Rules::compile(definitions.clone(), catalog.clone()) {
            Ok(rules) => return Some(rules),
            Err(faults) => faults,
        };
        for fault in &faults {
            let behaviors = &mut definitions.templates.get_mut(&fault.template)?.behaviors;
            let Some(index) = behaviors.iter().position(|(name, _)| *name == fault.behavior) else {
                behaviors.clear();
                tell(fault, false);
                continue;
            };
            let written = keys(fault).next().and_then(|key| behaviors[index].1.remove(key)).is_some();
            if !written {
                behaviors.remove(index);
            }
            tell(fault, written);
        }
    }
    None
}

fn keys(fault: &TemplateFault) -> impl Iterator<Item = &str> {
    fault.key.iter().flat_map(|key| key.split('.'))
}

fn report(fault: &TemplateFault, templates: &Templates, problems: &mut Problems) {
    let draft = templates.drafts.by_name.get(&fault.template);
    let path = ["behaviors", &fault.behavior].into_iter().chain(keys(fault));
    let at = draft.map_or_else(|| Spot::new(super::MANIFEST, 1), |draft| draft.merged.nearest(path).at.clone());
    match fault.key {
        Some(_) => problems.add(&at, &fault.message),
        None => problems.add(&at, format!("`{}`: {}", fault.behavior, fault.message)),
    }
}
