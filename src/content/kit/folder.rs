//! Where a module's files are: under `kit/NAME/` in the world's folder, or else in the binary.

use std::{collections::BTreeMap, sync::LazyLock};

use include_dir::{Dir, include_dir};

use crate::{
    content::{
        document::Document,
        manifest::MANIFEST,
        problems::Problems,
        source::{MAX_FILE_BYTES, embedded_files},
    },
    model::Folder,
};

static KIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/kit");
static BUNDLED: LazyLock<Folder> = LazyLock::new(|| Folder::of(bundled()));

/// The module whose `tests/world/` every other's is laid over.
const COMMON: &str = "common";

pub struct Listing {
    pub name: String,
    pub about: String,
    /// Whether it is in the world's own folder.
    pub copied: bool,
}

fn bundled() -> impl Iterator<Item = (String, &'static [u8])> {
    embedded_files(&KIT).into_iter().map(|(path, bytes)| (format!("kit/{path}"), bytes))
}

/// The files of a bundled module, by their paths in a world that has a copy of it.
pub fn bundled_files(name: &str) -> Vec<(String, &'static [u8])> {
    let prefix = format!("kit/{name}/");
    bundled().filter(|(path, _)| path.starts_with(&prefix)).collect()
}

pub(super) fn declaration(name: &str) -> String {
    format!("kit/{name}/module.toml")
}

fn names(folder: &Folder) -> Vec<String> {
    let paths = folder.list("kit", "toml").unwrap_or_default();
    let named = paths.iter().filter_map(|path| Some((path, path.split('/').nth(1)?)));
    named
        .filter(|(path, name)| path.eq_ignore_ascii_case(&declaration(name)))
        .map(|(_, name)| name.to_lowercase())
        .collect()
}

/// The folder that has the module.
pub(super) fn holding(name: &str, world: &Folder) -> Option<Folder> {
    [world, &BUNDLED].into_iter().find(|folder| names(folder).iter().any(|known| known == name)).cloned()
}

/// Every module that the world could use, by name.
pub fn listings(world: Option<&Folder>) -> Vec<Listing> {
    let mut all = BTreeMap::new();
    for (folder, copied) in [(&*BUNDLED, false)].into_iter().chain(world.map(|world| (world, true))) {
        for name in names(folder) {
            let (path, unheard) = (declaration(&name), &mut Problems::default());
            let text = folder.read_text(&path, MAX_FILE_BYTES).unwrap_or_default();
            let declared = Document::parse(&path, &text, unheard).root;
            let about = declared.get("about").and_then(|about| about.text(unheard)).unwrap_or_default().into();
            all.insert(name.clone(), Listing { name, about, copied });
        }
    }
    all.into_values().collect()
}

/// A world for a module's tests, with the modules as `world` has them: its `tests/world/` laid over that of `common`.
pub fn test_world(name: &str, world: Option<&Folder>) -> Option<Folder> {
    let world = world.unwrap_or(&BUNDLED);
    let under = |module: &str, part: &str| {
        let (folder, root) = (holding(module, world)?, format!("kit/{module}{part}"));
        let paths = ["toml", "py", "tmx", "tmj", "json"].into_iter().flat_map(|end| folder.list(&root, end)).flatten();
        let files = paths.filter_map(|path| {
            Some((path[root.len() + 1..].to_owned(), folder.read_text(&path, MAX_FILE_BYTES).ok()?))
        });
        Some(files.collect::<Vec<_>>())
    };
    let mut files: BTreeMap<_, _> = under(COMMON, "/tests/world")?.into_iter().collect();
    files.get_mut(MANIFEST)?.insert_str(0, &format!("kit = [\"{name}\"]\n"));
    files.extend(under(name, "/tests/world").filter(|_| name != COMMON).unwrap_or_default());
    for module in names(world) {
        files.extend(under(&module, "")?.into_iter().map(|(path, text)| (format!("kit/{module}/{path}"), text)));
    }
    let tests = under(name, "/tests")?.into_iter().filter(|(path, _)| !path.contains('/'));
    files.extend(tests.map(|(path, text)| (format!("tests/{path}"), text)));
    Some(Folder::of(files))
}
