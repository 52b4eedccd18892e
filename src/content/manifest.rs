//! Reads `world.toml`.

use std::collections::BTreeMap;

use super::{
    copies::{CopiesEntry, place},
    document::Document,
    effects::{self, References},
    items::{self, MAX_ITEMS},
    names::{Names, Rule},
    node::{Fields, Node},
    problems::{Problems, Spot},
    source::Source,
};
use crate::{
    model::{Effect, Goods, Item, MAX_COUNT, MAX_DURATION, Name, Recipe, Tile},
    terrain::CollisionRules,
};

pub const MANIFEST: &str = "world.toml";
pub const MAX_ZONES: usize = 4096;
pub const MAX_VIEW_RADIUS: u64 = 128;
const MAX_VIEW_LIMIT: u64 = 10_000;
const LATEST_EDITION: u64 = 2;
const USUAL_VIEW_RADIUS: u32 = 16;

/// What could be read of `world.toml`. A part that could not is empty, and has been reported.
#[derive(Default)]
pub struct Manifest {
    /// Whether the file was read with no syntax error, so that what it lacks is truly missing.
    pub whole: bool,
    pub name: String,
    pub edition: u32,
    pub player: Option<(Name, Spot)>,
    pub start: Option<(Name, Tile, Spot)>,
    pub view_radius: u32,
    pub view_limit: Option<u32>,
    pub kit: KitKeys,
    pub min_version: Option<semver::Version>,
    pub update_url: Option<String>,
    pub zones: BTreeMap<Name, Option<ZoneEntry>>,
    pub items: BTreeMap<Name, Item>,
    pub effects: BTreeMap<Name, Effect>,
    pub references: References,
    pub recipes: BTreeMap<Name, Recipe>,
}

/// `kit` and `kit_settings`, which the kit's own files give meaning to.
#[derive(Default)]
pub struct KitKeys {
    pub names: Option<Node>,
    pub settings: Option<Node>,
}

pub struct ZoneEntry {
    pub map: String,
    pub at: Spot,
    pub collision: Option<CollisionRules>,
    pub copies: Option<CopiesEntry>,
}

pub fn read(source: &mut Source, problems: &mut Problems) -> Manifest {
    let Some(text) = source.read(MANIFEST, problems) else { return Manifest::default() };
    let Document { root, whole } = Document::parse(MANIFEST, &text, problems);
    // What a syntax error leaves behind would only give false leads.
    let problems = if whole { problems } else { &mut Problems::default() };
    let keys = [
        "name",
        "edition",
        "player",
        "start",
        "view_radius",
        "view_limit",
        "client",
        "zones",
        "items",
        "recipes",
        "effects",
        "kit",
        "kit_settings",
    ];
    let Some(world) = root.fields(&keys, problems) else { return Manifest::default() };

    let client = world.get("client").and_then(|node| node.fields(&["min_version", "update_url"], problems));
    let player = world.need("player", "\"hero\"", problems);
    let start = world.need("start", "{ zone = \"meadow\", x = 5, y = 5 }", problems);
    let view_radius = world.get("view_radius").and_then(|node| node.whole(1..=MAX_VIEW_RADIUS, problems));
    let view_limit = world.get("view_limit").and_then(|node| node.whole(1..=MAX_VIEW_LIMIT, problems));
    let edition = world
        .get("edition")
        .map_or(1, |node| node.whole(1..=LATEST_EDITION, problems).unwrap_or(LATEST_EDITION)) as u32;
    let mut references = References::default();
    let items = items::read(world, edition, &mut references, problems);
    Manifest {
        whole,
        edition,
        name: world.get("name").and_then(|node| node.text(problems)).unwrap_or("Dormouse").into(),
        player: player.and_then(|node| Some((node.text(problems)?.into(), node.at.clone()))),
        start: start.and_then(|node| place(node, problems)),
        view_radius: view_radius.map_or(USUAL_VIEW_RADIUS, |radius| radius as u32),
        view_limit: view_limit.map(|limit| limit as u32),
        kit: KitKeys { names: world.get("kit").cloned(), settings: world.get("kit_settings").cloned() },
        min_version: client.and_then(|client| version(client.get("min_version")?, problems)),
        update_url: client.and_then(|client| url(client.get("update_url")?, problems)),
        zones: zones(world, problems),
        effects: effects::read(world, edition, &mut references, problems),
        references,
        recipes: recipes(world, &items, problems),
        items,
    }
}

