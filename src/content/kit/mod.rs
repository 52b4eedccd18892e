//! The modules that a world takes from the kit: finds them, and reads the world's settings for them.

mod checks;
mod folder;
mod schema;
mod texts;

use std::collections::BTreeMap;

pub use self::folder::{Listing, bundled_files, listings, test_world};
use self::schema::Checker;
use super::{
    document::Document,
    manifest::Manifest,
    node::{Body, Node},
    problems::{Problems, Spot},
    source::{Source, stem},
    zones::ZoneContent,
};
use crate::{
    entity::Rules,
    model::{Definitions, KitModule, Name, Value},
};

const MAX_MODULES: usize = 256;

/// In the order named, each after those that it needs.
#[derive(Default)]
pub struct Kit(Vec<Module>);

struct Module {
    name: Name,
    /// Its `module.toml`.
    declared: Node,
    /// What the world says of it.
    written: Node,
}

/// From here on, `source` has the modules' templates and scripts among the world's own.
pub fn read(manifest: &Manifest, source: &mut Source, problems: &mut Problems) -> Kit {
    let (mut kit, chosen) = (Kit::default(), &manifest.kit);
    if manifest.edition < 2 {
        if let Some(key) = chosen.names.as_ref().or(chosen.settings.as_ref()) {
            problems.add(&key.at, "the kit needs `edition = 2` at the top of this file");
        }
        return kit;
    }
    for name in names_in(chosen.names.as_ref(), problems) {
        kit.add(name, &mut Vec::new(), source, problems);
    }
    let files = source.folder.list("kit", "toml").unwrap_or_default();
    let files = files.iter().filter(|path| path.matches('/').count() == 1).filter_map(|path| {
        let text = source.read(path, problems)?;
        Some(Node { key: stem(path).to_lowercase(), ..Document::parse(path, &text, problems).root })
    });
    let mut tables: Vec<_> = files.collect();
    tables.extend_from_slice(chosen.settings.as_ref().and_then(|node| node.table(problems)).unwrap_or_default());
    for table in tables {
        let hint = problems.suggest(&table.key, kit.0.iter().map(|module| &module.name));
        match kit.0.iter_mut().find(|module| *module.name == *table.key) {
            Some(module) => {
                module.written.at = table.at.clone();
                module.written.merge(table);
            }
            None => problems.add(&table.at, format!("`{}` has settings, but is not in `kit = [...]`{hint}", table.key)),
        }
    }
    kit
}

fn names_in<'a>(list: Option<&'a Node>, problems: &mut Problems) -> Vec<(&'a str, &'a Spot)> {
    let Some(node) = list else { return Vec::new() };
    let pick = |value: &'a Value| value.as_array()?.iter().map(|name| Some((name.as_str()?, &node.at))).collect();
    node.read("a list of modules, such as [\"chat\", \"mail\"]", problems, pick).unwrap_or_default()
}

impl Kit {
    /// `waiting` are those that need this one, so that two which need each other are each added once.
    fn add(
        &mut self,
        (name, at): (&str, &Spot),
        waiting: &mut Vec<Name>,
        source: &mut Source,
        problems: &mut Problems,
    ) {
        if self.0.iter().map(|module| &module.name).chain(&*waiting).any(|known| **known == *name) {
            return;
        }
        if self.0.len() + waiting.len() >= MAX_MODULES {
            return problems.add(at, format!("a world may have at most {MAX_MODULES} modules"));
        }
        let Some(files) = folder::holding(name, source.folder) else {
            let hint = problems.suggest(name, listings(Some(source.folder)).iter().map(|listing| &listing.name));
            return problems.add(at, format!("the kit has no module `{name}`; `dormouse kit` lists them{hint}"));
        };
        source.mount(format!("kit/{name}/"), files);
        let path = folder::declaration(name);
        let declared = Document::parse(&path, &source.read(&path, problems).unwrap_or_default(), problems).root;
        declared.fields(&["about", "needs", "player", "settings", "texts"], problems);
        waiting.push(name.into());
        for needed in names_in(declared.get("needs"), problems) {
            self.add(needed, waiting, source, problems);
        }
        waiting.pop();
        let written = Node { key: name.into(), at: at.clone(), body: Body::Table(Vec::new()) };
        self.0.push(Module { name: name.into(), declared, written });
    }

    /// Adds each module's `[player]` to the player's template, whose own keys win and come first.
    pub fn extend_player(&self, player: &mut Node) {
        let own = player.clone();
        for part in self.0.iter().filter_map(|module| module.declared.get("player")) {
            player.merge(part.clone());
        }
        player.merge(own);
    }

    /// Warns of what each module's own `check.py` finds.
    pub fn check(
        &self,
        rules: &Rules,
        zones: &BTreeMap<Name, ZoneContent>,
        source: &mut Source,
        problems: &mut Problems,
    ) {
        checks::run(self.0.iter().map(|module| &module.written), rules, zones, source, problems);
    }

    /// Each module's settings and texts, checked against what it declares and against the world.
    pub fn configure(
        &self,
        world: &Definitions,
        source: &Source,
        problems: &mut Problems,
    ) -> BTreeMap<Name, KitModule> {
        let scripts = source.list("scripts", "py", problems);
        let modules = self.0.iter().map(|Module { name, declared, written }| {
            let mut settings = written.clone();
            settings.remove(&["texts"]);
            let prefix = format!("kit/{name}/");
            let own = scripts.iter().filter(|path| path.starts_with(&prefix));
            let module = KitModule {
                settings: Checker { module: &settings, world }.table(declared.get("settings"), &settings, problems),
                texts: texts::read(declared.get("texts"), written.get("texts"), problems),
                scripts: own.map(|path| stem(path).into()).collect(),
            };
            (name.clone(), module)
        });
        modules.collect()
    }
}
