//! What things may be called.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use super::problems::{Problems, Spot};
use crate::model::Name;

/// PostgreSQL cuts identifiers at 63 bytes, and a template's table and indexes add to its name.
pub const MAX_NAME_CHARS: usize = 48;

/// Every entity has these already, in scripts and in its table.
pub const RESERVED: [&str; 5] = ["id", "template", "zone", "x", "y"];

/// The names of one kind of thing. No two may differ only by letter case, which SQLite and some disks ignore.
pub struct Names {
    kind: &'static str,
    rule: Rule,
    taken: HashMap<String, (String, Spot)>,
    /// The names given with `was`, each with its new name.
    former: BTreeMap<String, (String, Spot)>,
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// For what becomes a table, a column or a name in Python.
    Identifier,
    /// For what is only ever stored as data, or escaped in a URL.
    Label,
}

impl Rule {
    pub fn fault(self, name: &str) -> Option<String> {
        let (fits, rule) = match self {
            Self::Identifier => (
                name.starts_with(|first: char| first.is_ascii_alphabetic())
                    && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
                "start with a letter and hold only ASCII letters, digits and `_`",
            ),
            Self::Label => (
                name.starts_with(char::is_alphanumeric)
                    && !name.ends_with(' ')
                    && name.chars().all(|letter| letter.is_alphanumeric() || "_-' ".contains(letter)),
                "start with a letter or digit and hold only those, `_`, `-`, `'` and inner spaces",
            ),
        };
        if name.chars().count() > MAX_NAME_CHARS {
            return Some(format!("have at most {MAX_NAME_CHARS} characters"));
        }
        (!fits).then(|| rule.into())
    }
}

impl Names {
    pub fn new(kind: &'static str, rule: Rule) -> Self {
        Self { kind, rule, taken: HashMap::new(), former: BTreeMap::new() }
    }

    fn check(&self, name: &str, at: &Spot, problems: &mut Problems) {
        if let Some(rule) = self.rule.fault(name) {
            let shown: String = name.chars().take(MAX_NAME_CHARS + 8).collect();
            problems.add(at, format!("the {} name `{shown}` must {rule}", self.kind));
        }
    }

    /// Reports a bad name or a clash. False if this very name was taken before.
    pub fn claim(&mut self, name: &str, at: &Spot, problems: &mut Problems) -> bool {
        self.check(name, at, problems);
        let (first, Spot { file, line, .. }) = match self.taken.entry(name.to_lowercase()) {
            Entry::Occupied(entry) => &*entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert((name.into(), at.clone()));
                return true;
            }
        };
        let kind = self.kind;
        if first == name {
            problems.add(at, format!("the {kind} `{name}` is already defined at {file}:{line}"));
        } else {
            problems
                .add(at, format!("the {kind} `{name}` differs only in letter case from `{first}` at {file}:{line}"));
        }
        first != name
    }

    /// Notes that `name` used to be called `old`.
    pub fn rename(&mut self, old: &str, name: &str, at: &Spot, problems: &mut Problems) -> Name {
        self.check(old, at, problems);
        if let Some((other, _)) = self.former.insert(old.into(), (name.into(), at.clone())) {
            problems.add(at, format!("both `{other}` and `{name}` say `was = \"{old}\"`; only one can take its data"));
        }
        old.into()
    }

    /// An old name that is in use again would have its new data carried off at every start.
    pub fn check_renames(&self, in_use: impl Fn(&str) -> bool, problems: &mut Problems) {
        for (old, (name, at)) in self.former.iter().filter(|(old, _)| in_use(old)) {
            problems.add(at, format!("`{name}` says `was = \"{old}\"`, but the {} `{old}` still exists", self.kind));
        }
    }
}
