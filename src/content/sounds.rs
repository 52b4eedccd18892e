//! Checks `art/sounds.json`. Only clients read it, so whatever is wrong with it is a warning.

use std::io::ErrorKind;

use super::{
    assets::SOUNDS,
    json::{Json, JsonFile},
    problems::{Problems, Spot},
    source::MAX_FILE_BYTES,
};
use crate::model::{Definitions, Folder, suggest};

const FILE: &str = "art/sounds.json";
const PARTS: [&str; 3] = ["sounds", "events", "zones"];
const EVENTS: [&str; 10] = ["chat", "die", "gain", "hit", "hurt", "level", "question", "refused", "step", "work"];

pub fn check(folder: &Folder, world: &Definitions, problems: &mut Problems) {
    let text = match folder.read_text(FILE, MAX_FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return,
        Err(error) => return problems.warn(&Spot::new(FILE, 1), format!("no sound can play: {error}")),
        Ok(text) => text,
    };
    let file = JsonFile::new(FILE, &text);
    let Some(root) = file.root("no sound can play", problems) else { return };
    let parts = root.fields("this file", &PARTS, problems);
    for (part, entries) in PARTS.into_iter().filter_map(|part| Some((part, parts.get(part)?))) {
        for (name, entry) in entries.members(&format!("`{part}`"), problems) {
            if let Err(fault) = check_name(part, &name, world).and_then(|()| check_entry(entry, folder, problems)) {
                problems.warn(&entry.at(), format!("`{name}` cannot play: {fault}"));
            }
        }
    }
}

fn check_name(part: &str, name: &str, world: &Definitions) -> Result<(), String> {
    let (event, template) = name.split_once('.').map_or((name, None), |(event, template)| (event, Some(template)));
    match part {
        "zones" if !world.zones.contains_key(name) => {
            Err(format!("there is no such zone{}", suggest(name, world.zones.keys())))
        }
        "events" if !EVENTS.contains(&event) => Err(format!("the events are {}", EVENTS.join(", "))),
        "events" => template.map_or(Ok(()), |template| world.check_kind(template)),
        _ => Ok(()),
    }
}

fn check_entry(entry: Json, folder: &Folder, problems: &mut Problems) -> Result<(), String> {
    if let Some(file) = entry.get::<String>() {
        return check_file(&file, folder);
    }
    let fields = entry.fields("a sound that is not a file's name", &["file", "volume"], problems);
    if fields.get("volume").is_some_and(|volume| volume.get().is_none_or(|volume: f64| !(0.0..=1.0).contains(&volume)))
    {
        return Err("`volume` must be from 0 to 1".into());
    }
    let files = fields.get("file").and_then(|file| file.get().or_else(|| Some(vec![file.get()?])));
    let files: Vec<String> = files.ok_or("`file` must be a file's name, or a list of them")?;
    files.iter().try_for_each(|file| check_file(file, folder))
}

fn check_file(file: &str, folder: &Folder) -> Result<(), String> {
    if !file.rsplit_once('.').is_some_and(|(_, end)| SOUNDS.contains(&&*end.to_lowercase())) {
        return Err(format!("`{file}` must end in one of {}", SOUNDS.join(", ")));
    }
    if folder.has(&format!("art/{file}")) { Ok(()) } else { Err(format!("there is no `art/{file}`")) }
}
