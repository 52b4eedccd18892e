//! All that a script can call. A new call is a function in one of these files, and a line in a table here.

mod attributes;
mod basics;
mod chat;
pub mod commit;
mod elements;
mod ground;
pub mod items;
mod kit;
mod natives;
mod notify;
mod panels;
pub mod remote;
mod sanctions;
mod stats;
mod tables;

use std::sync::LazyLock;

pub use attributes::FIXED;

use super::{
    python::{Arguments, Data, Raise, Target},
    scene::{Answer, Scene},
    task::Wait,
};
use crate::{
    model::{Id, one_line},
    script::python::{Host, Reply},
};

type Function = fn(&mut Scene, &mut Arguments) -> Answer;
type Method = fn(&mut Scene, Id, &mut Arguments) -> Answer;

/// Each with the edition that it came in.
const FUNCTIONS: &[(&str, u32, Function)] = &[
    ("ask", 1, basics::ask),
    ("entity", 1, basics::entity),
    ("exchange", 1, commit::exchange),
    ("find", 1, basics::find),
    ("grant_xp", 1, natives::grant_xp),
    ("heal", 1, natives::heal),
    ("hurt", 1, natives::hurt),
    ("now", 1, basics::now),
    ("random_int", 1, basics::random_int),
    ("send", 1, basics::send),
    ("sleep", 1, basics::sleep),
    ("spawn", 1, basics::spawn),
    ("teleport", 1, natives::teleport),
    ("tell", 1, chat::tell),
    ("wait_for", 1, basics::wait_for),
    ("call", 2, remote::call),
    ("character", 2, remote::character),
    ("population", 2, natives::population),
    ("post", 2, remote::post),
    ("put", 2, tables::put),
    ("service", 2, remote::service),
    ("affect", 2, stats::affect),
    ("ban", 2, sanctions::ban),
    ("mute", 2, sanctions::mute),
    ("change", 2, commit::change),
    ("commit", 2, commit::commit),
    ("create", 2, commit::create),
    ("cure", 2, stats::cure),
    ("hide", 2, panels::hide),
    ("is_a", 2, kit::is_a),
    ("is_open", 2, ground::is_open),
    ("item_entry", 2, panels::item_entry),
    ("item_info", 2, items::item_info),
    ("kit_setting", 2, kit::kit_setting),
    ("kit_text", 2, kit::kit_text),
    ("new_item", 2, items::new_item),
    ("notify", 2, notify::notify),
    ("paint", 2, ground::paint),
    ("play", 2, panels::play),
    ("random_tile", 2, ground::random_tile),
    ("remove", 2, commit::remove),
    ("show", 2, panels::show),
    ("tile", 2, ground::tile),
    ("transfer", 2, commit::transfer),
];

/// The decorators of the second edition, which only mark a handler.
const MARKS: &[&str] = &["hidden", "public", "when_dead"];

#[derive(PartialEq)]
enum On {
    Any,
    /// Only `self` has it.
    Own,
}

const METHODS: &[(&str, u32, On, Method)] = &[
    ("after", 1, On::Own, basics::after),
    ("count", 1, On::Any, items::count),
    ("despawn", 1, On::Own, basics::despawn),
    ("distance_to", 1, On::Any, basics::distance_to),
    ("equipped", 1, On::Any, items::equipped),
    ("interrupt", 1, On::Own, basics::interrupt),
    ("level", 1, On::Any, natives::level),
    ("nearby", 1, On::Own, basics::nearby),
    ("say", 1, On::Own, basics::say),
    ("walk", 1, On::Own, natives::walk),
    ("equip", 2, On::Own, items::equip),
    ("every", 2, On::Own, basics::every),
    ("may_chat", 2, On::Own, chat::may_chat),
    ("items", 2, On::Any, items::items),
    ("stat", 2, On::Any, stats::stat),
    ("unequip", 2, On::Own, items::unequip),
    ("xp", 2, On::Any, natives::xp),
];

/// The names that a script of an edition can use without defining them.
pub fn names(edition: u32) -> &'static [&'static str] {
    static NAMES: LazyLock<[Vec<&str>; 2]> = LazyLock::new(|| {
        let functions =
            |edition| FUNCTIONS.iter().filter(move |(_, since, _)| *since <= edition).map(|(name, ..)| *name);
        [functions(1).collect(), functions(2).chain(MARKS.iter().copied()).collect()]
    });
    &NAMES[usize::from(edition >= 2)]
}

pub fn method_names(edition: u32) -> &'static [&'static str] {
    static NAMES: LazyLock<[Vec<&str>; 2]> = LazyLock::new(|| {
        [1, 2]
            .map(|edition| METHODS.iter().filter(|(_, since, ..)| *since <= edition).map(|(name, ..)| *name).collect())
    });
    &NAMES[usize::from(edition >= 2)]
}

impl Host for Scene<'_, '_, '_> {
    type Wait = Wait;

    fn call(&mut self, target: Option<&Target>, call: &mut Arguments) -> Result<Reply<Wait>, Raise> {
        let (name, edition) = (call.function.as_str(), self.edition());
        match target {
            None => match FUNCTIONS.iter().find(|(known, since, _)| *known == name && *since <= edition) {
                Some((.., function)) => function(self, call),
                None => Err(Raise::Runtime(format!("the name `{name}` has no value yet"))),
            },
            Some(target @ Target::Entity(id)) => {
                match METHODS.iter().find(|(known, since, ..)| *known == name && *since <= edition) {
                    Some((_, _, on, method)) if *on == On::Any || *id == self.cx.id() => method(self, *id, call),
                    Some(_) => Err(Raise::Attribute(format!("only `self` can {name}(); `send` others a message"))),
                    None => Err(Raise::Type(format!(
                        "`{name}` is {}, which cannot be called",
                        self.get(target, name)?.describe()
                    ))),
                }
            }
            Some(target @ Target::Part(_, table)) if self.is_table(target) => tables::method(self, table, call),
            Some(_) => Err(Raise::Attribute(format!("a behavior has no method `{name}`"))),
        }
    }

    fn is_brief(&self, wait: &Wait) -> bool {
        wait.holds_answer() || wait.deadline().is_some_and(|until| until <= self.cx.now() + 1000)
    }

    fn get(&mut self, target: &Target, name: &str) -> Result<Data, Raise> {
        match target {
            Target::Part(_, table) if self.is_table(target) => tables::get(self, table, name),
            _ => self.attribute(target, name, method_names(self.edition())),
        }
    }

    fn set(&mut self, target: &Target, name: &str, value: Data) -> Result<(), Raise> {
        match target {
            Target::Part(_, table) if self.is_table(target) => tables::set(self, table, name, value),
            _ => self.assign(target, name, value),
        }
    }

    fn owns(&self, target: &Target) -> bool {
        self.is_own(target)
    }

    fn print(&mut self, line: &str) {
        log::info!("{} ({} {}): {}", self.cx.settings().module.file, self.cx.template(), self.cx.id(), one_line(line));
    }
}
