//! Gathers a run's problems and warnings, each once.

use std::{collections::BTreeSet, sync::Arc};

use crate::model::{Problem, suggest};

/// The most problems that one run reports, and the most warnings.
pub const MAX_PROBLEMS: usize = 1000;

/// After this many problems no more near names are looked for, since each search reads every name.
const MAX_SUGGESTIONS: usize = 100;

/// Where a key is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    pub file: Arc<str>,
    pub line: u32,
    /// How many templates lie above the one that wrote it.
    pub generation: usize,
}

impl Spot {
    pub fn new(file: &str, line: u32) -> Self {
        Self { file: file.into(), line, generation: 0 }
    }
}

#[derive(Default)]
pub struct Problems {
    errors: Capped,
    warnings: Capped,
    raised: usize,
}

#[derive(Default)]
struct Capped {
    found: BTreeSet<Problem>,
    overflowed: bool,
}

impl Capped {
    fn insert(&mut self, problem: Problem) {
        if self.found.len() < MAX_PROBLEMS {
            self.found.insert(problem);
        } else {
            self.overflowed |= !self.found.contains(&problem);
        }
    }

    fn into_vec(self, noun: &str) -> Vec<Problem> {
        let mut all: Vec<_> = self.found.into_iter().collect();
        if let Some(last) = all.last().filter(|_| self.overflowed) {
            let message = format!("there are more than {MAX_PROBLEMS} {noun}; mend these to see the rest");
            all.push(Problem::new(&last.file, last.line, message));
        }
        all
    }
}

impl Problems {
    pub fn add(&mut self, at: &Spot, message: impl Into<String>) {
        self.extend([Problem::new(&*at.file, at.line, message)]);
    }

    /// Tells of a likely slip that does not stop the world from loading.
    pub fn warn(&mut self, at: &Spot, message: impl Into<String>) {
        self.warn_all([Problem::new(&*at.file, at.line, message)]);
    }

    pub fn warn_all(&mut self, warnings: impl IntoIterator<Item = Problem>) {
        warnings.into_iter().for_each(|warning| self.warnings.insert(warning));
    }

    /// By file, then by line.
    pub fn take_warnings(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.warnings).into_vec("warnings")
    }

    /// How many problems were added, repeats too: a change in it tells that a step found something.
    pub fn raised(&self) -> usize {
        self.raised
    }

    pub fn is_full(&self) -> bool {
        self.errors.overflowed
    }

    /// [`suggest`], for long lists of names.
    pub fn suggest(&self, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let found = self.errors.found.len() + self.warnings.found.len();
        if found < MAX_SUGGESTIONS { suggest(name, known) } else { String::new() }
    }

    /// By file, then by line.
    pub fn into_vec(self) -> Vec<Problem> {
        self.errors.into_vec("problems")
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        for problem in problems {
            self.raised += 1;
            self.errors.insert(problem);
        }
    }
}
