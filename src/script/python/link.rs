//! Joins a file and the library files that it imports into one namespace, in which no two of them clash.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ruff_python_ast::{Stmt, StmtImportFrom};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{
    edits::Edits,
    names::{Dialect, Names, is_builtin, library_import},
    rename::{new_name, rename},
    source::Source,
};
use crate::model::{Problem, suggest};

/// The most library files that one file may import, itself or through others.
pub const MAX_LINKED: usize = 64;

/// What `from lib.NAME import ...` can name. The default refuses every such import.
#[derive(Clone, Default)]
pub struct Library(Option<Arc<BTreeMap<String, Source>>>);

impl Library {
    /// From each file's NAME, path and text.
    pub fn of(files: impl IntoIterator<Item = (String, String, String)>) -> Self {
        let files = files.into_iter().map(|(name, file, text)| (name, Source::new(file.into(), text)));
        Self(Some(Arc::new(files.collect())))
    }

    pub(super) fn longest(&self) -> usize {
        self.0.iter().flat_map(|files| files.values()).map(|source| source.text.len()).max().unwrap_or(0)
    }

    fn get(&self, name: &str) -> Result<&Source, String> {
        let files = self.0.as_ref().ok_or("`lib` is only for the scripts and tests of a world with `edition = 2`")?;
        let path = name.replace('.', "/");
        files.get(name).ok_or_else(|| format!("there is no `scripts/lib/{path}.py`{}", suggest(name, files.keys())))
    }
}

pub struct Linked {
    /// Each after those that it imports, so the file itself is last.
    pub sources: Vec<Source>,
    /// The file's own top-level names that were changed, by their new names.
    pub renamed: BTreeMap<String, String>,
    /// What the file imports: its name there, its name in the program, and the line.
    pub imported: Vec<(String, String, u32)>,
    /// What is wrong, but leaves the rest to be checked.
    pub problems: Vec<Problem>,
}

struct Unit<'a> {
    source: &'a Source,
    body: Vec<Stmt>,
    names: Vec<Names>,
    globals: BTreeSet<String>,
    imports: Vec<Import>,
}

struct Import {
    /// Of the whole statement.
    range: TextRange,
    unit: usize,
    name: String,
    alias: String,
}

struct Linker<'a> {
    library: &'a Library,
    units: Vec<Unit<'a>>,
    /// The files that are being read, outermost first.
    open: Vec<&'a str>,
}

pub fn link(main: &Source, dialect: &Dialect, library: &Library) -> Result<Linked, Problem> {
    let mut linker = Linker { library, units: Vec::new(), open: Vec::new() };
    let last = linker.load(main)?;
    let units = linker.units;
    let own = &units[last];
    // A library file is checked by itself, as a script. A test may use it without those of a script's calls.
    let problems = own.names.iter().flat_map(|names| names.check(&own.globals, dialect));
    let problems = problems.map(|problem| main.problem(problem)).collect();

    let mut taken: BTreeSet<&String> = units.iter().flat_map(Unit::free_names).collect();
    let mut renames = vec![BTreeMap::new(); units.len()];
    // The file itself chooses first. The glue needs the built-ins, so none may be hidden.
    for (at, unit) in units.iter().enumerate().rev() {
        for name in unit.globals.iter().filter(|name| !unit.imports_plainly(name)) {
            if !taken.insert(name) || is_builtin(name) {
                renames[at].insert(name.clone(), new_name(at, name));
            }
        }
    }
    let (mut sources, mut imported) = (Vec::new(), Vec::new());
    for (at, unit) in units.iter().enumerate() {
        let mut aliases = BTreeMap::<TextSize, String>::new();
        for Import { range, unit: from, name, alias } in &unit.imports {
            let linked = renames[*from].get(name).unwrap_or(name).clone();
            if alias != name {
                let alias = renames[at].get(alias).unwrap_or(alias);
                *aliases.entry(range.start()).or_default() += &format!("{alias} = {linked}; ");
            } else if linked != *name {
                renames[at].insert(name.clone(), linked.clone());
            }
            imported.extend((at == last).then(|| (alias.clone(), linked, main.line(range.start()))));
        }
        sources.push(unit.edited(&renames[at], &aliases));
    }
    let renamed = renames.swap_remove(last).into_iter().map(|(old, new)| (new, old)).collect();
    Ok(Linked { sources, renamed, imported, problems })
}

