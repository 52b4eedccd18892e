//! The cells that a tile's own collision shapes cover. A large tile's reach far beyond its cell.

use super::{
    cells::{FLIPPED_ACROSS, FLIPPED_DIAGONALLY, FLIPPED_DOWN},
    limits::{MAX_MAP_SIDE, MAX_SHAPE_WORK},
    parts::Object,
    parts::Tileset,
    shape::{Outline, Point, Projection, span},
};

/// A tile as a tile layer shows it.
pub struct Placed<'a> {
    pub cell: u32,
    pub tileset: &'a Tileset,
    pub id: u32,
    pub projection: Projection,
}

impl Placed<'_> {
    /// Each cell whose centre is in a shape, from the tile's own.
    pub fn covered(&self, shapes: &[Object], work: &mut usize) -> Vec<(i32, i32)> {
        let mut covered = Vec::new();
        for outline in shapes.iter().filter_map(|shape| shape.outline(Projection::PIXELS, (0.0, 0.0))) {
            let [columns, rows] = self.cells_around(&outline);
            *work = work.saturating_add(columns.len().saturating_mul(rows.len()).saturating_mul(outline.corners()));
            if *work > MAX_SHAPE_WORK {
                break;
            }
            let cells = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
            covered.extend(cells.filter(|&(x, y)| outline.contains(self.centre_of((x.into(), y.into())))));
        }
        covered
    }

    /// Takes the outline's box back through [`Self::centre_of`], which only scales, turns and moves.
    fn cells_around(&self, outline: &Outline) -> [std::ops::Range<i32>; 2] {
        let [origin, right, below] = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|cell| self.centre_of(cell));
        let from_origin = |(x, y): Point| (x - origin.0, y - origin.1);
        let cross = |a: Point, b: Point| a.0 * b.1 - a.1 * b.0;
        let (across, down) = (from_origin(right), from_origin(below));
        let ((left, right), (top, bottom)) = (outline.left_and_right(), outline.top_and_bottom());
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)].map(from_origin);
        let cells =
            corners.map(|corner| [cross(corner, down), cross(across, corner)].map(|it| it / cross(across, down)));
        [0, 1].map(|axis| {
            let (least, most) = span(cells.iter().map(|cell| cell[axis]));
            let whole = |edge: f64| edge.clamp(-MAX_MAP_SIDE as f64, MAX_MAP_SIDE as f64) as i32;
            whole(least.floor())..whole(most.ceil()) + 1
        })
    }

    /// Where the centre of a cell, given from the tile's own, falls in the coordinates of the tile's shapes.
    fn centre_of(&self, cell: Point) -> Point {
        let Self { tileset, projection, .. } = self;
        let has = |flip: u32| self.cell & flip != 0;
        let transposed = |(x, y): Point| if has(FLIPPED_DIAGONALLY) { (y, x) } else { (x, y) };
        let (grid, size) = (projection.tile_size, tileset.size_of(self.id));
        let room = if tileset.fits_grid { grid } else { size };
        let scale = tileset.scale_to(self.id, room);
        // A picture stands on its cell's bottom left corner. This is from the picture's middle, on the screen.
        let ((x, y), (width, height)) = (projection.tiles_to_screen(cell), transposed(room));
        let x = x + (grid.0 - width) / 2.0 - f64::from(tileset.offset.0) * scale.0;
        let y = y + (height - grid.1) / 2.0 - f64::from(tileset.offset.1) * scale.1;
        let (x, y) = transposed((if has(FLIPPED_ACROSS) { -x } else { x }, if has(FLIPPED_DOWN) { -y } else { y }));
        let (x, y) = (x / scale.0 + size.0 / 2.0, y / scale.1 + size.1 / 2.0);
        let Some(diamond) = tileset.isometric_grid else { return (x, y) };
        let from_top_corner = (x - diamond.0 / 2.0, y - (size.1 - diamond.1));
        let (x, y) = Projection { is_isometric: true, tile_size: diamond }.to_tiles(from_top_corner);
        (x * diamond.1, y * diamond.1)
    }
}
