//! The shape of `src/`: each folder uses only those before it, and no files import each other in a circle.
//! Tests may use anything, since they run in the simulator.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

const LAYERS: [&str; 17] = [
    "model",
    "terrain",
    "items",
    "space",
    "entity",
    "zone",
    "behaviors",
    "script",
    "content",
    "store",
    "world",
    "cluster",
    "sim",
    "playtest",
    "net",
    "cli",
    "fuzz",
];

/// A behavior, its context and its turn need each other.
const MAY_CIRCLE: &str = "entity";

/// The folders that know no game.
const KERNEL: [&str; 4] = ["items", "space", "entity", "zone"];

type ModulePath = Vec<String>;

/// Each module's code, less its comments and its tests.
struct Sources(BTreeMap<ModulePath, String>);

impl Sources {
    fn read() -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
        sources
    }

    fn read_folder(&mut self, folder: &Path, module: &[String]) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_string_lossy().into_owned();
            let inner = if stem == "mod" { module.to_vec() } else { [module, std::slice::from_ref(&stem)].concat() };
            match path.extension() {
                _ if stem == "tests" => {}
                None => self.read_folder(&path, &inner),
                Some(extension) if extension == "rs" && !module.is_empty() => {
                    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
                    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
                    let code = lines.filter(|line| !line.trim_start().starts_with("//"));
                    self.0.insert(inner, code.map(|line| format!("{line}\n")).collect());
                }
                Some(_) => {}
            }
        }
    }

    /// The modules that define what a module names, as far as the names say.
    fn used_by(&self, module: &ModulePath) -> BTreeSet<ModulePath> {
        let code = &self.0[module];
        let starts = ["crate::", "super::", "self::"].into_iter().flat_map(|root| code.match_indices(root));
        let own = starts.filter(|(at, _)| !code[..*at].ends_with([':', '$'])).flat_map(|(at, _)| paths(&code[at..]));
        own.map(|path| self.resolve(absolute(module, &path))).filter(|used| used != module).collect()
    }

    /// Follows a folder's `pub use` down to the file that defines the name.
    fn resolve(&self, path: ModulePath) -> ModulePath {
        let known = (0..=path.len()).rev().find(|length| self.0.contains_key(&path[..*length])).unwrap_or(1);
        let (module, Some(name)) = (&path[..known], path.get(known)) else { return path };
        let inside = self.0.iter().filter(|(inner, _)| inner.starts_with(module));
        let mut definers = inside.filter(|(_, code)| defines(code, name)).map(|(inner, _)| inner);
        definers.next().map_or_else(|| module.to_vec(), Clone::clone)
    }

    /// For each folder, which of its files and subfolders use which.
    fn graph(&self) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
        let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
        for module in self.0.keys().filter(|module| module[0] != MAY_CIRCLE) {
            for used in self.used_by(module) {
                let shared = module.iter().zip(&used).take_while(|(one, other)| one == other).count();
                let part = |path: &ModulePath| path[..path.len().min(shared + 1)].to_vec();
                graph.entry(part(module)).or_default().insert(part(&used));
            }
        }
        graph
    }
}

/// The paths of one `use` tree, or the one path that the text begins with.
fn paths(text: &str) -> Vec<ModulePath> {
    let (mut found, mut path, mut groups, mut word) = (Vec::new(), Vec::new(), Vec::new(), String::new());
    for letter in text.chars() {
        if letter.is_alphanumeric() || letter == '_' {
            word.push(letter);
            continue;
        }
        let ends_a_name = !word.is_empty() && letter != ':';
        path.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
        if ends_a_name {
            found.push(path.clone());
        }
        match letter {
            ':' => continue,
            '{' if !ends_a_name => groups.push(path.len()),
            '}' => drop(groups.pop()),
            _ => {}
        }
        match groups.last() {
            Some(depth) => path.truncate(*depth),
            None => break,
        }
    }
    found
}

fn absolute(module: &[String], path: &[String]) -> ModulePath {
    path.iter().fold(module.to_vec(), |mut whole, part| {
        match part.as_str() {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => whole.push(part.clone()),
        }
        whole
    })
}

fn defines(code: &str, name: &str) -> bool {
    let items = code.lines().filter(|line| !line.starts_with(' '));
    items.map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').collect::<Vec<_>>()).any(|words| {
        let kinds = ["struct", "enum", "trait", "type", "fn", "const", "static"];
        words.windows(2).any(|pair| kinds.contains(&pair[0]) && pair[1] == name)
    })
}

/// The modules that lie on a circle, or between two.
fn in_circles(mut graph: BTreeMap<ModulePath, BTreeSet<ModulePath>>) -> Vec<String> {
    loop {
        let before = graph.clone();
        let is_used = |module: &ModulePath| before.values().any(|used| used.contains(module));
        graph.values_mut().for_each(|used| used.retain(|module| before.contains_key(module)));
        graph.retain(|module, used| !used.is_empty() && is_used(module));
        if graph == before {
            let names = |used: &BTreeSet<ModulePath>| used.iter().map(|path| path.join("/")).collect::<Vec<_>>();
            return graph.iter().map(|(module, used)| format!("{} uses {:?}", module.join("/"), names(used))).collect();
        }
    }
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let sources = Sources::read();
    let rank = |module: &ModulePath| LAYERS.iter().position(|layer| *layer == module[0]);
    for module in sources.0.keys() {
        assert!(rank(module).is_some(), "src/{} has no place among the layers", module[0]);
        for used in sources.used_by(module) {
            assert!(rank(&used).is_some() && rank(&used) <= rank(module), "{module:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = in_circles(Sources::read().graph());
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn the_kernel_names_no_behavior() {
    let sources = Sources::read();
    let declarations = sources.0.values().flat_map(|code| code.split("const NAME: &'static str = ").skip(1));
    let names: Vec<_> =
        declarations.filter_map(|rest| rest.split(';').next().filter(|it| it.starts_with('"'))).collect();
    assert!(names.contains(&"\"health\""));
    for (module, code) in sources.0.iter().filter(|(module, _)| KERNEL.contains(&module[0].as_str())) {
        names.iter().for_each(|name| assert!(!code.contains(name), "{module:?} names {name}"));
    }
}

#[test]
fn a_circle_through_a_grouped_import_and_a_folders_names_is_found() {
    let files = [
        ("zone", "pub use b::Bee;\n"),
        ("zone/a", "use super::{Bee, c::{self, Sea}};\npub struct Ay;\n"),
        ("zone/b", "pub struct Bee(crate::zone::a::Ay);\n"),
        ("zone/c", "pub struct Sea;\n"),
    ];
    let sources = Sources(files.map(|(path, code)| (path.split('/').map(String::from).collect(), code.into())).into());
    assert_eq!(in_circles(sources.graph()), [r#"zone/a uses ["zone/b"]"#, r#"zone/b uses ["zone/a"]"#]);
}
