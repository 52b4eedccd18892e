//! The text of one Tiled file: its lines, its format, and the paths that it names.

use super::limits::{MAX_XML_ATTRIBUTES, MAX_XML_MARKUP};
use crate::model::Problem;

/// Line numbers are kept for one byte in this many.
const BLOCK: usize = 256;

pub struct Source {
    pub file: String,
    pub(super) text: String,
    block_lines: Vec<u32>,
}

impl Source {
    pub fn new(file: String, text: String) -> Self {
        let mut block_lines = vec![1];
        for block in text.as_bytes().chunks(BLOCK) {
            block_lines.push(block_lines[block_lines.len() - 1] + line_breaks(block));
        }
        Self { file, text, block_lines }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.block_lines[offset / BLOCK] + line_breaks(&self.text.as_bytes()[offset / BLOCK * BLOCK..offset])
    }

    /// The line on which a slice of this text starts.
    pub fn line_of(&self, slice: &str) -> u32 {
        self.line_at(slice.as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// Refuses what would cost the parser far more than the file's size.
    fn check_xml(&self) -> Result<(), Problem> {
        let markup = || self.text.bytes().filter(|byte| matches!(byte, b'<' | b'=')).count();
        if self.text.len() > MAX_XML_MARKUP && markup() > MAX_XML_MARKUP {
            let advice = "save its tile layers as CSV or Base64";
            return Err(self.problem(1, format!("this has more than {MAX_XML_MARKUP} tags and attributes; {advice}")));
        }
        // Old maps have a DOCTYPE, but Tiled never declares entities, and they can expand far beyond the file's size.
        if self.text.contains("<!DOCTYPE")
            && let Some(offset) = self.text.find("<!ENTITY")
        {
            return Err(self.problem(self.line_at(offset), "XML entity declarations are not supported".into()));
        }
        let crowded = self.text.split('<').find(|tag| attribute_count(tag) > MAX_XML_ATTRIBUTES);
        if let Some(place) = crowded.or_else(|| self.text.matches("xmlns").nth(MAX_XML_ATTRIBUTES)) {
            let message =
                format!("a tag may have at most {MAX_XML_ATTRIBUTES} attributes, and a file as many namespaces");
            return Err(self.problem(self.line_of(place), message));
        }
        Ok(())
    }

    pub fn xml(&self) -> Result<roxmltree::Document<'_>, Problem> {
        self.check_xml()?;
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        roxmltree::Document::parse_with_options(&self.text, options).map_err(|error| {
            let line = match error {
                roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                    self.line_at(self.text.trim_end().len())
                }
                _ => error.pos().row,
            };
            self.problem(line, format!("this is not valid XML: {error}"))
        })
    }

    pub(super) fn problem(&self, line: u32, message: String) -> Problem {
        Problem::new(&self.file, line, message)
    }

    /// A path written in this file, from the folder's root.
    pub fn resolve(&self, path: &str) -> String {
        normalised(&if is_absolute(path) { path.into() } else { format!("{}/../{path}", self.file) })
    }
}

/// The quoted values before the `>` that ends a tag.
fn attribute_count(tag: &str) -> usize {
    let (mut bytes, mut count) = (tag.bytes(), 0);
    while let Some(quote @ (b'"' | b'\'')) = bytes.find(|byte| matches!(byte, b'"' | b'\'' | b'>')) {
        count += usize::from(bytes.any(|byte| byte == quote));
    }
    count
}

pub fn line_breaks(text: &[u8]) -> u32 {
    text.iter().filter(|byte| **byte == b'\n').count() as u32
}

/// Starts at the root, a drive or a URL scheme.
fn is_absolute(path: &str) -> bool {
    path.split(['/', '\\']).next().is_some_and(|first| first.is_empty() || first.ends_with(':'))
}

/// Whether a [`normalised`] path leads out of the folder that it starts in.
pub fn is_outside(path: &str) -> bool {
    is_absolute(path) || path.split('/').next() == Some("..")
}

/// With `/` between folders, and `..` only at the start.
pub fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with(['/', '\\']) { "/" } else { "" }, parts.join("/"))
}
