//! A file of `scripts/`, with its handlers found and checked.

use std::collections::BTreeMap;

use super::python::{Function, Module};
use crate::model::{Name, Problem, Value, suggest};

/// What the server itself calls, less `on_`, with the edition that it came in and the parameters after `self`.
const HOOKS: &[(&str, u32, &[&str])] = &[
    ("start", 1, &[]),
    ("stop", 1, &[]),
    ("appear", 1, &["other"]),
    ("disappear", 1, &["other"]),
    ("health_loss", 1, &["amount", "by"]),
    ("die", 1, &["by"]),
    ("respawn", 1, &[]),
    ("kill", 1, &["victim"]),
    ("move", 1, &[]),
    ("child_gone", 1, &["child"]),
    ("erased", 2, &["id"]),
    ("bare_parcel", 2, &["goods"]),
    ("strike", 2, &["target", "amount"]),
    ("join", 2, &[]),
    ("leave", 2, &[]),
    ("level", 2, &["skill", "level"]),
    ("pulse", 2, &["by", "stacks"]),
    ("items", 2, &["gained", "lost"]),
    ("equip", 2, &["item"]),
    ("unequip", 2, &["item"]),
];

/// What the server calls before a blow, from the second edition on, less `adjust_`, with the last parameter.
const ADJUSTERS: [(&str, &str); 2] = [("strike", "target"), ("damage", "by")];

pub fn hook_parameters(name: &str, edition: u32) -> Option<&'static [&'static str]> {
    HOOKS.iter().find(|(hook, since, _)| *hook == name && *since <= edition).map(|(.., parameters)| *parameters)
}

pub fn hook_names(edition: u32) -> impl Iterator<Item = String> {
    HOOKS.iter().filter(move |(_, since, _)| *since <= edition).map(|(hook, ..)| format!("on_{hook}"))
}

#[derive(Clone, Copy)]
pub enum Role {
    On,
    Validate,
    Perform,
    Adjust,
}

impl Role {
    fn of(function: &str, edition: u32) -> Option<(Self, &str)> {
        let is_adjuster = |rest: &&str| edition >= 2 && ADJUSTERS.iter().any(|(name, _)| name == rest);
        if let Some(rest) = function.strip_prefix("adjust_").filter(is_adjuster) {
            return Some((Self::Adjust, rest));
        }
        let prefixes = [("on_", Self::On), ("validate_", Self::Validate), ("perform_", Self::Perform)];
        prefixes.into_iter().find_map(|(prefix, role)| Some((role, function.strip_prefix(prefix)?)))
    }
}

pub struct Script {
    pub name: String,
    pub module: Module,
    pub edition: u32,
    source: Box<str>,
    /// For each role, the index of each function by the rest of its name.
    handlers: [BTreeMap<String, usize>; 4],
    pub offers: Vec<Name>,
}

impl Script {
    pub fn new(name: &str, module: Module, source: &str, edition: u32) -> Result<Self, Vec<Problem>> {
        let (mut handlers, mut offers) = (<[BTreeMap<_, _>; 4]>::default(), Vec::new());
        for (at, function) in module.functions.iter().enumerate() {
            let Some((role, rest)) = Role::of(&function.name, edition) else { continue };
            handlers[role as usize].insert(rest.to_owned(), at);
            offers.extend(matches!(role, Role::Perform).then(|| Name::from(rest)));
        }
        let script = Self { name: name.into(), module, edition, source: source.into(), handlers, offers };
        let functions = script.module.functions.iter();
        let misshapen = functions.filter_map(|function| Some((function.line, script.check(function).err()?)));
        let values = script.module.values.iter().filter(|(name, _)| Role::of(name, edition).is_some());
        let not_functions =
            values.map(|(name, line)| (*line, format!("`{name}` must be a `def` at the top of the file")));
        let problems: Vec<_> =
            misshapen.chain(not_functions).map(|(line, why)| Problem::new(&*script.module.file, line, why)).collect();
        if problems.is_empty() { Ok(script) } else { Err(problems) }
    }

