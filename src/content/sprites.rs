//! Checks `art/sprites.json`. Only clients read it, so whatever is wrong with it is a warning.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind,
};

use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

use super::{
    assets::Assets,
    json::{Json, JsonFile},
    problems::{Problems, Spot},
    source::MAX_FILE_BYTES,
    zones::ZoneContent,
};
use crate::{
    entity::Rules,
    model::{Definitions, Facing, Folder, Map, Name, Value},
    terrain::normalised,
};

const FILE: &str = "art/sprites.json";
const KEYS: [&str; 10] =
    ["image", "rect", "frames", "frame_ms", "facings", "mirror", "behind", "flat", "attack", "when"];
/// What the server adds to an entity's state, beside its behaviors and properties.
const ADDED_STATE: [&str; 3] = ["interaction", "effects", "stats"];
const DIRECTION: &str = "such as `south` or `northeast`";

struct World<'a> {
    folder: &'a Folder,
    assets: &'a Assets,
    definitions: &'a Definitions,
    zones: &'a BTreeMap<Name, ZoneContent>,
    /// What an entity's state may hold: every behavior and property.
    state_keys: BTreeSet<&'a str>,
}

pub fn check(
    folder: &Folder,
    assets: &Assets,
    rules: &Rules,
    zones: &BTreeMap<Name, ZoneContent>,
    problems: &mut Problems,
) {
    let definitions = &rules.definitions;
    let properties = definitions.templates.values().flat_map(|template| template.properties.keys());
    let state_keys = rules.catalog.names().chain(properties).map(|name| &**name).chain(ADDED_STATE).collect();
    let world = &World { folder, assets, definitions, zones, state_keys };
    let text = match world.folder.read_text(FILE, MAX_FILE_BYTES) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => return,
        Err(error) => return problems.warn(&Spot::new(FILE, 1), format!("cannot read `{FILE}`: {error}")),
    };
    let file = JsonFile::new(FILE, &text);
    let Some(root) = file.root("nothing gets its picture", problems) else { return };
    let fields = root.fields("this file", &["tile", "entities", "items", "worn"], problems);
    let mut checker = Checker { world, problems, sizes: BTreeMap::new() };
    checker.read(&fields, "tile", "a number above 0", |pixels: &f64| *pixels > 0.0);
    let (looks, items) = (world.looks(), world.definitions.items.keys().map(|item| item.to_string()).collect());
    let scripts = world.scripts();
    if let Some(worn) = fields.get("worn").filter(|_| world.variants().all(|it| it.get("gear") != Some(&true.into()))) {
        let message = "only its wearer sees this gear: no template has `behaviors.variant = { gear = true }`";
        checker.problems.warn(&worn.at(), message);
    }
    for (section, kind, known) in
        [("entities", "template or variant", &looks), ("items", "item", &items), ("worn", "item", &items)]
    {
        let entries = fields.get(section).map(|all| all.members(&format!("`{section}`"), checker.problems));
        for (name, entry) in entries.unwrap_or_default() {
            // A script may choose a variant, or show a picture in a panel.
            let is_chosen = || section == "entities" && scripts.contains(&name);
            if !known.contains(&name) && !is_chosen() {
                let hint = checker.problems.suggest(&name, known);
                checker.problems.warn(&entry.at(), format!("there is no {kind} `{name}` for this picture{hint}"));
            }
            entry.items().unwrap_or_else(|| vec![entry]).into_iter().for_each(|sprite| checker.sprite(sprite, None));
        }
    }
}

impl World<'_> {
    /// Each template's settings for `variant`.
    fn variants(&self) -> impl Iterator<Item = &Map> {
        let settings = self.definitions.templates.values().flat_map(|template| &template.behaviors);
        settings.filter(|(behavior, _)| &**behavior == "variant").map(|(_, settings)| settings)
    }

    /// The names that an entity's picture is looked up by.
    fn looks(&self) -> BTreeSet<String> {
        let Definitions { templates, abstracts, .. } = self.definitions;
        let defaults = self.variants().filter_map(|settings| settings.get("name"));
        let placed = self.zones.values().flat_map(|zone| &zone.placements);
        let placed = placed.filter_map(|placement| placement.set.get("variant.name"));
        let variants = defaults.chain(placed).filter_map(Value::as_str);
        templates.keys().chain(abstracts).map(|name| &**name).chain(variants).map(String::from).collect()
    }

    /// Whatever stands between two quotes in a script.
    fn scripts(&self) -> BTreeSet<String> {
        let paths = self.folder.list("scripts", "py").unwrap_or_default();
        let texts = paths.iter().filter_map(|path| self.folder.read_text(path, MAX_FILE_BYTES).ok());
        texts.flat_map(|text| text.split(['"', '\'']).map(String::from).collect::<Vec<_>>()).collect()
    }
}

