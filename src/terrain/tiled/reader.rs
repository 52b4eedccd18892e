//! What one import keeps as it goes: the files it has met, its problems, and how much of each limit is left.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::Arc,
};

use super::{
    limits::*,
    node::{Node, quoted},
    parts::Object,
    parts::Tileset,
    source::Source,
};
use crate::model::{Folder, Problem};

/// Each image's path, with the file and line that first name it. `None` stands for those embedded in a file.
pub type Images = BTreeMap<Option<String>, (String, u32)>;

pub struct Reader<'a> {
    folder: &'a Folder,
    pub files: BTreeSet<String>,
    pub images: Images,
    pub problems: Vec<Problem>,
    /// `None` for one whose problem has been reported.
    pub templates: BTreeMap<String, Option<Arc<Object>>>,
    pub template_tilesets: BTreeMap<String, Arc<Tileset>>,
    bytes_left: usize,
    spent: [usize; 5],
    is_past_limit: bool,
}

#[derive(Clone, Copy)]
pub enum Cost {
    Files,
    Cells,
    Layers,
    Objects,
    PropertyBytes,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self {
            folder,
            files: BTreeSet::new(),
            images: Images::new(),
            problems: Vec::new(),
            templates: BTreeMap::new(),
            template_tilesets: BTreeMap::new(),
            bytes_left: MAX_MAP_BYTES,
            spent: [0; _],
            is_past_limit: false,
        }
    }

    pub fn open(&mut self, path: &str) -> Result<Source, String> {
        if path.len() > MAX_FILE_PATH {
            return Err(format!("its path is longer than {MAX_FILE_PATH} bytes"));
        }
        let text = self.folder.read_text(path, self.bytes_left).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".into(),
            io::ErrorKind::FileTooLarge => {
                self.is_past_limit = true;
                format!("a map, with its tilesets and templates, may take at most {} MiB", MAX_MAP_BYTES >> 20)
            }
            _ => error.to_string(),
        })?;
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        self.files.insert(path.into());
        Ok(Source::new(path.into(), text))
    }

    /// Opens the tileset or template that `node` names.
    pub fn follow(&mut self, node: &Node, kind: &str, path: &str) -> Result<Source, Problem> {
        self.spend(node, Cost::Files, 1)?;
        self.open(path).map_err(|why| node.problem(format!("cannot read the {kind} {}: {why}", quoted(path))))
    }

    pub fn spend(&mut self, node: &Node, cost: Cost, amount: usize) -> Result<(), Problem> {
        let (limit, what) = match cost {
            Cost::Files => (MAX_MAP_FILES, "tileset and template files"),
            Cost::Cells => (MAX_MAP_CELLS, "cells in all its tile layers"),
            Cost::Layers => (MAX_MAP_LAYERS, "layers"),
            Cost::Objects => (MAX_MAP_OBJECTS, "objects"),
            Cost::PropertyBytes => (MAX_PROPERTY_BYTES, "bytes of properties, inherited ones included"),
        };
        let spent = &mut self.spent[cost as usize];
        *spent = spent.saturating_add(amount);
        if *spent > limit {
            self.is_past_limit = true;
            return Err(node.problem(format!("a map may have at most {limit} {what}")));
        }
        Ok(())
    }

    /// Notes a problem so that reading can go on to find others, or passes it up if reading should stop.
    pub fn recover<T>(&mut self, result: Result<T, Problem>) -> Result<Option<T>, Problem> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(problem) if self.is_past_limit || self.problems.len() + 1 >= MAX_MAP_PROBLEMS => Err(problem),
            Err(problem) => {
                self.problems.push(problem);
                Ok(None)
            }
        }
    }
}
