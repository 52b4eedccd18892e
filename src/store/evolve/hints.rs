//! Wording for plans and problems, and where a problem points.

use crate::{content::Content, model::Problem, script::Migration};

/// Far above the size of any file that loaded.
const MAX_SEARCHED_BYTES: usize = 64 << 20;

pub fn file_of(migration: &Migration) -> String {
    format!("migrations/{}.py", migration.name())
}

pub fn entities(count: u64) -> String {
    format!("{count} saved {}", if count == 1 { "entity" } else { "entities" })
}

pub fn rows(count: u64) -> String {
    format!("{count} {}", if count == 1 { "row" } else { "rows" })
}

/// The first few, and how many more there are.
pub fn listed(all: &[String], most: usize) -> String {
    let more = if all.len() > most { format!(" and {} more", all.len() - most) } else { String::new() };
    all[..all.len().min(most)].join(", ") + &more
}

/// A name for the next migration's file.
pub fn next_migration(content: &Content) -> String {
    let numbers = content.migrations.iter().filter_map(|migration| migration.name().split('_').next()?.parse().ok());
    format!("migrations/{:04}_name.py", numbers.max().unwrap_or(0u64).saturating_add(1))
}

/// Saved data under a name that the content lacks. `kind` is `template`, `item` or `zone`.
pub fn gone(content: &Content, kind: &str, name: &str, how_many: &str) -> Problem {
    let was = if kind == "zone" {
        String::new()
    } else {
        format!("If it was renamed, put `was = \"{name}\"` on the new {kind}. ")
    };
    let message = format!(
        "the {kind} `{name}` is gone, but the database still has {how_many}. {was}To map or discard it, add {} with \
         `def migrate__names(names): names[\"{kind}s\"][\"{name}\"] = \"new_name\"`, or `= None` to delete that data",
        next_migration(content)
    );
    Problem::new("world.toml", 1, message)
}

/// Saved data in a zone that has gained or lost its `copies`.
pub fn copies_changed(content: &Content, zone: &str, how_many: &str) -> Problem {
    let now = if content.rules.definitions.copies.contains_key(zone) {
        "has `copies` now"
    } else {
        "has no `copies` any more"
    };
    let message = format!(
        "the zone `{zone}` {now}, but the database still has {how_many}. To delete that data, add {} with \
         `def migrate__names(names): names[\"zones\"][\"{zone}\"] = None`",
        next_migration(content)
    );
    in_manifest(content, ["zones", zone], message)
}

/// Points at the nearest template in the line of descent that mentions the property.
pub fn at_property(content: &Content, template: &str, property: &str, message: String) -> Problem {
    let paths = content.folder.list("templates", "toml").unwrap_or_default();
    let read = |path: String| Some((content.folder.read_text(&path, MAX_SEARCHED_BYTES).ok()?, path));
    let files: Vec<_> = paths.into_iter().filter_map(read).collect();
    let ancestors = content.rules.definitions.templates.get(template).into_iter().flat_map(|found| &found.ancestors);
    let place = [template].into_iter().chain(ancestors.map(|name| &**name)).find_map(|template| {
        files.iter().find_map(|(text, path)| Some((&**path, line_of(text, &[template, "properties", property])?)))
    });
    let (file, line) = place.unwrap_or(("world.toml", 1));
    Problem::new(file, line, message)
}

/// Points at a zone's or an item's entry in the manifest.
pub fn in_manifest(content: &Content, path: [&str; 2], message: String) -> Problem {
    let text = content.folder.read_text("world.toml", MAX_SEARCHED_BYTES).unwrap_or_default();
    Problem::new("world.toml", line_of(&text, &path).unwrap_or(1), message)
}

fn line_of(text: &str, path: &[&str]) -> Option<u32> {
    let (document, (last, above)) = (toml::de::DeTable::parse(text).ok()?, path.split_last()?);
    let table = above.iter().try_fold(document.get_ref(), |table, key| table.get(*key)?.get_ref().as_table())?;
    let (key, _) = table.iter().find(|(key, _)| key.get_ref() == last)?;
    u32::try_from(text.get(..key.span().start)?.matches('\n').count() + 1).ok()
}
