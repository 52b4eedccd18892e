//! What a reload changes in the running world, in words. The store tells of the saved data and the maps' objects.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    content::Content,
    model::{Map, Name, Value},
};

/// How many names one sentence lists, and how many characters of a value it shows.
const NAMES_LISTED: usize = 8;
const VALUE_SHOWN: usize = 60;

/// Sentences that end in a list of names, so that an edit which many templates inherit is told once.
#[derive(Default)]
struct Sentences(BTreeMap<String, Vec<Name>>);

impl Sentences {
    fn add(&mut self, opening: String, name: &Name) {
        self.0.entry(opening).or_default().push(name.clone());
    }

    fn compare<T>(&mut self, kind: &str, old: &BTreeMap<Name, T>, new: &BTreeMap<Name, T>, same: fn(&T, &T) -> bool) {
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let verb = match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) if same(old, new) => continue,
                (Some(_), Some(_)) => "Change",
                (Some(_), None) => "Remove",
                (None, _) => "Add",
            };
            self.add(format!("{verb} the {kind}"), name);
        }
    }

    fn finish(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(opening, names)| {
            let listed: Vec<_> = names.iter().take(NAMES_LISTED).map(|name| format!("`{name}`")).collect();
            let more = names.len().checked_sub(NAMES_LISTED + 1).map(|more| format!(" and {} more", more + 1));
            format!("{opening} {}{}.", listed.join(", "), more.unwrap_or_default())
        })
    }
}

pub fn live_changes(old: &Content, new: &Content) -> Vec<String> {
    if old.fingerprint == new.fingerprint {
        return Vec::new();
    }
    let (was, now, mut sentences) = (&old.rules.definitions, &new.rules.definitions, Sentences::default());
    sentences.compare("template", &was.templates, &now.templates, |_, _| true);
    sentences.compare("item", &was.items, &now.items, PartialEq::eq);
    sentences.compare("recipe", &was.recipes, &now.recipes, PartialEq::eq);
    sentences.compare("kit's module", &was.kit, &now.kit, PartialEq::eq);
    sentences.compare("script", &old.scripts.by_name, &new.scripts.by_name, |a, b| a.module.digest == b.module.digest);
    sentences.compare("ground of the zone", &old.zones, &new.zones, |a, b| a.map_url == b.map_url);
    for (name, template) in &now.templates {
        let Some(before) = was.templates.get(name).filter(|before| *before != template) else { continue };
        let [had, has] = [old, new].map(|content| content.rules.settings(name).into_iter().collect::<BTreeMap<_, _>>());
        for (behavior, settings) in &has {
            match had.get(behavior) {
                Some(old) => changed_settings(behavior, old, settings).for_each(|it| sentences.add(it, name)),
                None => sentences.add(format!("Start the behavior `{behavior}` on every"), name),
            }
        }
        for behavior in had.keys().filter(|behavior| !has.contains_key(*behavior)) {
            sentences.add(format!("Stop the behavior `{behavior}` on every"), name);
        }
        for key in before.properties.keys().chain(template.properties.keys()).collect::<BTreeSet<_>>() {
            let opening = match (before.properties.get(key), template.properties.get(key)) {
                (Some(old), Some(new)) if old == new => continue,
                (Some(old), Some(new)) if old.default != new.default => {
                    format!("Change the default of `{key}` from {} to {} in", shown(&old.default), shown(&new.default))
                }
                (Some(_), Some(_)) => format!("Change the rules of the property `{key}` in"),
                (Some(_), None) => format!("Take the property `{key}` from every"),
                (None, _) => format!("Give the property `{key}` to every"),
            };
            sentences.add(opening, name);
        }
    }
    let mut plan: Vec<_> = sentences.finish().collect();
    if (&was.player, &was.start_zone, was.start) != (&now.player, &now.start_zone, now.start) {
        plan.push(format!("Start new players as a `{}` at {} in `{}`.", now.player, now.start, now.start_zone));
    }
    if was.view_radius != now.view_radius {
        plan.push(format!("Change `view_radius` from {} to {}.", was.view_radius, now.view_radius));
    }
    if was.view_limit != now.view_limit {
        let [was, now] = [was, now].map(|it| it.view_limit.map_or("none".into(), |limit| limit.to_string()));
        plan.push(format!("Change `view_limit` from {was} to {now}."));
    }
    if was.edition != now.edition {
        plan.push(format!("Change the edition from {} to {}.", was.edition, now.edition));
    }
    if old.client.content != new.client.content {
        plan.push("Send every client the new definitions and client scripts.".into());
    }
    plan
}

fn changed_settings<'a>(behavior: &'a str, old: &'a Map, new: &'a Map) -> impl Iterator<Item = String> + 'a {
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(move |key| {
        let [old, new] = [old, new].map(|settings| settings.get(key).unwrap_or(&Value::Null));
        (old != new).then(|| format!("Change `{behavior}.{key}` from {} to {} on every", shown(old), shown(new)))
    })
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    text.char_indices().nth(VALUE_SHOWN).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
