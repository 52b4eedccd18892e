//! What a world's scripts may do, but most likely did not mean. A warning that is in doubt is not given.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    api::{FIXED, method_names},
    handlers::{Script, hook_names},
    python::{Attribute, Mentions},
};
use crate::{
    entity::Rules,
    model::{Definitions, Name, Problem, Template, map_of, suggest},
};

/// Each search for a near name reads every name, so a file full of slips is told only of its first.
const MAX_IN_A_SCRIPT: usize = 20;

/// What an argument names.
#[derive(Clone, Copy, PartialEq)]
enum Named {
    Template,
    Item,
    ItemOrTool,
    Skill,
    Effect,
    Zone,
    MapObject,
    PlayerProperty,
    Message,
}

/// Each function or `.method`, and the position and name of its argument.
const ARGUMENTS: [(&str, usize, &str, Named); 28] = [
    ("spawn", 0, "template", Named::Template),
    ("create", 0, "template", Named::Template),
    ("service", 0, "name", Named::Template),
    (".nearby", 1, "template", Named::Template),
    ("exchange", 1, "take", Named::Item),
    ("exchange", 2, "give", Named::Item),
    ("transfer", 2, "goods", Named::Item),
    ("post", 2, "goods", Named::Item),
    ("create", 4, "goods", Named::Item),
    ("new_item", 0, "name", Named::Item),
    (".count", 0, "item", Named::Item),
    (".items", 0, "name", Named::Item),
    (".equip", 0, "item", Named::Item),
    (".equipped", 0, "item", Named::ItemOrTool),
    (".level", 0, "skill", Named::Skill),
    ("grant_xp", 1, "skill", Named::Skill),
    ("affect", 1, "name", Named::Effect),
    ("cure", 1, "name", Named::Effect),
    ("teleport", 1, "zone", Named::Zone),
    ("population", 0, "zone", Named::Zone),
    ("find", 0, "name", Named::MapObject),
    ("exchange", 3, "expect", Named::PlayerProperty),
    ("exchange", 4, "set", Named::PlayerProperty),
    ("send", 1, "name", Named::Message),
    ("call", 1, "name", Named::Message),
    ("post", 3, "message", Named::Message),
    (".after", 1, "name", Named::Message),
    (".every", 1, "name", Named::Message),
];

struct Checker<'a> {
    world: &'a Definitions,
    rules: &'a Rules,
    map_objects: &'a BTreeSet<&'a str>,
    /// The templates that have each behavior.
    holders: BTreeMap<&'a str, Vec<&'a Template>>,
    properties: BTreeSet<&'a str>,
    skills: BTreeSet<&'a str>,
    /// How often the scripts hold each string.
    strings: BTreeMap<&'a str, usize>,
    /// The X of each `on_X`.
    handled: BTreeSet<&'a str>,
}

/// `map_objects` are the names that `find` can find.
pub fn warnings<'a>(
    scripts: impl IntoIterator<Item = (&'a Name, &'a Arc<Script>)>,
    rules: &Rules,
    map_objects: &BTreeSet<&str>,
) -> Vec<Problem> {
    let scripts: Vec<_> = scripts.into_iter().map(|(name, script)| (name, script, script.module.mentions())).collect();
    let world = &rules.definitions;
    let functions = scripts.iter().flat_map(|(_, script, _)| &script.module.functions);
    let mut checker = Checker {
        world,
        rules,
        map_objects,
        holders: BTreeMap::new(),
        properties: BTreeSet::new(),
        skills: BTreeSet::new(),
        strings: BTreeMap::new(),
        handled: functions.filter_map(|function| function.name.strip_prefix("on_")).collect(),
    };
    for template in world.templates.values() {
        checker.properties.extend(template.properties.keys().chain(template.tables.keys()).map(|name| &**name));
        for (behavior, settings) in &template.behaviors {
            checker.holders.entry(behavior).or_default().push(template);
            checker.skills.extend(settings.keys().filter(|_| &**behavior == "skills").map(String::as_str));
            checker.skills.extend(settings.get("skill").and_then(|skill| skill.as_str()));
        }
    }
    for text in scripts.iter().flat_map(|(.., mentions)| mentions).flat_map(|mentions| &mentions.strings) {
        *checker.strings.entry(text).or_default() += 1;
    }
    let of_script = |(name, script, mentions): &(&Name, &Arc<Script>, Vec<Mentions>)| -> Vec<Problem> {
        let attributes = mentions.iter().flat_map(|statement| checker.attributes(name, script, statement));
        let arguments = mentions.iter().flat_map(|statement| checker.arguments(statement));
        let all = checker.handlers(script, mentions).chain(checker.open_actions(name, script, mentions));
        all.chain(attributes).chain(arguments).take(MAX_IN_A_SCRIPT).collect()
    };
    scripts.iter().flat_map(of_script).collect()
}

