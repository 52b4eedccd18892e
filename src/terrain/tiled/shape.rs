//! Geometry: from Tiled's pixels to tiles, and which points a shape covers.

use std::f64::consts::PI;

pub type Point = (f64, f64);

/// How a map lays its tiles out on the screen.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub is_isometric: bool,
    pub tile_size: Point,
}

impl Projection {
    /// One unit is one pixel.
    pub const PIXELS: Self = Self { is_isometric: false, tile_size: (1.0, 1.0) };

    /// From the coordinates that objects are saved in. An isometric map measures both along its axes, in tile heights.
    pub fn to_screen(self, (x, y): Point) -> Point {
        let (width, height) = self.tile_size;
        if self.is_isometric { ((x - y) * width / height / 2.0, (x + y) / 2.0) } else { (x, y) }
    }

    pub fn tiles_to_screen(self, (x, y): Point) -> Point {
        let (width, height) = self.tile_size;
        if self.is_isometric { ((x - y) * width / 2.0, (x + y) * height / 2.0) } else { (x * width, y * height) }
    }

    pub fn to_tiles(self, (x, y): Point) -> Point {
        let (x, y) = (x / self.tile_size.0, y / self.tile_size.1);
        let (x, y) = if self.is_isometric { (y + x, y - x) } else { (x, y) };
        // A quarter turn must not nudge an edge off the line that it was drawn on.
        let snapped = |value: f64| (value * 1e9).round() / 1e9;
        (snapped(x), snapped(y))
    }
}

/// The edge of an area. Points on its left and top are inside, and those on its right and bottom are not.
pub enum Outline {
    Polygon(Vec<Point>),
    /// A centre, and the ends of two axes.
    Ellipse([Point; 3]),
}

impl Outline {
    /// What one call of `crossings` costs.
    pub fn corners(&self) -> usize {
        match self {
            Self::Polygon(points) => points.len(),
            Self::Ellipse(points) => points.len(),
        }
    }

    pub fn top_and_bottom(&self) -> (f64, f64) {
        match *self {
            Self::Polygon(ref points) => span(points.iter().map(|point| point.1)),
            Self::Ellipse([centre, a, b]) => {
                let reach = (a.1 - centre.1).hypot(b.1 - centre.1);
                (centre.1 - reach, centre.1 + reach)
            }
        }
    }

    pub fn left_and_right(&self) -> (f64, f64) {
        match *self {
            Self::Polygon(ref points) => span(points.iter().map(|point| point.0)),
            Self::Ellipse(points) => Self::Ellipse(points.map(|(x, y)| (y, x))).top_and_bottom(),
        }
    }

    /// Where the level line at `y` meets the edge, from the left. Each pair has the inside between them.
    pub fn crossings(&self, y: f64) -> Vec<f64> {
        let mut crossings = match *self {
            Self::Polygon(ref points) => {
                let edges = points.iter().zip(points.iter().cycle().skip(1));
                let crossed = edges.filter(|(a, b)| (a.1 <= y) != (b.1 <= y));
                crossed.map(|(a, b)| a.0 + (y - a.1) * (b.0 - a.0) / (b.1 - a.1)).collect()
            }
            Self::Ellipse([centre, a, b]) => {
                let [a, b] = [a, b].map(|end| (end.0 - centre.0, end.1 - centre.1));
                let (down, reach_squared) = (y - centre.1, a.1 * a.1 + b.1 * b.1);
                let middle = centre.0 + down * (a.0 * a.1 + b.0 * b.1) / reach_squared;
                let half = (a.0 * b.1 - a.1 * b.0) * (reach_squared - down * down).sqrt() / reach_squared;
                if down * down < reach_squared { vec![middle - half, middle + half] } else { Vec::new() }
            }
        };
        crossings.sort_by(f64::total_cmp);
        crossings
    }

    pub fn contains(&self, (x, y): Point) -> bool {
        self.crossings(y).iter().filter(|crossing| **crossing <= x).count() % 2 == 1
    }
}

/// The least and the greatest.
pub fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)))
}

/// A box with fully rounded ends, as a polygon.
pub fn capsule((width, height): Point) -> impl Iterator<Item = Point> {
    const SIDES_PER_CORNER: u32 = 16;
    let radius = width.min(height) / 2.0;
    let (right, bottom) = (width - radius, height - radius);
    (0..).zip([(right, bottom), (radius, bottom), (radius, radius), (right, radius)]).flat_map(move |(quarter, hub)| {
        (0..=SIDES_PER_CORNER).map(move |side| {
            let (sin, cos) =
                ((f64::from(quarter) + f64::from(side) / f64::from(SIDES_PER_CORNER)) * PI / 2.0).sin_cos();
            (hub.0 + radius * cos, hub.1 + radius * sin)
        })
    })
}
