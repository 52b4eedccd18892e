//! The files that anyone may fetch: maps, tilesets and images, less the values that clients may not know.

use std::{collections::BTreeSet, io::ErrorKind, ops::Range};

use super::problems::{Problems, Spot};
use crate::{
    model::{Folder, Name, Value, decode_text, fold_name, locate},
    terrain::{Images, TiledFile, is_outside},
};

pub const MAX_ASSET_BYTES: usize = 64 << 20;

pub const IMAGES: [&str; 8] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "svg"];
pub const SOUNDS: [&str; 7] = ["wav", "mp3", "ogg", "opus", "m4a", "flac", "webm"];
const TILED: [&str; 6] = ["tmx", "tsx", "tx", "tmj", "tsj", "tj"];

/// Other JSON and XML may be anything, so it is served only from these folders, or when a map names it.
const OPEN_FOLDERS: [&str; 3] = ["art", "maps", "tilesets"];

pub struct Assets {
    /// The files that the maps name, by [`fold_name`].
    pub named: BTreeSet<String>,
    /// Behaviors, and the properties that some template keeps from the public.
    pub private: BTreeSet<Name>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// An image or a sound, which is served as it is.
    Media,
    Data,
}

impl Assets {
    pub fn read(&self, folder: &Folder, path: &str) -> Option<Vec<u8>> {
        let kind = self.served_kind(folder, path)?;
        let bytes = folder.read(path, MAX_ASSET_BYTES).ok()?;
        if kind == Kind::Media {
            return Some(bytes);
        }
        let text = decode_text(bytes.clone()).ok()?;
        let is_xml = text.trim_start().starts_with('<');
        let public = if is_xml { self.public_xml(&text) } else { self.public_json(&text) }?;
        // A browser reads JSON as UTF-8, whatever it was saved in.
        Some(if public == text && (is_xml || str::from_utf8(&bytes).is_ok()) { bytes } else { public.into_bytes() })
    }

    /// Warns of each of a map's images that clients cannot fetch.
    pub fn check_images(&self, folder: &Folder, images: &Images, problems: &mut Problems) {
        for (path, (file, line)) in images {
            let at = Spot::new(file, *line);
            match path {
                Some(path) => self.check_image(folder, path, &at, problems),
                None => problems.warn(&at, "an image that is embedded is not drawn; save it as a file of its own"),
            }
        }
    }

    pub fn check_image(&self, folder: &Folder, path: &str, at: &Spot, problems: &mut Problems) {
        let unread = folder.read(path, 0).err().filter(|error| error.kind() != ErrorKind::FileTooLarge);
        let fault = match unread {
            _ if is_outside(path) => "is outside the world's folder".into(),
            Some(error) if error.kind() == ErrorKind::NotFound => {
                let (parent, extension) = (path.rsplit_once('/').unzip().0, path.rsplit('.').next().unwrap_or(path));
                let near = parent.into_iter().flat_map(|parent| folder.list(parent, extension).unwrap_or_default());
                let hint = problems.suggest(path, near);
                return problems.warn(at, format!("there is no image `{path}`{hint}"));
            }
            Some(error) => format!("cannot be read ({error})"),
            None if self.kind(path) != Some(Kind::Media) => format!("is hidden, or is none of {}", IMAGES.join(", ")),
            None if self.served_kind(folder, path).is_none() => "is a link out of the world's folder".into(),
            None => return,
        };
        problems.warn(at, format!("the image `{path}` {fault}, so it is not served"));
    }

    fn served_kind(&self, folder: &Folder, path: &str) -> Option<Kind> {
        let kind = self.kind(path)?;
        let Folder::Disk(root) = folder else { return Some(kind) };
        // A link may lead out of the folder, or to a file of another kind.
        let real = locate(root, path).canonicalize().ok()?;
        let inside = real.strip_prefix(root.canonicalize().ok()?).ok()?;
        let parts: Option<Vec<_>> = inside.iter().map(|part| part.to_str()).collect();
        self.kind(&parts?.join("/")).filter(|real_kind| *real_kind == kind)
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        let path = fold_name(path);
        let is_odd = |part: &str| part.is_empty() || part.starts_with('.') || part.contains(['\\', ':', '\0']);
        let extension = path.rsplit_once('.').filter(|_| !path.split('/').any(is_odd))?.1;
        let is_open =
            self.named.contains(&path) || path.split_once('/').is_some_and(|(top, _)| OPEN_FOLDERS.contains(&top));
        if IMAGES.contains(&extension) || (is_open && SOUNDS.contains(&extension)) {
            Some(Kind::Media)
        } else {
            (TILED.contains(&extension) || (is_open && ["json", "xml"].contains(&extension))).then_some(Kind::Data)
        }
    }

    fn is_private(&self, path: &str) -> bool {
        self.private.contains(path.split('.').next().unwrap_or(path).trim())
    }

    /// Objects take properties from their tiles, so those are cleared too.
    fn public_xml(&self, text: &str) -> Option<String> {
        // No map need have named this file, so nothing has yet held it to a map's limits.
        let file = TiledFile::new(String::new(), text.into());
        let document = file.xml().ok()?;
        let lists = document.descendants().filter(|node| {
            let owner = node.parent().map(|owner| owner.tag_name().name());
            node.has_tag_name("properties") && matches!(owner, Some("object" | "tile"))
        });
        let private = lists
            .flat_map(|list| list.children())
            .filter(|it| it.attribute("name").is_some_and(|name| self.is_private(name)));
        let (mut public, mut from) = (String::new(), 0);
        for Range { start, end } in private.map(|property| property.range()) {
            public += text.get(from..start)?;
            from = end;
        }
        Some(public + text.get(from..)?)
    }

    fn public_json(&self, text: &str) -> Option<String> {
        let mut document: Value = serde_json::from_str(text).ok()?;
        Some(if self.clear(&mut document, false) { document.to_string() } else { text.into() })
    }

    /// Whether anything was removed. `owned` is true inside an object or a tile.
    fn clear(&self, value: &mut Value, owned: bool) -> bool {
        let entries = match value {
            Value::Array(list) => {
                return list.iter_mut().fold(false, |cleared, item| self.clear(item, owned) | cleared);
            }
            Value::Object(entries) => entries,
            _ => return false,
        };
        entries.iter_mut().fold(false, |cleared, (key, value)| {
            cleared
                | match (key.as_str(), value) {
                    ("properties", list) if owned => self.clear_properties(list),
                    ("tileproperties", Value::Object(tiles)) => {
                        tiles.values_mut().fold(false, |cleared, list| self.clear_properties(list) | cleared)
                    }
                    (key, value) => self.clear(value, owned || ["objects", "object", "tiles"].contains(&key)),
                }
        })
    }

    /// Tiled writes a list of properties; before 1.2 it wrote a map.
    fn clear_properties(&self, properties: &mut Value) -> bool {
        let before = properties.clone();
        match properties {
            Value::Array(list) => list.retain(|it| !it["name"].as_str().is_some_and(|name| self.is_private(name))),
            Value::Object(map) => map.retain(|name, _| !self.is_private(name)),
            _ => {}
        }
        *properties != before
    }
}