fn version(node: &Node, problems: &mut Problems) -> Option<semver::Version> {
    node.read("a version in three parts, such as \"1.2.0\"", problems, |value| value.as_str()?.parse().ok())
}

/// Clients show it as a link, so it may open a page or a store but never run code.
fn url(node: &Node, problems: &mut Problems) -> Option<String> {
    let is_link = |url: &&str| {
        let scheme = url.split_once(':').map_or_else(String::new, |(scheme, _)| scheme.to_lowercase());
        let well_formed = scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        url.starts_with('/') || (well_formed && !["", "javascript", "vbscript", "data"].contains(&&*scheme))
    };
    let wanted = "a URL, such as \"https://example.com/download\"";
    node.read(wanted, problems, |value| value.as_str().filter(is_link).map(String::from))
}

fn zones(world: Fields, problems: &mut Problems) -> BTreeMap<Name, Option<ZoneEntry>> {
    world.need("zones", "{ meadow = { map = \"maps/meadow.tmx\" } }", problems);
    let mut names = Names::new("zone", Rule::Label);
    let raised = problems.raised();
    let entries = world.entries("zones", MAX_ZONES, problems);
    // With too many, no map is read, so that the refusal comes first.
    let too_many = problems.raised() > raised;
    let entries = entries.iter().map(|node| {
        names.claim(&node.key, &node.at, problems);
        (node.key.as_str().into(), zone(node, problems).filter(|_| !too_many))
    });
    entries.collect()
}

fn zone(node: &Node, problems: &mut Problems) -> Option<ZoneEntry> {
    let zone = node.fields(&["map", "copies", "collision"], problems)?;
    let collision = zone.get("collision").and_then(|rules| collision(rules, problems));
    let copies = zone.get("copies").and_then(|node| CopiesEntry::read(node, problems));
    let map = zone.need("map", "\"maps/meadow.tmx\"", problems)?;
    Some(ZoneEntry { map: map.text(problems)?.replace('\\', "/"), at: map.at.clone(), copies, collision })
}

fn collision(node: &Node, problems: &mut Problems) -> Option<CollisionRules> {
    const KEYS: [&str; 4] = ["layers", "tile_property", "object_layers", "tile_shapes"];
    node.fields(&KEYS, problems)?;
    // Each key is tried alone, so that each fault gets its own line.
    for rule in KEYS.iter().filter_map(|key| node.get(key)) {
        let Some(value) = rule.value() else { continue };
        if let Err(error) = serde_json::from_value::<CollisionRules>(serde_json::json!({ &rule.key: value })) {
            problems.add(&rule.at, format!("`{}` is wrong: {error}", rule.key));
        }
    }
    serde_json::from_value(node.value()?).ok()
}

fn recipes(world: Fields, items: &BTreeMap<Name, Item>, problems: &mut Problems) -> BTreeMap<Name, Recipe> {
    let mut names = Names::new("recipe", Rule::Label);
    let entries = world.entries("recipes", MAX_ITEMS, problems).iter().map(|node| {
        names.claim(&node.key, &node.at, problems);
        let fields = node.fields(&["needs", "makes", "work_ms"], problems);
        let makes = fields.and_then(|recipe| recipe.need("makes", "{ plank = 1 }", problems));
        let recipe = Recipe {
            needs: goods(node.get("needs"), items, problems),
            makes: goods(makes, items, problems),
            work_ms: node.get("work_ms").and_then(|work| work.whole(0..=MAX_DURATION, problems)).unwrap_or(0),
        };
        (node.key.as_str().into(), recipe)
    });
    entries.collect()
}

fn goods(node: Option<&Node>, items: &BTreeMap<Name, Item>, problems: &mut Problems) -> Goods {
    let entries = node.and_then(|node| node.table(problems)).unwrap_or_default().iter().filter_map(|entry| {
        let count = entry.whole(1..=MAX_COUNT, problems);
        let Some((item, _)) = items.get_key_value(&*entry.key) else {
            let hint = problems.suggest(&entry.key, items.keys());
            problems.add(&entry.at, format!("there is no item `{}`{hint}", entry.key));
            return None;
        };
        Some((item.clone(), count?))
    });
    entries.collect()
}
