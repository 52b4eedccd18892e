//! A Python file's text, its lines, and its syntax tree.

use ruff_python_ast::{
    AnyNodeRef, Stmt,
    visitor::source_order::{SourceOrderVisitor, TraversalSignal},
};
use ruff_text_size::{Ranged, TextSize};

use crate::model::{Name, Problem};

pub const MAX_SCRIPT_BYTES: usize = 256 << 10;
pub const MAX_SYNTAX_DEPTH: usize = 150;

pub struct Source {
    pub file: Name,
    pub text: String,
    /// Where each line ends, but for blank ones at the end.
    breaks: Vec<usize>,
}

impl Source {
    pub fn new(file: Name, text: String) -> Self {
        let breaks = text.trim_end().match_indices('\n').map(|(at, _)| at).collect();
        Self { file, text, breaks }
    }

    pub fn line(&self, at: TextSize) -> u32 {
        self.breaks.partition_point(|end| *end < at.to_usize()) as u32 + 1
    }

    pub fn problem(&self, (at, message): (TextSize, String)) -> Problem {
        Problem::new(&*self.file, self.line(at), message)
    }

    pub fn check_size(&self) -> Result<(), Problem> {
        if self.text.len() > MAX_SCRIPT_BYTES {
            return Err(Problem::new(&*self.file, 1, format!("a Python file may be at most {MAX_SCRIPT_BYTES} bytes")));
        }
        Ok(())
    }

    /// Its top-level statements, if they are shallow enough for the passes that recurse.
    pub fn parse(&self) -> Result<Vec<Stmt>, Problem> {
        let body = self.reparse()?;
        let mut depth = Depth::default();
        depth.visit_body(&body);
        match depth.too_deep {
            Some(at) => Err(self.problem((at, format!("code may nest at most {MAX_SYNTAX_DEPTH} deep")))),
            None => Ok(body),
        }
    }

    /// For a text that [`Self::parse`] has taken once.
    pub fn reparse(&self) -> Result<Vec<Stmt>, Problem> {
        let parsed = ruff_python_parser::parse_module(&self.text)
            .map_err(|error| self.problem((error.location.start(), format!("SyntaxError: {}", error.error))))?;
        Ok(parsed.into_suite().into_iter().collect())
    }
}

/// Finds the first place that nests too deep.
#[derive(Default)]
struct Depth {
    depth: usize,
    too_deep: Option<TextSize>,
}

impl<'a> SourceOrderVisitor<'a> for Depth {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        self.depth += 1;
        if self.depth <= MAX_SYNTAX_DEPTH {
            return TraversalSignal::Traverse;
        }
        self.too_deep.get_or_insert(node.start());
        TraversalSignal::Skip
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.depth -= 1;
    }
}
