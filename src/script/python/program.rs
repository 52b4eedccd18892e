//! Some of a file's statements, with the glue that they need and a call of one function, compiled.

use std::{collections::BTreeSet, sync::Arc};

use monty::MontyRun;
use monty_types::{CompileOptions, MontyException};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{bridge::tidy, glue, names::Names, rename::restore};
use crate::model::{Name, Problem};

/// In the order that `run::start` gives them.
const INPUTS: [&str; 4] = ["_dm_args", "_dm_named", "_dm_tick", "_dm_held"];

pub const MAX_FAULT_BYTES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Lists and maps that are read from the host are copies.
    Plain,
    /// Changes inside the host's own lists and maps are written back.
    Holding,
    /// As `Holding`, and the host's tables work as dicts do.
    Tables,
    /// The result is `[what it returned, its first argument afterwards]`.
    Editing,
}

impl Mode {
    pub(super) const COUNT: usize = 4;

    pub(super) fn holds(self) -> bool {
        matches!(self, Self::Holding | Self::Tables)
    }
}

/// One top-level statement, rewritten.
pub struct Piece<'a> {
    pub file: &'a Name,
    pub line: u32,
    pub text: &'a str,
    pub names: &'a Names,
}

/// The function to call.
pub struct Entry<'a> {
    pub name: &'a str,
    pub line: u32,
    /// Whether its result may be more than a literal.
    pub returns: bool,
}

pub struct Program {
    /// It is not `Sync`, so each run locks it for as long as a copy takes.
    pub runner: Mutex<MontyRun>,
    pub code: Arc<Code>,
}

/// What all runs of a program share, and a paused one keeps alive through a reload.
#[derive(Serialize, Deserialize)]
pub struct Code {
    pub file: Name,
    /// Blamed for a fault that has no line.
    pub line: u32,
    pub holding: bool,
    /// The compiled program, serialized. It is most of every dump, so dumps leave it out.
    pub image: Vec<u8>,
    /// For each statement, its first line in the program, and its file and line as written.
    origins: Vec<(u32, Name, u32)>,
    /// The program's first line after them.
    end: u32,
}

impl Program {
    pub fn new(file: &Name, pieces: &[Piece], entry: Option<Entry>, mode: Mode) -> Result<Self, Problem> {
        let call = entry.as_ref().map_or("None".into(), |entry| format!("{}(*_dm_args, **_dm_named)", entry.name));
        let result =
            if entry.as_ref().is_some_and(|entry| entry.returns) { format!("_dm_weigh({call})") } else { call };
        let ending = match mode {
            Mode::Plain => result,
            Mode::Holding | Mode::Tables => format!("_dm_0 = {result}\n_dm_store(_dm_weigh(_dm_held))\n_dm_0"),
            Mode::Editing => format!("[{result}, _dm_weigh(_dm_args[0])]"),
        };
        let body: String = pieces.iter().flat_map(|piece| [piece.text, "\n"]).chain([&*ending]).collect();
        let glue = glue::needed_by(&body).replace("_dm_classes", &classes(pieces));

        let (mut origins, mut end) = (Vec::new(), glue.matches('\n').count() as u32 + 1);
        for piece in pieces {
            origins.push((end, piece.file.clone(), piece.line));
            end += piece.text.matches('\n').count() as u32 + 1;
        }
        let line = entry.map_or(1, |entry| entry.line);
        let mut code = Code { file: file.clone(), line, holding: mode.holds(), image: Vec::new(), origins, end };
        let inputs = INPUTS.map(String::from).into();
        let runner = MontyRun::new(glue + &body, file, inputs, CompileOptions::default())
            .map_err(|error| code.unsupported(&error))?;
        code.image = postcard::to_allocvec(&runner).unwrap_or_default();
        Ok(Self { runner: runner.into(), code: Arc::new(code) })
    }
}

/// The names of the program's classes, and all that their fields could be called, as Python. The interpreter
/// cannot list an object's fields.
fn classes(pieces: &[Piece]) -> String {
    let names = || pieces.iter().map(|piece| piece.names);
    let classes: BTreeSet<_> = names().flat_map(|names| &names.classes).collect();
    let members = names().filter(|names| !names.classes.is_empty()).flat_map(|names| &names.locals);
    let fields: BTreeSet<_> = members.chain(names().flat_map(|names| &names.attributes)).collect();
    if classes.is_empty() { "((), ())".into() } else { serde_json::json!([classes, fields]).to_string() }
}

impl Code {
    fn origin(&self, line: u32) -> Option<(&Name, u32)> {
        let at = self.origins.partition_point(|(first, ..)| *first <= line).checked_sub(1)?;
        let (first, file, written) = &self.origins[at];
        (line < self.end).then_some((file, written + line - first))
    }

    /// Blames the innermost line that the user wrote, and mentions the outermost.
    pub fn fault(&self, error: &MontyException, message: &str) -> Problem {
        let mut places = error.traceback().iter().filter_map(|frame| self.origin(frame.start.line));
        let (file, line) = places.next_back().unwrap_or((&self.file, self.line));
        let mut message = restore(&tidy(&message[..message.floor_char_boundary(MAX_FAULT_BYTES)]));
        match places.next().filter(|outer| *outer != (file, line)) {
            Some((outer, line)) if outer == file => message += &format!(" (called from line {line})"),
            Some((outer, line)) => message += &format!(" (called from {outer}:{line})"),
            None => {}
        }
        Problem::new(&**file, line, message)
    }

    fn unsupported(&self, error: &MontyException) -> Problem {
        match error.message().and_then(|message| message.split_once("does not yet support ")) {
            Some((_, what)) => self.fault(error, &format!("this Python does not have {what}")),
            None => self.fault(error, &error.summary()),
        }
    }
}