struct Checker<'a> {
    world: &'a World<'a>,
    problems: &'a mut Problems,
    /// Of each image that has been looked at, if it could be told.
    sizes: BTreeMap<String, Option<(f64, f64)>>,
}

impl Checker<'_> {
    /// An attack that lists no directions has the `inherited` ones.
    fn sprite(&mut self, sprite: Json, inherited: Option<&[Facing]>) {
        let fields = sprite.fields("a sprite", &KEYS, self.problems);
        let frames = self.read(&fields, "frames", "a whole number above 0", |count: &u32| *count > 0).unwrap_or(1);
        self.read(&fields, "frame_ms", "a number above 0", |ms: &f64| *ms > 0.0);
        self.read(&fields, "flat", "true or false", |_: &bool| true);
        let directions = format!("a list of directions, {DIRECTION}");
        self.read(&fields, "behind", &directions, |_: &Vec<Facing>| true);
        let facings = self.read(&fields, "facings", &directions, |_: &Vec<Facing>| true);
        let facings = facings.as_deref().or(inherited).unwrap_or_default();
        let wanted = r#"like `{"west": "east"}`: directions that `facings` lacks, each with one that it has"#;
        self.read(&fields, "mirror", wanted, |pairs: &BTreeMap<String, Facing>| {
            let is_new =
                |name: &str| serde_json::from_value(name.into()).is_ok_and(|facing| !facings.contains(&facing));
            pairs.iter().all(|(name, shown)| is_new(name) && facings.contains(shown))
        });
        let rect = self.read(&fields, "rect", "[x, y, width, height]", |[x, y, width, height]: &[f64; 4]| {
            x.min(*y) >= 0.0 && width.min(*height) > 0.0
        });
        if !fields.contains_key("image") && sprite.get::<BTreeMap<String, Value>>().is_some() {
            self.problems.warn(&sprite.at(), "a sprite needs an `image`");
        }
        if let Some(image) = self.read(&fields, "image", "a file's name", |_: &String| true)
            && let Some((width, height)) = self.size_of(&image, &fields["image"].at())
        {
            let (columns, rows) = (f64::from(frames), facings.len().max(1) as f64);
            let size = format!("`{image}`, which is {width} by {height}");
            match rect.map(|[x, y, across, down]| (x + across * columns, y + down * rows)) {
                Some((right, bottom)) if right > width || bottom > height => {
                    let message = format!("the frames of this `rect` reach to ({right}, {bottom}), outside {size}");
                    self.problems.warn(&fields["rect"].at(), message);
                }
                None if !fields.contains_key("rect") && (width % columns, height % rows) != (0.0, 0.0) => {
                    self.problems
                        .warn(&sprite.at(), format!("{columns} by {rows} frames do not fill {size}; give a `rect`"));
                }
                _ => {}
            }
        }
        if let Some(attack) = fields.get("attack") {
            self.sprite(*attack, Some(facings));
        }
        for (test, case) in fields.get("when").map(|all| all.members("`when`", self.problems)).unwrap_or_default() {
            self.test(&test, &case.at());
            self.sprite(case, None);
        }
    }

    fn test(&mut self, test: &str, at: &Spot) {
        let Some((path, _)) = test.split_once('=') else {
            return self
                .problems
                .warn(at, format!("`{test}` must be a path and a value, such as `resource.state=depleted`"));
        };
        let (head, known) = (path.split('.').next().unwrap_or(path).trim(), &self.world.state_keys);
        if !known.contains(head) {
            let hint = self.problems.suggest(head, known);
            self.problems.warn(at, format!("`{test}` never holds: there is no behavior or property `{head}`{hint}"));
        }
    }

    fn read<T: DeserializeOwned>(
        &mut self,
        fields: &BTreeMap<String, Json>,
        key: &str,
        wanted: &str,
        is_sound: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let field = fields.get(key)?;
        let value = field.get().filter(is_sound);
        if value.is_none() {
            self.problems.warn(&field.at(), format!("`{key}` must be {wanted}"));
        }
        value
    }

    /// Warns, once, of an image that clients cannot fetch. `image` is a URL, from `art/`.
    fn size_of(&mut self, image: &str, at: &Spot) -> Option<(f64, f64)> {
        let World { folder, assets, .. } = self.world;
        let from_root = image.strip_prefix("/assets/").map_or_else(|| format!("art/{image}"), String::from);
        let path = normalised(&percent_decode_str(from_root.split(['?', '#']).next()?).decode_utf8_lossy());
        if image.starts_with("data:") {
            return None;
        }
        *self.sizes.entry(path).or_insert_with_key(|path| {
            assets.check_image(folder, path, at, self.problems);
            let size = imagesize::blob_size(&assets.read(folder, path)?).ok()?;
            Some((size.width as f64, size.height as f64))
        })
    }
}
