//! Objects: what they take from their template and their tile, and where they lie.

use std::sync::Arc;

use super::{
    cells::ID_BITS,
    node::{Node, parse_float, quoted},
    parts::{Object, Shape, TileInfo, Tilesets},
    properties::Properties,
    reader::{Cost, Reader},
    shape::{Outline, Point, Projection, capsule, span},
};
use crate::model::Problem;

impl Reader<'_> {
    /// An object of the map, without the properties of its tile.
    pub fn object(&mut self, node: &Node, tilesets: &Tilesets) -> Result<Object, Problem> {
        self.spend(node, Cost::Objects, 1)?;
        let template = match node.word("template") {
            Some(path) => self.template(node, node.source.resolve(&path))?,
            None => None,
        };
        let mut object = template.as_deref().cloned().unwrap_or_default().overridden_by(node, tilesets)?;
        if object.class.is_empty() {
            object.class = object.tile().and_then(|tile| tile.class.clone()).unwrap_or_default();
        }
        let inherited = object.tile().map_or(0, |tile| tile.properties.bytes());
        let bytes = object.name.len() + object.class.len() + object.properties.bytes() + inherited;
        self.spend(node, Cost::PropertyBytes, bytes)?;
        Ok(object)
    }

    fn template(&mut self, user: &Node, path: String) -> Result<Option<Arc<Object>>, Problem> {
        if let Some(known) = self.templates.get(&path) {
            return Ok(known.clone());
        }
        let source = self.follow(user, "template", &path);
        let template = source.and_then(|source| source.parse("template", |root| self.template_body(root)));
        let template = self.recover(template)?.map(Arc::new);
        self.templates.insert(path, template.clone());
        Ok(template)
    }

    fn template_body(&mut self, root: &Node) -> Result<Object, Problem> {
        let mut tilesets = Tilesets::default();
        if let Some(entry) = root.child("tileset")? {
            let path = entry.word("source").map_or(root.source.file.clone(), |path| root.source.resolve(&path));
            let tileset = match self.template_tilesets.get(&path) {
                Some(known) => known.clone(),
                None => Arc::new(self.tileset(&entry)?),
            };
            self.template_tilesets.insert(path, tileset.clone());
            tilesets.0.insert(entry.size("firstgid")?, tileset);
        }
        let object = root.child("object")?.ok_or_else(|| root.problem("this template has no `object`"))?;
        Object::default().overridden_by(&object, &tilesets)
    }
}

impl Object {
    /// This object, with whatever `node` sets in place of its own.
    pub fn overridden_by(self, node: &Node, tilesets: &Tilesets) -> Result<Self, Problem> {
        let mut properties = Properties::of(node)?;
        properties.inherit(&self.properties);
        let cell = node.int::<u32>("gid")?.filter(|cell| *cell != 0);
        let picture = cell.map(|cell| {
            // It is placed as a tile object even if its tileset is gone.
            tilesets.find(cell).map_or_else(Default::default, |(tileset, id)| (tileset.clone(), id))
        });
        let size = (node.float("width")?.unwrap_or(0.0), node.float("height")?.unwrap_or(0.0));
        Ok(Self {
            id: node.int("id")?.unwrap_or(0),
            line: node.line(),
            name: node.word("name").unwrap_or(self.name),
            class: node.class().unwrap_or(self.class),
            properties,
            position: (node.float("x")?.unwrap_or(0.0), node.float("y")?.unwrap_or(0.0)),
            size: if size == (0.0, 0.0) { self.size } else { size },
            rotation: node.float("rotation")?.unwrap_or(self.rotation),
            shape: shape(node)?.unwrap_or(self.shape),
            picture: picture.or(self.picture),
            flips: cell.map_or(self.flips, |cell| cell & !ID_BITS),
            is_hidden: node.flag("visible").ok().flatten().map_or(self.is_hidden, |is_visible| !is_visible),
            opacity: node.float("opacity").ok().flatten().or(self.opacity),
        })
    }

    pub fn tile(&self) -> Option<&TileInfo> {
        self.picture.as_ref().and_then(|(tileset, id)| tileset.tiles.get(id))
    }

    /// In tiles, for an object in a layer that is moved by `offset` on the screen.
    pub fn centre(&self, projection: Projection, offset: Point) -> Point {
        let ((left, top), (width, height)) = self.frame(projection);
        self.placing(projection, offset)(match self.shape {
            Shape::Point => (0.0, 0.0),
            Shape::Chain { centre, .. } => centre,
            _ => (left + width / 2.0, top + height / 2.0),
        })
    }

