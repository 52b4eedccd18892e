//! A whole map as Tiled means it, before any of the game's rules are applied.

use std::sync::Arc;

use super::{
    layers::{Bounds, Header, ImageLayer, Layers},
    limits::MAX_MAP_CELLS,
    node::{Node, quoted},
    parts::Object,
    parts::Tilesets,
    reader::Reader,
    shape::{Point, Projection},
};
use crate::model::Problem;

pub struct Map {
    pub file: String,
    pub line: u32,
    pub projection: Projection,
    pub bounds: Bounds,
    pub background: Option<String>,
    pub render_order: Option<String>,
    /// Where the top left of `bounds` is among the pixels that Tiled places image layers in.
    pub corner: Point,
    pub parallax_origin: Point,
    pub tilesets: Tilesets,
    /// Each has a cell for every tile of `bounds`.
    pub tile_layers: Vec<(Header, Vec<u32>)>,
    pub object_layers: Vec<(Header, Vec<Object>)>,
    pub image_layers: Vec<ImageLayer>,
}

impl Map {
    pub fn read(reader: &mut Reader, root: &Node) -> Result<Self, Problem> {
        let projection = projection(root)?;
        let declared = || {
            let (width, height) = (root.size("width")?.into(), root.size("height")?.into());
            Bounds { x: 0, y: 0, width, height }.checked(root)
        };
        let finite = if root.flag("infinite")?.unwrap_or(false) { None } else { Some(declared()?) };

        let mut tilesets = Tilesets::default();
        for entry in root.list(&["tileset"], "tilesets")? {
            let tileset = entry.and_then(|entry| Ok((entry.size("firstgid")?, Arc::new(reader.tileset(&entry)?))));
            tilesets.0.extend(reader.recover(tileset)?);
        }
        let size = finite.map(|bounds| (bounds.width as u32, bounds.height as u32));
        let mut layers =
            Layers { tilesets: &tilesets, size, tiles: Vec::new(), objects: Vec::new(), images: Vec::new() };
        layers.read(reader, root, None)?;
        let Layers { tiles, objects, images, .. } = layers;

        let stored = tiles.iter().flat_map(|(_, chunks)| chunks).map(|chunk| chunk.bounds).reduce(Bounds::union);
        let bounds = finite.or(stored).map_or_else(declared, |bounds| bounds.checked(root))?;
        if tiles.len().saturating_mul(bounds.area()) > MAX_MAP_CELLS {
            let size = format!("{} layers of {} x {} tiles", tiles.len(), bounds.width, bounds.height);
            return Err(root.problem(format!("{size} are too many: a map may have at most {MAX_MAP_CELLS} cells")));
        }
        let number = |name| root.float(name).ok().flatten().unwrap_or(0.0);
        let (x, y) = projection.tiles_to_screen((bounds.x as f64, bounds.y as f64));
        // The top corner of an isometric map lies as far from its left edge as its rows reach.
        let rows_cut = if projection.is_isometric { number("height") - bounds.height as f64 } else { 0.0 };
        Ok(Self {
            file: root.source.file.clone(),
            line: root.line(),
            projection,
            bounds,
            background: root.word("backgroundcolor"),
            render_order: root.word("renderorder"),
            corner: (x + rows_cut * projection.tile_size.0 / 2.0, y),
            parallax_origin: (number("parallaxoriginx"), number("parallaxoriginy")),
            tilesets,
            tile_layers: tiles.into_iter().map(|(header, chunks)| (header, bounds.assemble(chunks))).collect(),
            object_layers: objects,
            image_layers: images,
        })
    }

    pub fn problem(&self, line: u32, message: String) -> Problem {
        Problem::new(&self.file, line, message)
    }
}

fn projection(root: &Node) -> Result<Projection, Problem> {
    let is_isometric = match root.word("orientation").as_deref() {
        Some("orthogonal") => false,
        Some("isometric") => true,
        Some(other) => {
            let message = format!("{} maps are not supported: use an orthogonal or isometric one", quoted(other));
            return Err(root.problem_at("orientation", message));
        }
        None => return Err(root.problem("this is not a Tiled map: it has no `orientation`")),
    };
    Ok(Projection { is_isometric, tile_size: (root.size("tilewidth")?.into(), root.size("tileheight")?.into()) })
}
