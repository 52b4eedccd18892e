//! Replaces parts of a text, from the inside out, and keeps its number of lines.

use std::collections::BTreeMap;

use ruff_text_size::{Ranged, TextRange, TextSize};

pub struct Edits<'a> {
    pub text: &'a str,
    /// Replacements by where they start. They never overlap: an outer one swallows those inside it.
    pending: BTreeMap<TextSize, (TextSize, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, pending: BTreeMap::new() }
    }

    /// The node's text, with the edits inside it applied and forgotten.
    pub fn take(&mut self, node: impl Ranged) -> String {
        let (mut text, mut at) = (String::new(), node.start());
        for (start, (end, replacement)) in self.pending.extract_if(node.start()..node.end(), |_, _| true) {
            text.push_str(&self.text[TextRange::new(at, start)]);
            text.push_str(&replacement);
            at = end;
        }
        text + &self.text[TextRange::new(at, node.end())]
    }

    /// The line breaks that the node has and `text` lacks.
    pub fn lost_lines(&self, node: impl Ranged, text: &str) -> String {
        "\n".repeat(self.text[node.range()].matches('\n').count().saturating_sub(text.matches('\n').count()))
    }

    /// For text whose lines are made up for elsewhere.
    pub fn replace(&mut self, node: impl Ranged, text: String) {
        self.pending.insert(node.start(), (node.end(), text));
    }

    pub fn put(&mut self, node: impl Ranged, text: String) {
        let lost = self.lost_lines(node.range(), &text).len();
        // Only a statement or a target loses lines, and a continuation is good after either.
        self.replace(node, text + &" \\\n".repeat(lost) + if lost > 0 { " " } else { "" });
    }

    pub fn wrap(&mut self, node: impl Ranged + Copy, before: &str, after: &str) {
        let text = self.take(node);
        self.put(node, format!("{before}{text}{after}"));
    }
}