    /// The least and greatest `x`, and those of `y`, in tiles.
    pub fn extent(&self, projection: Projection, offset: Point) -> [(f64, f64); 2] {
        let outline = match &self.shape {
            Shape::Chain { points, .. } => {
                Outline::Polygon(points.iter().copied().map(self.placing(projection, offset)).collect())
            }
            _ => self.outline(projection, offset).unwrap_or(Outline::Polygon(Vec::new())),
        };
        [outline.left_and_right(), outline.top_and_bottom()]
    }

    /// In tiles. Points, lines and text have no inside.
    pub fn outline(&self, projection: Projection, offset: Point) -> Option<Outline> {
        let place = self.placing(projection, offset);
        let ((left, top), (width, height)) = self.frame(projection);
        let within = |(across, down): Point| place((left + across * width, top + down * height));
        Some(match &self.shape {
            Shape::Rectangle => Outline::Polygon([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)].map(within).into()),
            Shape::Ellipse => Outline::Ellipse([(0.5, 0.5), (1.0, 0.5), (0.5, 1.0)].map(within)),
            Shape::Capsule => Outline::Polygon(capsule((width, height)).map(&place).collect()),
            Shape::Chain { points, is_closed: true, .. } => {
                Outline::Polygon(points.iter().copied().map(&place).collect())
            }
            Shape::Chain { .. } | Shape::Point | Shape::Text => return None,
        })
    }

    /// A tile object that gives none has its tile's.
    pub fn size(&self) -> Point {
        let own = self.picture.as_ref().filter(|_| self.size == (0.0, 0.0));
        own.map_or(self.size, |(tileset, id)| tileset.size_of(*id))
    }

    /// The top left corner, from `position`, and the size.
    fn frame(&self, projection: Projection) -> (Point, Point) {
        let Some((tileset, id)) = &self.picture else { return ((0.0, 0.0), self.size) };
        let usual = if projection.is_isometric { (0.5, 1.0) } else { (0.0, 1.0) };
        let anchor = tileset.alignment.as_ref().map_or(usual, |(_, anchor)| *anchor);
        let size @ (width, height) = self.size();
        let scale = tileset.scale_to(*id, size);
        let (x, y) = (f64::from(tileset.offset.0) * scale.0, f64::from(tileset.offset.1) * scale.1);
        ((x - anchor.0 * width, y - anchor.1 * height), size)
    }

    /// Takes a point of this object to tiles. Pictures and text stand upright on the screen; shapes lie on the ground.
    fn placing(&self, projection: Projection, offset: Point) -> impl Fn(Point) -> Point {
        let is_upright = self.picture.is_some() || matches!(self.shape, Shape::Text);
        let (sin, cos) = self.rotation.to_radians().sin_cos();
        let (left, top) = projection.to_screen(self.position);
        move |point| {
            let (x, y) = if is_upright { point } else { projection.to_screen(point) };
            projection.to_tiles((offset.0 + left + x * cos - y * sin, offset.1 + top + x * sin + y * cos))
        }
    }
}

fn shape(node: &Node) -> Result<Option<Shape>, Problem> {
    for (name, is_closed) in [("polygon", true), ("polyline", false)] {
        if let Some(chain) = node.child(name)? {
            let points = points(&chain)?;
            let middle = |(least, most): (f64, f64)| if points.is_empty() { 0.0 } else { least.midpoint(most) };
            let centre = (middle(span(points.iter().map(|at| at.0))), middle(span(points.iter().map(|at| at.1))));
            return Ok(Some(Shape::Chain { points, centre, is_closed }));
        }
    }
    for (name, shape) in
        [("ellipse", Shape::Ellipse), ("capsule", Shape::Capsule), ("point", Shape::Point), ("text", Shape::Text)]
    {
        if node.child(name)?.is_some() && node.raw(name) != Some("false") {
            return Ok(Some(shape));
        }
    }
    Ok(None)
}

fn points(chain: &Node) -> Result<Arc<[Point]>, Problem> {
    if let Some(text) = chain.text("points") {
        let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| parse_float(x).zip(parse_float(y)));
        let wrong = |pair: &str| chain.problem(format!("{} is not a point, such as `16,32`", quoted(pair)));
        return text.split_whitespace().map(|pair| point(pair).ok_or_else(|| wrong(pair))).collect();
    }
    let point = |node: Node| Ok((node.float("x")?.unwrap_or(0.0), node.float("y")?.unwrap_or(0.0)));
    chain.items(&[])?.map(|node| point(node?)).collect()
}
