//! Turns a world folder into checked, immutable content.
//!
//! Every step goes on past what it finds wrong, so that one run reports all of a world's problems.

mod assets;
mod client;
mod client_scripts;
mod copies;
mod destinations;
mod document;
mod effect_checks;
mod effects;
mod inheritance;
mod instance;
mod items;
mod json;
pub mod kit;
mod manifest;
mod names;
mod node;
mod placements;
mod problems;
mod properties;
mod scripts;
mod services;
mod settings;
mod sounds;
mod source;
mod sprites;
mod templates;
mod zones;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub use assets::IMAGES;
pub use document::{Document, parse_value};
use include_dir::{Dir, include_dir};
pub use manifest::MANIFEST;
pub use node::Node;
pub use problems::Problems;
pub use source::embedded_files;
pub use zones::{ZoneContent, ZoneFacts};

use self::{assets::Assets, manifest::Manifest, placements::Placer, source::Source, templates::Templates};
use crate::{
    entity::{Catalog, Rules},
    model::{Audience, ClientContent, Definitions, Folder, Name, Problem, fold_name, map_of},
    script::{Migration, python::Library},
    terrain::TiledMap,
};

pub struct Content {
    pub folder: Folder,
    /// The behaviors that it was loaded with, less its scripts.
    pub natives: Catalog,
    pub rules: Arc<Rules>,
    pub zones: BTreeMap<Name, ZoneContent>,
    pub client: Arc<ClientContent>,
    pub scripts: scripts::Scripts,
    /// In the order that they run.
    pub migrations: Vec<Migration>,
    pub min_version: Option<semver::Version>,
    pub update_url: Option<String>,
    /// A hash of everything, server-only parts too.
    pub fingerprint: String,
    /// What is allowed, but is likely a slip.
    pub warnings: Vec<Problem>,
    assets: Assets,
}

impl Content {
    /// The map of a zone or of a copy.
    pub fn zone(&self, name: &str) -> Option<&ZoneContent> {
        self.zones.get(map_of(name))
    }

    /// A map, tileset or image inside the folder, by its path from there. It reads the disk.
    pub fn asset(&self, path: &str) -> Option<Vec<u8>> {
        self.assets.read(&self.folder, path)
    }
}

/// All that could be learnt of a world, sound or not.
pub struct Survey {
    /// The zones whose maps could be read.
    pub zones: BTreeMap<Name, ZoneFacts>,
    pub content: Result<Content, Vec<Problem>>,
    /// What its tests can import.
    pub library: Library,
    /// Told even when there are problems.
    pub warnings: Vec<Problem>,
}

pub fn load(folder: Folder, natives: &Catalog) -> Result<Content, Vec<Problem>> {
    survey(folder, natives).content
}

pub fn survey(folder: Folder, natives: &Catalog) -> Survey {
    let (mut problems, mut source) = (Problems::default(), Source::new(&folder));
    let manifest = manifest::read(&mut source, &mut problems);
    let kit = kit::read(&manifest, &mut source, &mut problems);
    let (mut catalog, scripts) = scripts::behaviors(&mut source, natives, manifest.edition, &mut problems);
    let migrations = scripts::migrations(&mut source, &mut problems);
    let add_kit = |template: &mut Node| {
        if manifest.player.as_ref().is_some_and(|(player, _)| **player == *template.key) {
            kit.extend_player(template);
        }
    };
    let drafts = inheritance::read(&mut source, add_kit, &mut problems);
    let client_scripts = client_scripts::read(&mut source, &drafts, &mut catalog, natives, &mut problems);
    let behaviors: BTreeSet<Name> = catalog.names().cloned().collect();
    let mut templates = templates::build(drafts, &behaviors, natives, &mut problems);
    let maps = zones::import(&folder, &manifest, &mut problems);

    let mut definitions = define(&manifest, &templates, &maps, &mut problems);
    definitions.kit = kit.configure(&definitions, &source, &mut problems);
    let player = definitions.player.clone();
    // Without the items and zones of `world.toml`, every setting that names one would seem wrong.
    let rules =
        manifest.whole.then(|| settings::compile(definitions, &catalog, &mut templates, &mut problems)).flatten();
    let assets = assets(&templates, &maps, behaviors);

    let placer = Placer::new(&templates, &player, rules.as_ref());
    let (mut facts, mut zones, mut hash) = (BTreeMap::new(), BTreeMap::new(), std::mem::take(&mut source.hash));
    let placed: Vec<_> = maps.values().map(|map| placer.place(&map.objects, &map.terrain, &mut problems)).collect();
    if let Some(rules) = &rules {
        effect_checks::check(&manifest.references, rules, natives, &templates, &mut problems);
        destinations::check(rules, &manifest, &templates, &maps, &placed, &mut problems);
    }
    for ((name, map), placements) in maps.into_iter().zip(placed) {
        assets.check_images(&folder, &map.images, &mut problems);
        problems.warn_all(placer.near_misses(&map.objects));
        facts.insert(name.clone(), ZoneFacts::new(&map.terrain, placements.len()));
        let zone = ZoneContent::new(&name, map, placements);
        hash.add(&zone.map_url, &serde_json::to_vec(&zone.placements).expect("every key is a string"));
        zones.insert(name, zone);
    }
    // In a broken world, templates and items may only seem to be missing.
    if let Some(rules) = rules.as_ref().filter(|_| problems.raised() == 0) {
        kit.check(rules, &zones, &mut source, &mut problems);
        let named = zones.values().flat_map(|zone| &zone.placements).map(|placement| &*placement.name).collect();
        // A bundled module may name what only another module brings, and is not the author's to mend.
        let is_own = |warning: &Problem| folder.read(&warning.file, source::MAX_FILE_BYTES).is_ok();
        problems.warn_all(crate::script::warnings(&scripts.by_name, rules, &named).into_iter().filter(is_own));
        sounds::check(&folder, &rules.definitions, &mut problems);
        sprites::check(&folder, &assets, rules, &zones, &mut problems);
    }
    zones.extend(rules.iter().flat_map(|rules| services::zones(&rules.definitions)));
    let warnings = problems.take_warnings();
    let library = scripts.library.clone();
    let content = match rules.filter(|_| problems.raised() == 0) {
        None => Err(problems.into_vec()),
        Some(rules) => Ok(Content {
            client: Arc::new(client::build(&rules, &scripts, client_scripts)),
            rules: Arc::new(rules),
            natives: natives.clone(),
            min_version: manifest.min_version,
            update_url: manifest.update_url,
            fingerprint: hash.finish(),
            warnings: warnings.clone(),
            folder,
            zones,
            scripts,
            migrations,
            assets,
        }),
    };
    Survey { zones: facts, content, library, warnings }
}

