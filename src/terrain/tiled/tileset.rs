use std::{collections::BTreeMap, sync::Arc};

use super::{
    cells::ID_BITS,
    node::{Node, quoted},
    parts::{Image, Object, TileInfo, Tileset, Tilesets},
    properties::{Properties, same_name},
    reader::Reader,
    shape::Point,
};
use crate::model::{Problem, suggest};

impl Tilesets {
    /// The tileset that a cell belongs to, and the tile's id within it.
    pub fn find(&self, cell: u32) -> Option<(&Arc<Tileset>, u32)> {
        let id = cell & ID_BITS;
        self.0.range(..=id).next_back().map(|(first, tileset)| (tileset, id - first))
    }

    pub fn class_of(&self, cell: u32) -> Option<&str> {
        let (tileset, id) = self.find(cell)?;
        tileset.tiles.get(&id)?.class.as_deref()
    }

    /// Each tile that has a class, by its gid.
    pub fn classes(&self) -> impl Iterator<Item = (u32, &str)> {
        let tiles = self.0.iter().flat_map(|(first, set)| set.tiles.iter().map(move |(id, tile)| (first, id, tile)));
        tiles.filter_map(|(first, id, tile)| Some((first.checked_add(*id)?, tile.class.as_deref()?)))
    }

    /// The first tile of that class, in any letter case.
    pub fn of_class(&self, class: &str) -> Result<u32, String> {
        let found = self
            .classes()
            .find(|(_, own)| *own == class)
            .or_else(|| self.classes().find(|(_, own)| same_name(own, class)));
        found.map(|(gid, _)| gid).ok_or_else(|| {
            let hint = suggest(class, self.classes().map(|(_, class)| class));
            format!("no tile in this map's tilesets has the class {}{hint}", quoted(class))
        })
    }

    /// Whether a cell is empty, or a tile that one of the tilesets has.
    pub fn has(&self, cell: u32) -> bool {
        let known = |(tileset, id): (&Arc<Tileset>, u32)| {
            tileset.tiles.contains_key(&id) || tileset.tile_count.is_none_or(|count| id < count)
        };
        cell == 0 || self.find(cell).is_some_and(known)
    }

    /// The name of a cell's tileset, and the cell as it would be if that tileset's first id were 0.
    pub fn split(&self, cell: u32) -> (&str, u32) {
        self.find(cell).map_or(("", 0), |(tileset, id)| (&tileset.name, id | cell & !ID_BITS))
    }

    /// What a cell has become since it was [split](Self::split), as tilesets may have been added or put in another order.
    pub fn rejoin(&self, old: u32, name: &str, own: u32) -> u32 {
        if old == 0 || self.split(old) == (name, own) {
            return old;
        }
        let found = self.0.iter().find(|(_, tileset)| tileset.name == name);
        found.map_or(old, |(first, _)| own.wrapping_add(*first))
    }
}

impl Tileset {
    /// In pixels.
    pub fn size_of(&self, tile: u32) -> Point {
        let own = self.tiles.get(&tile).and_then(|tile| {
            let (image, [_, _, width, height]) = (tile.image.as_ref()?, tile.part);
            width.or(image.width).zip(height.or(image.height))
        });
        let (width, height) = own.unwrap_or(self.tile_size);
        (width.into(), height.into())
    }

    /// How much a tile is enlarged when it is drawn in a box of this size.
    pub fn scale_to(&self, tile: u32, (width, height): Point) -> Point {
        let own = self.size_of(tile);
        let ratio = |wanted: f64, own: f64| if own > 0.0 && wanted > 0.0 { wanted / own } else { 1.0 };
        let (x, y) = (ratio(width, own.0), ratio(height, own.1));
        if self.keeps_aspect { (x.min(y), x.min(y)) } else { (x, y) }
    }
}

