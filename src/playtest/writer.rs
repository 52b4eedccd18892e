//! Writes steps as a world's test, which does just what `game` does with them.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    guide::Guide,
    step::{NEAR, Step, Target},
};
use crate::model::{Id, Map, Name, Value, one_line};

/// Python's keywords, and the names that a test has uses for.
const TAKEN: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    world before gains kept item had nearest range min max _";

pub struct Writer<'a> {
    guide: &'a Guide,
    variables: BTreeMap<Id, String>,
    /// The lines that bind them, which come first since a later line may find other entities.
    bindings: String,
    body: String,
    depth: usize,
    joined: BTreeSet<Name>,
}

fn is_identifier(name: &str) -> bool {
    let mut letters = name.chars();
    letters.next().is_some_and(|first| first.is_ascii_alphabetic())
        && letters.all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !TAKEN.split_whitespace().any(|taken| taken == name)
}

pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::String(text) if text.len() > 40 && text.bytes().all(|byte| byte == b'x') => {
            format!("\"x\" * {}", text.len())
        }
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(key, item)| format!("{}: {}", quoted(key), literal(item))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}

/// Each with a comma before it.
pub fn keywords(args: &Map) -> String {
    if args.keys().all(|name| is_identifier(name) || name == "item") {
        args.iter().map(|(name, value)| format!(", {name}={}", literal(value))).collect()
    } else {
        format!(", **{}", literal(&args.clone().into()))
    }
}

impl<'a> Writer<'a> {
    pub fn new(guide: &'a Guide) -> Self {
        let (bindings, body) = Default::default();
        Self { guide, variables: BTreeMap::new(), bindings, body, depth: 1, joined: BTreeSet::new() }
    }

    pub fn line(&mut self, text: &str) {
        self.body += &format!("{}{text}\n", "    ".repeat(self.depth));
    }

    fn block(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(head);
        self.depth += 1;
        let before = self.body.len();
        inside(self);
        if self.body.len() == before {
            self.line("pass");
        }
        self.depth -= 1;
    }

    /// The variable that holds a player, or an entity that the world starts with.
    pub fn name(&mut self, target: &Target) -> String {
        let (id, template) = match target {
            Target::Player(name) => return name.to_string(),
            Target::Nearest(_) => return "nearest".into(),
            Target::Placed(id, template) => (id, template),
        };
        if !self.variables.contains_key(id) {
            let kin = self.guide.placed.range(..id).filter(|(_, other)| self.guide.world().is_a(other, template));
            let is_players = PLAYERS.contains(&template.trim_end_matches(|letter: char| letter.is_ascii_digit()));
            let plain = if is_identifier(template) && !is_players { template } else { "target" };
            let mut names = (1..).map(|n| if n == 1 { plain.to_owned() } else { format!("{plain}_{n}") });
            let name = names.find(|name| self.variables.values().all(|used| used != name)).unwrap_or_default();
            self.bindings += &format!("    {name} = world.all({})[{}]\n", quoted(template), kin.count());
            self.variables.insert(*id, name);
        }
        self.variables[id].clone()
    }

    fn join(&mut self, step: &Step) {
        for player in step.needs() {
            if self.joined.insert(player.clone()) {
                self.line(&format!("{player} = world.join({})", quoted(player)));
            }
        }
    }

    /// Steps that leave the same players in the world as they found there.
    pub fn repeat(&mut self, steps: &[Step], times: usize) {
        match times {
            0 => {}
            1 => self.steps(steps),
            _ => {
                steps.iter().for_each(|step| self.join(step));
                self.block(&format!("for _ in range({times}):"), |writer| writer.steps(steps));
            }
        }
    }

    pub fn steps(&mut self, mut steps: &[Step]) {
        while let Some(first) = steps.first() {
            // The run at the start that saves the most lines.
            let runs = (1..=4.min(steps.len())).map(|size| {
                let is_plain = |step: &Step| matches!(step, Step::Request { .. } | Step::Answer(..) | Step::Wait(_));
                let times = steps.chunks(size).take_while(|chunk| *chunk == &steps[..size]).count();
                (size, if steps[..size].iter().all(is_plain) { times } else { 1 })
            });
            match runs.rev().max_by_key(|(size, times)| size * (times - 1)).filter(|(_, times)| *times > 1) {
                Some((size, times)) => {
                    self.repeat(&steps[..size], times);
                    steps = &steps[size * times..];
                }
                None => {
                    self.step(first);
                    steps = &steps[1..];
                }
            }
        }
    }

    fn step(&mut self, step: &Step) {
        self.join(step);
        let line = match step {
            Step::Join(_) => return,
            Step::Leave(player) if !self.joined.remove(player) => return,
            Step::Leave(player) => format!("{player}.leave()"),
            Step::Request { player, target: None, name, args } => {
                format!("{player}.act({}{})", quoted(name), keywords(args))
            }
            Step::Request { player, target: Some(target), name, args } => {
                let line = format!("{player}.interact({}, {}{})", self.name(target), quoted(name), keywords(args));
                let Target::Nearest(template) = target else { return self.line(&line) };
                let head = format!("for nearest in {player}.nearby({NEAR}, {})[:1]:", quoted(template));
                return self.block(&head, |writer| writer.line(&line));
            }
            Step::Answer(player, value) => {
                let call = value.as_ref().map_or("decline()".into(), |value| format!("answer({})", literal(value)));
                return self.block(&format!("if {player}.asked:"), |writer| writer.line(&format!("{player}.{call}")));
            }
            Step::Wait(ms) => format!("world.advance({ms})"),
            Step::Together(steps) => return self.block("with world.together():", |writer| writer.steps(steps)),
            Step::Save => "world.save()".into(),
            Step::Crash => {
                self.joined.clear();
                "world.crash()".into()
            }
            Step::Place(player, zone, tile) => {
                format!("world.place({player}, {}, {}, {})", tile.x, tile.y, quoted(zone))
            }
            Step::Give(player, item, count) => format!("world.give({player}, {}, {count})", quoted(item)),
            Step::Set(target, property, value) => format!("{}.{property} = {}", self.name(target), literal(value)),
        };
        self.line(&line);
    }

    /// The whole file.
    pub fn finish(self, title: &str, message: &str) -> String {
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut comment = vec![String::from("#")];
        for word in one_line(message).split(' ') {
            if comment.last().is_some_and(|line| line.len() + word.len() >= 100) {
                comment.push("#".into());
            }
            comment.last_mut().into_iter().for_each(|line| *line += &format!(" {word}"));
        }
        let body = if self.body.is_empty() { "    world.advance(0)\n" } else { &self.body };
        let name = words.collect::<Vec<_>>().join("_");
        format!("{}\ndef test_{name}(world):\n{}{body}", comment.join("\n"), self.bindings)
    }
}

/// Bots' names, which are also their variables. Later ones have a number.
pub const PLAYERS: [&str; 3] = ["ann", "bob", "cyd"];
