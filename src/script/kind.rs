//! A script as a kind of behavior that a template can name.

use std::sync::Arc;

use super::{
    api,
    behavior::Scripted,
    handlers::Script,
    python::{Dialect, Library, Module},
};
use crate::{
    entity::{BadSetting, Kind, Prepared},
    model::{Definitions, Map, Problem},
};

/// A file with all that it imports, as a script of this edition may write it.
pub fn link(file: &str, source: &str, edition: u32, library: &Library) -> Result<Module, Vec<Problem>> {
    let no_global = Some("each call starts the file afresh, so keep this in a property");
    Module::link(file, source, &Dialect { functions: api::names(edition), no_global }, library)
}

pub fn compile(
    name: &str,
    file: &str,
    source: &str,
    edition: u32,
    library: &Library,
) -> Result<Arc<Script>, Vec<Problem>> {
    Script::new(name, link(file, source, edition, library)?, source, edition).map(Arc::new)
}

impl Kind for Arc<Script> {
    fn name(&self) -> &str {
        &self.name
    }

    fn prepare(&self, written: &Map, _: &Definitions) -> Result<Prepared, BadSetting> {
        Ok(Prepared::of::<Scripted>(self.clone(), written.clone()))
    }

    fn takes_any_setting(&self) -> bool {
        true
    }
}