    /// The parameters of a request, after `self, player`.
    pub fn parameters(&self, request: &str) -> Vec<Value> {
        self.handler(Role::Perform, request).map(|perform| perform.signature.describe(2)).unwrap_or_default()
    }

    pub fn handler(&self, role: Role, name: &str) -> Option<&Function> {
        self.handlers[role as usize].get(name).map(|at| &self.module.functions[*at])
    }

    /// Whether others may ask a player's entity for this, and not only its own player.
    pub fn is_public(&self, request: &str) -> bool {
        self.edition < 2 || self.is_marked(request, "public")
    }

    /// Whether others may ask a dead entity for this. The first edition has no marks, so there it is enough
    /// that the script takes notice of death.
    pub fn serves_when_dead(&self, request: &str) -> bool {
        let mut handlers = [Role::Validate, Role::Perform].into_iter().filter_map(|role| self.handler(role, request));
        match self.edition {
            ..2 => self.handler(Role::On, "die").is_some() || handlers.any(|it| self.module.may_read(it, "health")),
            _ => self.is_marked(request, "when_dead"),
        }
    }

    pub fn is_marked(&self, request: &str, mark: &str) -> bool {
        self.handler(Role::Perform, request).is_some_and(|perform| perform.is_marked(mark))
    }

    /// Where a handler that refused with a word has that word written, or else where it begins.
    pub fn line_of_refusal(&self, handler: &str, word: &str) -> u32 {
        let first = self.line_of(handler);
        let lines = (1..).zip(self.source.lines()).skip(first as usize);
        let mut body = lines.take_while(|(_, line)| line.is_empty() || line.starts_with([' ', '\t', '#', ')']));
        let quoted = [format!("\"{word}\""), format!("'{word}'")];
        body.find(|(_, line)| quoted.iter().any(|word| line.contains(word))).map_or(first, |(number, _)| number)
    }

    pub fn line_of(&self, handler: &str) -> u32 {
        self.module.functions.iter().find(|function| function.name == handler).map_or(1, |function| function.line)
    }

    fn check(&self, Function { name, signature, .. }: &Function) -> Result<(), String> {
        let Some((role, rest)) = Role::of(name, self.edition) else { return Ok(()) };
        match (role, hook_parameters(rest, self.edition)) {
            (Role::Adjust, _) if signature.takes(3) => Ok(()),
            (Role::Adjust, _) => {
                let other = ADJUSTERS.iter().find(|(name, _)| *name == rest).map_or("", |(_, other)| other);
                Err(format!("this must be written `def {name}(self, amount, {other}):`"))
            }
            (Role::On, Some(parameters)) if signature.takes(1 + parameters.len()) => Ok(()),
            (Role::On, Some(parameters)) => {
                Err(format!("this must be written `def {name}({}):`", [&["self"], parameters].concat().join(", ")))
            }
            (Role::On, None) if !signature.starts_with(2) => {
                let hint = suggest(name, hook_names(self.edition));
                Err(format!("`{name}` handles a message, so its parameters must start with `self, sender`{hint}"))
            }
            (Role::Validate, _) if self.handler(Role::Perform, rest).is_none() => {
                let hint = suggest(rest, &self.offers).replace("mean `", "mean `validate_");
                Err(format!("`{name}` has no `perform_{rest}`{hint}"))
            }
            _ if !signature.starts_with(2) => Err(format!("the parameters of `{name}` must start with `self, player`")),
            _ => Ok(()),
        }
    }

    /// The native behaviors that it cannot work without.
    pub fn needs(&self) -> Vec<&'static str> {
        let watches = ["appear", "disappear"].iter().any(|hook| self.handler(Role::On, hook).is_some());
        let wanted =
            [("interaction", !self.offers.is_empty()), ("aware", watches), ("move", self.module.calls("walk"))];
        wanted.into_iter().filter_map(|(behavior, needed)| needed.then_some(behavior)).collect()
    }
}