impl Reader<'_> {
    /// A tileset as a map or a template lists it: written out in place, or in a file of its own.
    pub fn tileset(&mut self, entry: &Node) -> Result<Tileset, Problem> {
        match entry.word("source") {
            // One that is built into Tiled, such as its automapping marks.
            Some(path) if path.starts_with(":/") || path.starts_with("qrc:") => Ok(Tileset::default()),
            Some(path) => {
                let source = self.follow(entry, "tileset", &entry.source.resolve(&path))?;
                let tileset = source.parse("tileset", |root| self.tileset_body(root))?;
                Ok(Tileset { file: Some(source.file), ..tileset })
            }
            None => self.tileset_body(entry),
        }
    }

    fn tileset_body(&mut self, node: &Node) -> Result<Tileset, Problem> {
        // Writers give -1 for what they do not know.
        let known = |name| Ok::<_, Problem>(node.int::<i32>(name)?.and_then(|number| u32::try_from(number).ok()));
        let mut tileset = Tileset {
            name: node.word("name").unwrap_or_default(),
            tile_size: (known("tilewidth")?.unwrap_or(0), known("tileheight")?.unwrap_or(0)),
            margin: known("margin")?.unwrap_or(0),
            spacing: known("spacing")?.unwrap_or(0),
            columns: known("columns")?,
            tile_count: known("tilecount")?,
            image: self.image(node)?,
            alignment: node.word("objectalignment").and_then(|word| anchor(&word).map(|anchor| (word, anchor))),
            keeps_aspect: node.text("fillmode").is_some_and(|mode| mode == "preserve-aspect-fit"),
            fits_grid: node.text("tilerendersize").is_some_and(|size| size == "grid"),
            ..Tileset::default()
        };
        if let Some(offset) = node.child("tileoffset")? {
            tileset.offset = (offset.int("x")?.unwrap_or(0), offset.int("y")?.unwrap_or(0));
        }
        if let Some(grid) = node.child("grid")?
            && grid.text("orientation").is_some_and(|orientation| orientation == "isometric")
        {
            tileset.isometric_grid = Some((grid.size("width")?.into(), grid.size("height")?.into()));
        }
        if node.raw("tiles").is_some_and(|tiles| tiles.starts_with('{')) {
            for (id, tile) in by_tile_id(node, "tiles")? {
                tileset.tiles.insert(id, self.tile(&tile)?);
            }
        } else {
            for tile in node.list(&["tile"], "tiles")? {
                let tile = tile?;
                let id = tile.int("id")?.ok_or_else(|| tile.problem("this tile has no `id`"))?;
                tileset.tiles.insert(id, self.tile(&tile)?);
            }
        }
        let mut types = by_tile_id(node, "tilepropertytypes")?;
        for (id, values) in by_tile_id(node, "tileproperties")? {
            tileset.tiles.entry(id).or_default().properties = Properties::read(Some(values), types.remove(&id))?;
        }
        Ok(tileset)
    }

    fn tile(&mut self, node: &Node) -> Result<TileInfo, Problem> {
        let mut tile = TileInfo {
            class: node.class(),
            properties: Properties::of(node)?,
            image: self.image(node)?,
            part: [node.int("x")?, node.int("y")?, node.int("width")?, node.int("height")?],
            ..TileInfo::default()
        };
        if let Some(group) = node.child("objectgroup")? {
            // Before Tiled 1.1 the group could be given properties, which Tiled now moves to the tile.
            tile.properties.inherit(&Properties::of(&group)?);
            for shape in group.list(&["object"], "objects")? {
                tile.shapes.push(Object::default().overridden_by(&shape?, &Tilesets::default())?);
            }
        }
        if let Some(animation) = node.child("animation")? {
            for frame in animation.items(&["frame"])? {
                let frame = frame?;
                tile.animation.push((frame.int("tileid")?.unwrap_or(0), frame.int("duration")?.unwrap_or(0)));
            }
        }
        Ok(tile)
    }

    /// The image of a tileset, a tile or an image layer. It is listed, but never opened.
    pub fn image(&mut self, owner: &Node) -> Result<Option<Image>, Problem> {
        let Some(image) = owner.child("image")? else { return Ok(None) };
        let (node, [path, width, height, transparent]) = match owner.is_xml() {
            true => (&image, ["source", "width", "height", "trans"]),
            false => (owner, ["image", "imagewidth", "imageheight", "transparentcolor"]),
        };
        let place = node.problem_at(path, "");
        let is_embedded = node.word(path).map_or(node.child("data")?.is_some(), |path| path.starts_with("data:"));
        let path = node.word(path).filter(|_| !is_embedded).map(|path| node.source.resolve(&path));
        self.files.extend(path.clone());
        if path.is_some() || is_embedded {
            self.images.entry(path.clone()).or_insert((place.file, place.line));
        }
        let known = |name| Ok::<_, Problem>(node.int::<i32>(name)?.filter(|size| *size > 0).map(i32::unsigned_abs));
        let transparent = node.word(transparent).map(|colour| format!("#{}", colour.trim_start_matches('#')));
        Ok(Some(Image { path, width: known(width)?, height: known(height)?, transparent }))
    }
}

/// Before Tiled 1.2, JSON kept what it knew of tiles in objects whose keys are their ids.
fn by_tile_id<'a>(tileset: &Node<'a>, field: &str) -> Result<BTreeMap<u32, Node<'a>>, Problem> {
    let Some(table) = tileset.child(field)? else { return Ok(BTreeMap::new()) };
    let entries = table.fields().iter().map(|(id, text)| {
        let node = Node::json(table.source, text)?;
        Ok((id.parse().map_err(|_| node.problem(format!("{} is not a tile id", quoted(id))))?, node))
    });
    entries.collect()
}

fn anchor(alignment: &str) -> Option<Point> {
    Some(match alignment {
        "topleft" => (0.0, 0.0),
        "top" => (0.5, 0.0),
        "topright" => (1.0, 0.0),
        "left" => (0.0, 0.5),
        "center" => (0.5, 0.5),
        "right" => (1.0, 0.5),
        "bottomleft" => (0.0, 1.0),
        "bottom" => (0.5, 1.0),
        "bottomright" => (1.0, 1.0),
        _ => return None,
    })
}
