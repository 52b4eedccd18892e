//! The ground of a zone: its tiles, the steps and paths across them, and the Tiled maps they come from.

mod grid;
mod nearest;
mod painted;
mod path;
mod regions;
mod runs;
mod sight;
mod steps;
mod tiled;

pub use grid::Terrain;
pub use painted::{BadStroke, MAX_PAINTED_TILES, Painting, ZoneTerrain};
pub use path::{Goal, NoPath, Ways, path_length};
pub use tiled::{CollisionRules, Images, MapObject, ObjectValue, TiledFile, TiledMap, import, is_outside, normalised};

#[cfg(test)]
mod tests;
