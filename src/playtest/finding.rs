//! What a playtest reports, and the words for it.

use serde::Serialize;

use super::game::Counts;
use crate::script::python::trace::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Fault,
    Race,
    Crash,
    Loop,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["fault", "race", "crash", "loop"][self as usize]
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub file: String,
    pub line: u32,
    pub message: String,
    /// A file for `tests/`, which fails until the world is mended.
    pub test: String,
}

impl Finding {
    pub fn new(kind: Kind, (file, line): Line, message: String, test: String) -> Self {
        Self { kind, file: file.to_string(), line, message, test }
    }
}

/// What a line that moves items holds.
pub const MOVES_ITEMS: [&str; 4] = ["transfer(None", "exchange(", "commit(", "transfer("];

/// "3 log and 10 coin".
pub fn list_goods(goods: &Counts) -> String {
    let parts: Vec<_> = goods.iter().map(|(item, count)| format!("{} {item}", count.abs())).collect();
    match parts.split_last() {
        None => "nothing".into(),
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}