/// The suggestion, if there is a name near enough to make this one a slip.
fn near(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    Some(suggest(name, known)).filter(|hint| !hint.is_empty())
}

impl Checker<'_> {
    /// Functions that nothing calls, whose names are nearly a handler's.
    fn handlers<'a>(&'a self, script: &'a Script, mentions: &'a [Mentions]) -> impl Iterator<Item = Problem> {
        let hooks: Vec<String> =
            hook_names(self.world.edition).chain(["adjust_damage".into(), "adjust_strike".into()]).collect();
        script.module.functions.iter().filter_map(move |function| {
            let name = &function.name;
            let (prefix, rest) = name.split_once('_').unwrap_or_default();
            let is_called = hooks.contains(name)
                || ["perform", "validate"].contains(&prefix)
                || prefix == "on" && self.strings.contains_key(rest)
                || mentions.iter().any(|statement| statement.names.contains(name));
            if is_called {
                return None;
            }
            let is_slip = |meant: &&str| strsim::osa_distance(&prefix.to_lowercase(), meant) <= 1;
            let roles = ["perform", "validate"].into_iter().filter(is_slip).map(|role| format!("{role}_{rest}"));
            let slips = hooks.iter().filter(|hook| strsim::osa_distance(hook, &name.to_lowercase()) <= hook.len() / 5);
            let hint = near(name, roles.chain(slips.cloned()))?;
            Some(Problem::new(&*script.module.file, function.line, format!("nothing calls `{name}`{hint}")))
        })
    }

    /// In edition 1, a player's own actions are offered to everyone.
    fn open_actions<'a>(
        &self,
        name: &str,
        script: &'a Script,
        mentions: &'a [Mentions],
    ) -> impl Iterator<Item = Problem> + use<'a> {
        let player = self.world.templates.get(&self.world.player).filter(|_| self.world.edition == 1);
        let is_players = player.is_some_and(|player| player.behaviors.iter().any(|(behavior, _)| &**behavior == name));
        script.module.functions.iter().filter(move |_| is_players).filter_map(|function| {
            let action = function.name.strip_prefix("perform_")?;
            let guards = [function.name.clone(), format!("validate_{action}")];
            (!guards.iter().any(|guard| compares_asker(guard, mentions))).then(|| {
                let message = format!(
                    "any other player can make this one `{action}`, from any distance; \
                     refuse when `player != self`, or set `edition = 2` in world.toml"
                );
                Problem::new(&*script.module.file, function.line, message)
            })
        })
    }

    /// Misspelt attributes of `self`, and of the player who asked.
    fn attributes<'a>(
        &'a self,
        behavior: &'a str,
        script: &'a Script,
        statement: &'a Mentions,
    ) -> impl Iterator<Item = Problem> {
        // A library's function may be given any entity.
        let holders = self.holders.get(behavior).filter(|_| statement.file == script.module.file);
        let lends = |script: &Option<Name>| script.as_deref() == Some(behavior);
        let is_unused = !self.holders.contains_key(behavior)
            && !self.world.items.values().any(|item| lends(&item.script))
            && !self.world.effects.values().any(|effect| lends(&effect.script));
        statement.attributes.iter().filter_map(move |Attribute { line, owner, path }| {
            let (function, parameters) = statement.function.as_ref().filter(|_| !statement.rebound.contains(owner))?;
            let serves = function.starts_with("perform_") || function.starts_with("validate_");
            let message = match (parameters.iter().position(|parameter| parameter == owner)?, &path[..]) {
                // As in `hasattr(self, "mood")`.
                (_, [name]) if statement.strings.contains(name) => return None,
                // Its template may be the next thing that its author writes.
                (0, _) if is_unused => return None,
                (0, [name]) if owner == "self" => self.attribute(name, holders.map(Vec::as_slice), "this script")?,
                (1, [name]) if serves => {
                    self.attribute(name, Some(&[self.world.templates.get(&self.world.player)?]), "`player`")?
                }
                (0, [part, name]) if owner == "self" && part == behavior => {
                    let written = holders?.iter().flat_map(|template| &template.behaviors);
                    let settings = written.filter(|(name, _)| &**name == behavior).flat_map(|(_, all)| all.keys());
                    let settings: BTreeSet<_> = settings.collect();
                    let hint = near(name, &settings).filter(|_| !settings.contains(name))?;
                    format!("no template gives `{behavior}` the setting `{name}`{hint}")
                }
                _ => return None,
            };
            Some(Problem::new(&*statement.file, *line, message))
        })
    }

    fn attribute(&self, name: &str, holders: Option<&[&Template]>, behavior: &str) -> Option<String> {
        let is_property = match holders {
            Some(holders) => holders.iter().any(|it| it.properties.contains_key(name) || it.tables.contains_key(name)),
            None => self.properties.contains(name),
        };
        let built_in = || FIXED.iter().chain(&["area", "effects"]).chain(method_names(self.world.edition)).copied();
        if is_property || built_in().any(|known| known == name) || self.rules.catalog.contains(name) {
            return None;
        }
        let own = holders.into_iter().flatten().flat_map(|template| template.properties.keys()).map(|name| &**name);
        let any = self.properties.iter().copied().filter(|_| holders.is_none());
        let behaviors = self.rules.catalog.names().map(|name| &**name);
        let hint = suggest(name, own.chain(any).chain(built_in().map(|name| name as &str)).chain(behaviors));
        Some(match holders {
            Some(_) => format!("no template with {behavior} has the property `{name}`{hint}"),
            None => format!("no template has the property `{name}`{hint}"),
        })
    }

    fn arguments<'a>(&'a self, statement: &'a Mentions) -> impl Iterator<Item = Problem> {
        statement.calls.iter().flat_map(move |call| {
            let is_call = move |name: &str| match name.strip_prefix('.') {
                Some(method) => call.owner.is_some() && method == call.name,
                None => call.owner.is_none() && name == call.name,
            };
            // Strings and lists have a `count` too.
            let is_sure = call.name != "count" || matches!(call.owner.as_deref(), Some("self" | "player"));
            ARGUMENTS.iter().filter(move |(name, ..)| is_call(name)).flat_map(move |(_, position, keyword, named)| {
                call.literals(*position, keyword).iter().filter(move |_| is_sure).filter_map(|(text, line)| {
                    Some(Problem::new(&*statement.file, *line, self.check(*named, text).err()?))
                })
            })
        })
    }

    fn check(&self, named: Named, name: &str) -> Result<(), String> {
        let world = self.world;
        let is_alone = self.strings.get(name).is_none_or(|count| *count < 2);
        match named {
            Named::Template => world.check_kind(name),
            Named::ItemOrTool if world.items.values().any(|item| item.tool.as_deref() == Some(name)) => Ok(()),
            Named::Item | Named::ItemOrTool => world.item(name).map(drop),
            Named::Zone => match map_of(name) {
                zone if world.zones.contains_key(zone) => Ok(()),
                zone => Err(format!("there is no zone `{zone}`{}", suggest(zone, world.zones.keys()))),
            },
            Named::Effect if world.effects.contains_key(name) => Ok(()),
            Named::Effect => Err(format!("there is no effect `{name}`{}", suggest(name, world.effects.keys()))),
            Named::MapObject if self.map_objects.contains(name) => Ok(()),
            Named::MapObject => Err(format!("no map has an object named `{name}`{}", suggest(name, self.map_objects))),
            Named::PlayerProperty if name.contains('.') || self.properties.contains(name) => Ok(()),
            Named::PlayerProperty => {
                Err(format!("no template has the property `{name}`{}", suggest(name, &self.properties)))
            }
            Named::Skill if self.skills.contains(name) => Ok(()),
            // Scripts alone may train a skill and ask for it.
            Named::Skill => match near(name, &self.skills) {
                None if !is_alone => Ok(()),
                hint => Err(format!("no template lists the skill `{name}`{}", hint.unwrap_or_default())),
            },
            // A message may be for whoever cares to handle it, or for a `wait_for`.
            Named::Message if self.handled.contains(name) || !is_alone => Ok(()),
            Named::Message => {
                let slips = self.handled.iter().filter(|handled| strsim::osa_distance(handled, name) == 1);
                near(name, slips).map_or(Ok(()), |hint| Err(format!("no script has `on_{name}`{hint}")))
            }
        }
    }
}

/// Whether the function, or one that it calls, compares its first two parameters.
fn compares_asker(name: &str, mentions: &[Mentions]) -> bool {
    let named = |name: &str| {
        mentions.iter().rfind(|statement| statement.function.as_ref().is_some_and(|(function, _)| function == name))
    };
    let compares = |statement: &Mentions| {
        let both = statement.function.as_ref().and_then(|(_, parameters)| parameters.get(..2));
        both.is_some_and(|both| statement.comparisons.iter().any(|sides| both.iter().all(|one| sides.contains(one))))
    };
    named(name).is_some_and(|own| compares(own) || own.names.iter().filter_map(|name| named(name)).any(compares))
}
