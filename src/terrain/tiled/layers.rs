//! Layers, with their groups folded in.

use std::sync::Arc;

use super::{
    cells,
    limits::{MAX_MAP_AREA, MAX_MAP_NESTING, MAX_MAP_SIDE},
    node::{Node, quoted},
    parts::Object,
    parts::{Image, Tilesets},
    properties::{Properties, same_name},
    reader::{Cost, Reader},
    shape::Point,
};
use crate::model::Problem;

/// What every kind of layer has.
#[derive(Clone, Debug)]
pub struct Header {
    pub name: Arc<str>,
    /// The names of the groups around it.
    pub groups: Vec<Arc<str>>,
    pub class: String,
    pub line: u32,
    /// How many layers of any kind are drawn before it.
    pub order: usize,
    pub is_visible: bool,
    pub opacity: f64,
    pub offset: Point,
    pub parallax: Point,
    /// Alpha, red, green and blue.
    pub tint: [u8; 4],
    /// For an object layer: objects are drawn in the file's order, and not from the top down.
    pub is_drawn_by_index: bool,
    pub properties: Properties,
}

pub const NO_TINT: [u8; 4] = [u8::MAX; 4];

pub struct ImageLayer {
    pub header: Header,
    pub image: Image,
    /// Across, and down.
    pub repeats: (bool, bool),
}

/// A rectangle of tiles, in the map's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

/// A stored rectangle of cells. A finite map's layer is one chunk.
pub struct Chunk {
    pub bounds: Bounds,
    cells: Vec<u32>,
}

/// Reads a map's layers, bottom first.
pub struct Layers<'a> {
    pub tilesets: &'a Tilesets,
    /// `None` for an infinite map.
    pub size: Option<(u32, u32)>,
    pub tiles: Vec<(Header, Vec<Chunk>)>,
    pub objects: Vec<(Header, Vec<Object>)>,
    pub images: Vec<ImageLayer>,
}

impl Layers<'_> {
    pub fn read(&mut self, reader: &mut Reader, parent: &Node, group: Option<&Header>) -> Result<(), Problem> {
        for node in parent.list(&["layer", "objectgroup", "imagelayer", "group"], "layers")? {
            let layer = node.and_then(|node| self.layer(reader, &node, group));
            reader.recover(layer)?;
        }
        Ok(())
    }

    fn layer(&mut self, reader: &mut Reader, node: &Node, group: Option<&Header>) -> Result<(), Problem> {
        reader.spend(node, Cost::Layers, 1)?;
        let mut header = Header::read(node, group, self.tiles.len() + self.objects.len() + self.images.len())?;
        reader.spend(node, Cost::PropertyBytes, header.properties.bytes())?;
        match &*node.kind() {
            "layer" | "tilelayer" => {
                let chunks = self.chunks(reader, node, &header.name)?;
                self.tiles.push((header, chunks));
            }
            "objectgroup" => {
                let mut objects = Vec::new();
                for object in node.list(&["object"], "objects")? {
                    let object = object.and_then(|object| reader.object(&object, self.tilesets));
                    objects.extend(reader.recover(object)?);
                }
                self.objects.push((header, objects));
            }
            "imagelayer" => {
                // Before Tiled 0.15 these placed the image. An odd value has never stopped a map from loading.
                let old = |name| node.float(name).ok().flatten().filter(|_| node.text("offsetx").is_none());
                header.offset.0 += old("x").unwrap_or(0.0);
                header.offset.1 += old("y").unwrap_or(0.0);
                let repeats = |name| node.flag(name) == Ok(Some(true));
                let repeats = (repeats("repeatx"), repeats("repeaty"));
                self.images.extend(reader.image(node)?.map(|image| ImageLayer { header, image, repeats }));
            }
            "group" if header.groups.len() < MAX_MAP_NESTING => self.read(reader, node, Some(&header))?,
            "group" => return Err(node.problem(format!("groups nest deeper than {MAX_MAP_NESTING}"))),
            other => return Err(node.problem_at("type", format!("{} is not a type of layer", quoted(other)))),
        }
        Ok(())
    }

    fn chunks(&self, reader: &mut Reader, layer: &Node, name: &str) -> Result<Vec<Chunk>, Problem> {
        let element = if layer.is_xml() { layer.child("data")? } else { None };
        let data = element.as_ref().unwrap_or(layer);
        let corner =
            |node: &Node| Ok::<(i32, i32), Problem>((node.int("x")?.unwrap_or(0), node.int("y")?.unwrap_or(0)));
        let mut decode = |holder: &Node, (x, y): (i32, i32), (width, height): (u32, u32)| {
            let bounds = Bounds { x: x.into(), y: y.into(), width: width.into(), height: height.into() };
            reader.spend(holder, Cost::Cells, bounds.checked(holder)?.area())?;
            Ok::<_, Problem>(Chunk { bounds, cells: cells::decode(data, holder, name, (width, height))? })
        };
        let mut chunks = Vec::new();
        for chunk in data.list(&["chunk"], "chunks")? {
            let chunk = chunk?;
            chunks.push(decode(&chunk, corner(&chunk)?, (chunk.size("width")?, chunk.size("height")?))?);
        }
        // An empty layer may store nothing if the map is infinite, or leave out its `<data>` altogether.
        let needs_cells = self.size.is_some() && (element.is_some() || !layer.is_xml());
        let has_cells = data.raw("data").is_some_and(|text| text.len() > "[]".len())
            || data.child("tile")?.is_some()
            || !data.content().trim().is_empty();
        if chunks.is_empty() && (has_cells || needs_cells) {
            let (width, height) = self.size.unwrap_or_default();
            let size = (layer.int("width")?.unwrap_or(width), layer.int("height")?.unwrap_or(height));
            chunks.push(decode(data, corner(layer)?, size)?);
        }
        chunks.retain(|chunk| !chunk.cells.is_empty());
        Ok(chunks)
    }
}

