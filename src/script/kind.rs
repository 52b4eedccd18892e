//! A file of `scripts/`, checked and ready to attach.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    behavior::Scripted,
    python::{Dialect, Function, Library, Module},
};
use crate::{
    entity::{BadSetting, Kind, Prepared},
    model::{Definitions, Map, Name, Problem, suggest},
};

pub const FUNCTIONS: [&str; 15] = [
    "ask",
    "entity",
    "exchange",
    "find",
    "grant_xp",
    "heal",
    "hurt",
    "now",
    "random_int",
    "send",
    "sleep",
    "spawn",
    "teleport",
    "tell",
    "wait_for",
];

const DIALECT: Dialect =
    Dialect { functions: &FUNCTIONS, no_global: Some("each call starts the file afresh, so keep this in a property") };

/// What the server itself calls, less `on_`, with the parameters after `self`.
const HOOKS: [(&str, &[&str]); 10] = [
    ("start", &[]),
    ("stop", &[]),
    ("appear", &["other"]),
    ("disappear", &["other"]),
    ("health_loss", &["amount", "by"]),
    ("die", &["by"]),
    ("respawn", &[]),
    ("kill", &["victim"]),
    ("move", &[]),
    ("child_gone", &["child"]),
];

pub fn hook_parameters(name: &str) -> Option<&'static [&'static str]> {
    HOOKS.iter().find(|(hook, _)| *hook == name).map(|(_, parameters)| *parameters)
}

#[derive(Clone, Copy)]
pub enum Role {
    On,
    Validate,
    Perform,
}

impl Role {
    fn of(function: &str) -> Option<(Self, &str)> {
        let prefixes = [("on_", Self::On), ("validate_", Self::Validate), ("perform_", Self::Perform)];
        prefixes.into_iter().find_map(|(prefix, role)| Some((role, function.strip_prefix(prefix)?)))
    }
}

pub struct Script {
    name: String,
    pub module: Module,
    /// Tells a reload that changed the text from one that did not.
    pub digest: [u8; 32],
    /// For each role, the index of each function by the rest of its name.
    handlers: [BTreeMap<String, usize>; 3],
    pub offers: Vec<Name>,
}

/// A script or a library file, with what it imports.
pub fn link(file: &str, source: &str, _edition: u32, library: &Library) -> Result<Module, Vec<Problem>> {
    Module::link(file, source, &DIALECT, library)
}

pub fn compile(
    name: &str,
    file: &str,
    source: &str,
    edition: u32,
    library: &Library,
) -> Result<Arc<Script>, Vec<Problem>> {
    let module = link(file, source, edition, library)?;
    let (mut handlers, mut offers) = (<[BTreeMap<_, _>; 3]>::default(), Vec::new());
    for (at, function) in module.functions.iter().enumerate() {
        let Some((role, rest)) = Role::of(&function.name) else { continue };
        handlers[role as usize].insert(rest.to_owned(), at);
        offers.extend(matches!(role, Role::Perform).then(|| Name::from(rest)));
    }
    let script = Script { name: name.into(), digest: module.digest, module, handlers, offers };
    let functions = script.module.functions.iter();
    let misshapen = functions.filter_map(|function| Some((function.line, script.check(function).err()?)));
    let values = script.module.values.iter().filter(|(name, _)| Role::of(name).is_some());
    let not_functions = values.map(|(name, line)| (*line, format!("`{name}` must be a `def` at the top of the file")));
    let problems: Vec<_> = misshapen.chain(not_functions).map(|(line, why)| Problem::new(file, line, why)).collect();
    if problems.is_empty() { Ok(Arc::new(script)) } else { Err(problems) }
}

impl Script {
    pub fn handler(&self, role: Role, name: &str) -> Option<&Function> {
        self.handlers[role as usize].get(name).map(|at| &self.module.functions[*at])
    }

    fn check(&self, Function { name, signature, .. }: &Function) -> Result<(), String> {
        let Some((role, rest)) = Role::of(name) else { return Ok(()) };
        match (role, hook_parameters(rest)) {
            (Role::On, Some(parameters)) if signature.takes(1 + parameters.len()) => Ok(()),
            (Role::On, Some(parameters)) => {
                Err(format!("this must be written `def {name}({}):`", [&["self"], parameters].concat().join(", ")))
            }
            (Role::On, None) if !signature.starts_with(2) => {
                let hint = suggest(name, HOOKS.map(|(hook, _)| format!("on_{hook}")));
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

impl Kind for Arc<Script> {
    fn name(&self) -> &str {
        &self.name
    }

    fn prepare(&self, written: &Map, _: &Definitions) -> Result<Prepared, BadSetting> {
        Ok(Prepared::of::<Scripted>(self.clone(), written.clone()))
    }

    fn takes_any_setting(&self) -> bool {
        true
    }
}
