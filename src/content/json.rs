//! JSON in which each value knows its line, for the files that clients read and the server only checks.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::problems::{Problems, Spot};

pub struct JsonFile<'a> {
    path: &'a str,
    text: &'a str,
    /// The offset of each line's end.
    breaks: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Json<'a> {
    file: &'a JsonFile<'a>,
    /// A slice of the file's text.
    text: &'a str,
}

impl<'a> JsonFile<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, breaks: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    /// Warns of a syntax error, and of the `loss` that it causes.
    pub fn root(&self, loss: &str, problems: &mut Problems) -> Option<Json<'_>> {
        // Read in full first: only that bounds how deep it nests.
        if let Err(error) = serde_json::from_str::<serde_json::Value>(self.text) {
            problems.warn(
                &Spot::new(self.path, error.line() as u32),
                format!("this is not valid JSON, so {loss}: {error}"),
            );
            return None;
        }
        Some(Json { file: self, text: self.text.trim() })
    }
}

impl<'a> Json<'a> {
    pub fn at(self) -> Spot {
        let offset = self.text.as_ptr().addr() - self.file.text.as_ptr().addr();
        Spot::new(self.file.path, self.file.breaks.partition_point(|end| *end < offset) as u32 + 1)
    }

    pub fn get<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(self.text).ok()
    }

    /// An array's items.
    pub fn items(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).ok()?;
        Some(items.into_iter().map(|item| Self { text: item.get(), ..self }).collect())
    }

    /// An object's members. Warns if `what` is anything else.
    pub fn members(self, what: &str, problems: &mut Problems) -> BTreeMap<String, Self> {
        let members = serde_json::from_str::<BTreeMap<String, &RawValue>>(self.text).unwrap_or_else(|_| {
            problems.warn(&self.at(), format!("{what} must be an object, in `{{` and `}}`"));
            BTreeMap::new()
        });
        members.into_iter().map(|(key, value)| (key, Self { text: value.get(), ..self })).collect()
    }

    /// The same, with a warning for each key that is not `known`. JSON has no comments, so `_note` and `$schema` pass.
    pub fn fields(self, what: &str, known: &[&str], problems: &mut Problems) -> BTreeMap<String, Self> {
        let members = self.members(what, problems);
        for (key, value) in
            members.iter().filter(|(key, _)| !known.contains(&key.as_str()) && !key.starts_with(['_', '$']))
        {
            let hint = problems.suggest(key, known);
            problems.warn(&value.at(), format!("{what} has no key `{key}`, so it is ignored{hint}"));
        }
        members
    }
}
