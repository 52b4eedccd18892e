//! What is known of a world before anyone plays it: where things are, and what its scripts take and say.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    finding::Kind,
    game::{Game, TEST_SEED},
};
use crate::{
    content::Content,
    model::{Definitions, Id, Listed, Name, Refusal, Template, Tile},
    script::{
        Script,
        python::{Function, trace},
    },
};

/// Past this many of a template in one zone, bots treat them as one.
const MOST_TOLD_APART: usize = 30;

/// Something worth a visit, or several that are alike.
pub struct Landmark {
    pub template: Name,
    pub members: Vec<(Id, Tile)>,
}

pub struct Guide {
    pub content: Arc<Content>,
    /// Every entity of a fresh world, with its template.
    pub placed: BTreeMap<Id, Name>,
    pub landmarks: BTreeMap<Name, Vec<Landmark>>,
    /// The short strings in each script, which its arguments may have to match.
    pub strings: BTreeMap<Name, Vec<String>>,
    /// Each Python file's lines.
    sources: BTreeMap<Name, Vec<String>>,
}

impl Guide {
    pub fn new(content: Arc<Content>) -> Result<Self, Refusal> {
        let entities = Game::start(&content, TEST_SEED)?.sim.all(None, None)?;
        let scripts = || content.scripts.by_name.iter();
        let strings = scripts().map(|(name, script)| {
            let strings = script.module.mentions().into_iter().flat_map(|statement| statement.strings);
            (name.clone(), strings.filter(|text| text.len() <= 32).collect::<BTreeSet<_>>().into_iter().collect())
        });
        let sources = scripts().flat_map(|(_, script)| script.module.sources());
        let mut guide = Self {
            placed: entities.iter().map(|entity| (entity.id, entity.template.clone())).collect(),
            landmarks: BTreeMap::new(),
            strings: strings.collect(),
            sources: sources.map(|(file, text)| (file.clone(), text.lines().map(String::from).collect())).collect(),
            content: content.clone(),
        };
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for Listed { id, template, zone, x, y, state } in entities {
            if state.contains_key("interaction") || guide.is_stepped_on(&template) {
                alike.entry((zone, template)).or_default().push((id, Tile::new(x, y)));
            }
        }
        for ((zone, template), members) in alike {
            let differ = guide.is_stepped_on(&template) || guide.scripts_of(&template).next().is_some();
            let size = if differ && members.len() <= MOST_TOLD_APART { 1 } else { members.len() };
            let groups =
                members.chunks(size).map(|group| Landmark { template: template.clone(), members: group.into() });
            guide.landmarks.entry(zone).or_default().extend(groups);
        }
        Ok(guide)
    }

    pub fn world(&self) -> &Definitions {
        &self.content.rules.definitions
    }

    pub fn template(&self, name: &str) -> Option<&Template> {
        self.world().templates.get(name)
    }

    pub fn scripts_of(&self, template: &str) -> impl Iterator<Item = (&Name, &Script)> {
        let behaviors = self.template(template).into_iter().flat_map(|template| &template.behaviors);
        behaviors.filter_map(|(name, _)| Some((name, &**self.content.scripts.by_name.get(name)?)))
    }

    /// The script that serves a request to a template, and its `perform_`.
    pub fn handler(&self, template: &str, request: &str) -> Option<(&Name, &Function)> {
        self.scripts_of(template).find_map(|(name, script)| {
            let mut functions = script.module.functions.iter();
            Some((name, functions.find(|function| function.name.strip_prefix("perform_") == Some(request))?))
        })
    }

    /// Whether coming near is what sets it off, as with a portal or a trap.
    pub fn is_stepped_on(&self, template: &str) -> bool {
        let mut functions = self.scripts_of(template).flat_map(|(_, script)| &script.module.functions);
        let mut behaviors = self.template(template).into_iter().flat_map(|template| &template.behaviors);
        behaviors.any(|(name, _)| &**name == "portal") || functions.any(|function| function.name == "on_appear")
    }

    pub fn text(&self, (file, line): &trace::Line) -> &str {
        self.sources.get(file).and_then(|lines| lines.get(*line as usize - 1)).map_or("", String::as_str)
    }

    /// Of the lines that ran, the first that holds one of the words, or else the last.
    pub fn blame(&self, lines: &[trace::Line], words: &[&str]) -> trace::Line {
        let holding = words.iter().find_map(|word| lines.iter().find(|line| self.text(line).contains(word)));
        holding.or(lines.last()).cloned().unwrap_or(("world.toml".into(), 1))
    }

    /// Whether the function that holds the line, or a comment just above it, says `# playtest: allow KIND`.
    pub fn allows<'a>(&self, lines: impl IntoIterator<Item = &'a trace::Line>, kind: Kind) -> bool {
        lines.into_iter().any(|line| self.is_marked(line, kind.name()))
    }

    fn is_marked(&self, (file, line): &trace::Line, kind: &str) -> bool {
        let Some((above, below)) = self.sources.get(file).and_then(|lines| lines.split_at_checked(*line as usize))
        else {
            return false;
        };
        let is_inside = |text: &&String| text.is_empty() || text.starts_with([' ', '\t', ')']);
        let (head, body) = above.split_at(above.len() - above.iter().rev().take_while(is_inside).count());
        let heading = head.iter().rev().enumerate().take_while(|(up, text)| *up == 0 || text.starts_with(['#', '@']));
        let mut function = heading.map(|(_, text)| text).chain(body).chain(below.iter().take_while(is_inside));
        function.any(|text| {
            let kinds = text.split_once("# playtest: allow ").map_or("", |(_, kinds)| kinds);
            kinds.split([',', ' ', '.', ':']).any(|allowed| allowed == kind)
        })
    }
}
