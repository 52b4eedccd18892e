//! Finds and loads the world that a command names.

use std::{io::ErrorKind, path::Path};

use super::output::{Failure, Outcome, count, show_warnings, spinner};
use crate::{
    content::{self, Content, MANIFEST},
    entity::Catalog,
    model::{Folder, Problem, locate},
};

/// The folder at `path`, which may also name its `world.toml`.
pub fn find(path: &Path) -> Result<Folder, String> {
    let shown = path.display();
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!("there is no file or folder `{shown}`")),
        Err(error) => Err(format!("cannot read `{shown}`: {error}")),
        Ok(found) if found.is_dir() => match locate(path, MANIFEST).try_exists() {
            Ok(false) => Err(format!("`{shown}` has no {MANIFEST}, so it is not a world; `dormouse new` makes one")),
            _ => Ok(Folder::Disk(path.into())),
        },
        Ok(_) if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST)) => Ok(holding(path)),
        Ok(_) => Err(format!("`{shown}` is a file; name the folder that holds {MANIFEST}")),
    }
}

/// The folder that a file is in.
pub fn holding(file: &Path) -> Folder {
    Folder::Disk(file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")).into())
}

/// The world at `path`, or else the demo.
pub fn load(path: Option<&Path>, natives: &Catalog) -> Outcome<Content> {
    let folder = path.map_or_else(|| Ok(content::demo()), find)?;
    let loading = spinner("Loading", path.unwrap_or(Path::new("the demo")).display());
    let survey = content::survey(folder.clone(), natives);
    drop(loading);
    show_warnings(&survey.warnings, &folder);
    survey.content.map_err(|problems| rejection(&problems, &folder))
}

pub fn rejection(problems: &[Problem], folder: &Folder) -> Failure {
    Failure::with_problems(format!("found {}", count(problems.len(), "problem")), problems, folder)
}