impl Header {
    fn read(node: &Node, group: Option<&Self>, order: usize) -> Result<Self, Problem> {
        let factor = |name| node.float(name).ok().flatten().unwrap_or(1.0);
        let mut header = Self {
            name: node.text("name").unwrap_or_default().into(),
            groups: Vec::new(),
            class: node.word("class").unwrap_or_default(),
            line: node.line(),
            order,
            is_visible: node.flag("visible")?.unwrap_or(true),
            opacity: node.float("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0),
            offset: (node.float("offsetx")?.unwrap_or(0.0), node.float("offsety")?.unwrap_or(0.0)),
            parallax: (factor("parallaxx"), factor("parallaxy")),
            tint: node.text("tintcolor").and_then(|text| colour(&text)).unwrap_or(NO_TINT),
            is_drawn_by_index: node.text("draworder").is_some_and(|order| order == "index"),
            properties: Properties::of(node)?,
        };
        if let Some(group) = group {
            header.groups = group.groups.iter().chain([&group.name]).cloned().collect();
            header.is_visible &= group.is_visible;
            header.opacity *= group.opacity;
            header.offset = (header.offset.0 + group.offset.0, header.offset.1 + group.offset.1);
            header.parallax = (header.parallax.0 * group.parallax.0, header.parallax.1 * group.parallax.1);
            for (own, outer) in header.tint.iter_mut().zip(group.tint) {
                *own = ((u16::from(*own) * u16::from(outer) + 127) / 255) as u8;
            }
            header.properties.inherit(&group.properties);
        }
        Ok(header)
    }

    /// Its own name, and those of its groups.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().chain([&self.name]).map(|name| &**name)
    }

    /// Whether it, or a group around it, has this name.
    pub fn is_called(&self, name: &str) -> bool {
        self.names().any(|own| same_name(own, name))
    }
}

/// `#RRGGBB` or `#AARRGGBB`.
fn colour(text: &str) -> Option<[u8; 4]> {
    let digits = text.trim().trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value | 0xFF00_0000).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}

impl Bounds {
    pub fn checked(self, node: &Node) -> Result<Self, Problem> {
        let Self { width, height, .. } = self;
        if width.max(height) > MAX_MAP_SIDE || width * height > MAX_MAP_AREA {
            let limit = format!("a map may have at most {MAX_MAP_AREA} tiles, and {MAX_MAP_SIDE} along a side");
            return Err(node.problem_at("width", format!("{width} x {height} tiles is too large: {limit}")));
        }
        Ok(self)
    }

    pub fn area(self) -> usize {
        (self.width * self.height) as usize
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// One layer's cells within these bounds, row by row.
    pub fn assemble(self, mut chunks: Vec<Chunk>) -> Vec<u32> {
        if let [only] = &mut chunks[..]
            && only.bounds == self
        {
            return std::mem::take(&mut only.cells);
        }
        let mut layer = vec![0; self.area()];
        for Chunk { bounds, cells } in chunks {
            for (index, cell) in (0..).zip(cells) {
                let (x, y) = (bounds.x - self.x + index % bounds.width, bounds.y - self.y + index / bounds.width);
                if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
                    layer[(y * self.width + x) as usize] = cell;
                }
            }
        }
        layer
    }
}