impl<'a> Linker<'a> {
    /// Adds the file after all that it imports, and gives its place.
    fn load(&mut self, source: &'a Source) -> Result<usize, Problem> {
        source.check_size()?;
        let body = source.parse()?;
        let names: Vec<Names> = body.iter().map(Names::of).collect();
        self.open.push(&source.file);
        let mut imports = Vec::new();
        for (import, module) in body.iter().filter_map(library_import) {
            let blame = |message| source.problem((import.start(), message));
            let unit = self.import(module, &blame)?;
            imports.extend(self.units[unit].exports(unit, import).map_err(blame)?);
        }
        self.open.pop();

        let defined = body.iter().zip(&names).filter(|(statement, _)| library_import(statement).is_none());
        let mut globals: BTreeSet<String> = defined.flat_map(|(_, names)| names.globals.iter().cloned()).collect();
        if let Some(twice) = imports.iter().find(|import| !globals.insert(import.alias.clone())) {
            let message = format!("this file has another `{0}`; write `import {1} as NAME`", twice.alias, twice.name);
            return Err(source.problem((twice.range.start(), message)));
        }
        self.units.push(Unit { source, body, names, globals, imports });
        Ok(self.units.len() - 1)
    }

    fn import(&mut self, module: &str, blame: &dyn Fn(String) -> Problem) -> Result<usize, Problem> {
        let source = self.library.get(module).map_err(blame)?;
        if let Some(at) = self.open.iter().position(|file| *file == &*source.file) {
            let circle = self.open[at..].join(", ");
            return Err(blame(format!("imports cannot go round in a circle, as these do: {circle}")));
        }
        match self.units.iter().position(|unit| unit.source.file == source.file) {
            Some(at) => Ok(at),
            None if self.units.len() + self.open.len() > MAX_LINKED => {
                Err(blame(format!("a file may import at most {MAX_LINKED} others, itself or through them")))
            }
            None => self.load(source),
        }
    }
}

impl Unit<'_> {
    fn exports(&self, unit: usize, import: &StmtImportFrom) -> Result<Vec<Import>, String> {
        let imports = import.names.iter().map(|wanted| match wanted.name.as_str() {
            "*" => Err("name each thing to import, in place of `*`".into()),
            name if self.globals.contains(name) => {
                let alias = wanted.asname.as_ref().unwrap_or(&wanted.name).to_string();
                Ok(Import { range: import.range(), unit, name: name.into(), alias })
            }
            name => Err(format!("`{}` has no `{name}`{}", self.source.file, suggest(name, &self.globals))),
        });
        imports.collect()
    }

    fn imports_plainly(&self, name: &str) -> bool {
        self.imports.iter().any(|import| import.name == name && import.alias == name)
    }

    /// Those that it may expect of the host or the built-ins.
    fn free_names(&self) -> impl Iterator<Item = &String> {
        self.names.iter().flat_map(|names| names.used.keys()).filter(|name| !self.globals.contains(*name))
    }

    fn edited(&self, renames: &BTreeMap<String, String>, aliases: &BTreeMap<TextSize, String>) -> Source {
        let mut edits = Edits::new(&self.source.text);
        for statement in &self.body {
            if library_import(statement).is_some() {
                let aliases = aliases.get(&statement.start()).map_or("", String::as_str);
                edits.put(statement, format!("{aliases}({}None)", edits.lost_lines(statement, "")));
            } else if !renames.is_empty() {
                rename(statement, renames, &mut edits);
            }
        }
        Source::new(self.source.file.clone(), edits.take(TextRange::up_to(TextSize::of(&self.source.text))))
    }
}
