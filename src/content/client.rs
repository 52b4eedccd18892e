//! The definitions that clients are sent. Only what is listed here leaves the server.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{scripts::Scripts, source::Hash};
use crate::{
    entity::{Rules, USE},
    model::{
        Amount, Audience, ClientContent, Definitions, Effect, Item, Map, Modifiers, Name, Property, Template, Value,
    },
};

/// The settings that a client needs to draw an entity and to offer what it can do.
const SENT_SETTINGS: [(&str, &[&str]); 7] = [
    ("move", &["step_ms", "diagonal"]),
    ("ability", &["range"]),
    ("resource", &["interaction", "skill", "level", "tool", "item", "work_ms"]),
    ("plant", &["stages", "item"]),
    ("station", &["recipes"]),
    ("inventories", &["slots", "shared", "per_player"]),
    ("health", &["attackable"]),
];

const SENT_PROPERTY_KEYS: [&str; 9] = ["type", "values", "of", "default", "min", "max", "const", "sync", "authority"];

pub fn build(rules: &Rules, python: &Scripts, scripts: Map) -> ClientContent {
    let world = &rules.definitions;
    let secret = secret_properties(world);
    let mut client = ClientContent {
        content: String::new(),
        name: world.name.clone(),
        templates: world
            .templates
            .iter()
            .filter(|(_, it)| it.service.is_none())
            .map(|(name, it)| (name.to_string(), template(name, it, rules, python)))
            .collect(),
        items: world.items.iter().map(|(name, it)| (name.to_string(), item(it, &secret, python))).collect(),
        effects: world.effects.iter().map(|(name, it)| (name.to_string(), effect(it, &secret))).collect(),
        recipes: world.recipes.iter().map(|(name, recipe)| (name.to_string(), json!(recipe))).collect(),
        scripts,
    };
    client.content = Hash::of(json!(client).to_string().as_bytes());
    client
}

fn template(name: &str, template: &Template, rules: &Rules, python: &Scripts) -> Value {
    let behaviors = rules.settings(name).into_iter().map(|(behavior, mut settings)| {
        let sent = SENT_SETTINGS.iter().find(|(name, _)| *name == &*behavior).map_or(&[][..], |(_, keys)| keys);
        settings.retain(|key, value| sent.contains(&key.as_str()) && !(key == "diagonal" && *value == true));
        (behavior.to_string(), settings.into())
    });
    json!({
        "global": template.global,
        "extends": template.ancestors,
        "behaviors": behaviors.collect::<Map>(),
        "properties": properties(&template.properties),
        "requests": requests(template, &rules.definitions, python),
    })
}

/// What a client needs to give each `perform_` a button or a form.
fn requests(template: &Template, world: &Definitions, python: &Scripts) -> Map {
    let scripts = template.behaviors.iter().filter_map(|(name, _)| python.by_name.get(name));
    let all = scripts.flat_map(|script| script.offers.iter().map(move |request| (script, request)));
    let described = all.map(|(script, request)| {
        let mut sent = json!({ "parameters": script.parameters(request) });
        for mark in ["hidden", "public"].into_iter().filter(|mark| script.is_marked(request, mark)) {
            sent[mark] = true.into();
        }
        if let Some(label) = world.text_of(&script.name, request) {
            sent["label"] = label.into();
        }
        (request.to_string(), sent)
    });
    // Where two scripts take one request, the first is asked first.
    described.rev().collect()
}

/// The names that any template keeps from clients.
fn secret_properties(world: &Definitions) -> BTreeSet<&Name> {
    let properties = world.templates.values().flat_map(|template| &template.properties);
    properties.filter(|(_, property)| property.sync == Audience::Server).map(|(name, _)| name).collect()
}

/// Less those that change a secret property, or take their amount from one.
fn modifiers(all: &Modifiers, item: Option<&Item>, secret: &BTreeSet<&Name>) -> Modifiers {
    let is_secret = |amount: &Amount| match (amount, item) {
        (Amount::Property(name), Some(item)) => item.properties.get(name).is_some_and(|it| it.sync == Audience::Server),
        _ => false,
    };
    let mut known = all.clone();
    known.retain(|path, it| !secret.contains(path) && !it.add.iter().chain(&it.times).any(is_secret));
    known
}

fn effect(effect: &Effect, secret: &BTreeSet<&Name>) -> Value {
    json!(Effect { modifiers: modifiers(&effect.modifiers, None, secret), ..effect.clone() })
}

fn item(item: &Item, secret: &BTreeSet<&Name>, python: &Scripts) -> Value {
    let mut sent = json!(item);
    if !item.modifiers.is_empty() {
        sent["modifiers"] = json!(modifiers(&item.modifiers, Some(item), secret));
    }
    if item.is_unique() {
        sent["properties"] = properties(&item.properties).into();
    }
    let script = item.script.as_ref().and_then(|script| python.by_name.get(script));
    if script.is_some_and(|script| script.offers.iter().any(|request| &**request == USE)) {
        sent["usable"] = true.into();
    }
    sent
}

fn properties(all: &BTreeMap<Name, Property>) -> Map {
    let known = all.iter().filter(|(_, property)| property.sync != Audience::Server);
    known.map(|(name, it)| (name.to_string(), property(it))).collect()
}

fn property(property: &Property) -> Value {
    let mut sent = json!(property);
    if let Value::Object(keys) = &mut sent {
        keys.retain(|key, value| SENT_PROPERTY_KEYS.contains(&key.as_str()) && (key == "default" || !value.is_null()));
    }
    sent
}