fn define(
    manifest: &Manifest,
    templates: &Templates,
    maps: &BTreeMap<Name, TiledMap>,
    problems: &mut Problems,
) -> Definitions {
    // A zone whose map is broken is taken to be endless, so that nothing is blamed for pointing into it.
    let size = |zone| maps.get(zone).map_or((u32::MAX, u32::MAX), |map| (map.terrain.width(), map.terrain.height()));
    let copies = || manifest.zones.iter().filter_map(|(name, zone)| Some((name, zone.as_ref()?.copies.as_ref()?)));
    let mut definitions = Definitions {
        copies: copies().map(|(name, entry)| (name.clone(), entry.define(manifest.start.as_ref()))).collect(),
        name: manifest.name.clone(),
        edition: manifest.edition,
        view_radius: manifest.view_radius,
        view_limit: manifest.view_limit,
        zones: manifest.zones.keys().map(|zone| (zone.clone(), size(zone))).collect(),
        templates: templates.spawnable.clone(),
        abstracts: templates
            .drafts
            .by_name
            .keys()
            .filter(|name| !templates.spawnable.contains_key(*name))
            .cloned()
            .collect(),
        items: manifest.items.clone(),
        effects: manifest.effects.clone(),
        has_influences: !manifest.effects.is_empty()
            || manifest.items.values().any(|item| item.script.is_some() || !item.modifiers.is_empty()),
        recipes: manifest.recipes.clone(),
        ..Definitions::default()
    };
    copies().for_each(|(_, entry)| entry.check(&definitions, problems));
    if let Some((player, at)) = &manifest.player {
        templates.check_player(player, at, problems);
        definitions.player = player.clone();
    }
    if let Some((zone, tile, at)) = manifest.start.as_ref().filter(|_| manifest.whole && !manifest.zones.is_empty()) {
        if let Err(fault) = definitions.check_place(zone, *tile) {
            problems.add(at, format!("`start` is wrong: {fault}"));
        }
        (definitions.start_zone, definitions.start) = (zone.clone(), *tile);
    }
    services::define(&mut definitions, &templates.drafts, problems);
    definitions
}

fn assets(templates: &Templates, maps: &BTreeMap<Name, TiledMap>, mut private: BTreeSet<Name>) -> Assets {
    let properties = templates.spawnable.values().flat_map(|template| &template.properties);
    let kept = properties.filter(|(_, property)| matches!(property.sync, Audience::Server | Audience::Owner));
    private.extend(kept.map(|(name, _)| name.clone()));
    Assets { private, named: maps.values().flat_map(|map| &map.files).map(|file| fold_name(file)).collect() }
}

pub(crate) static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/config/world");

/// The bundled demo world.
pub fn demo() -> Folder {
    Folder::of(embedded_files(&DEMO))
}

#[cfg(test)]
mod tests;
