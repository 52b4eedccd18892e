//! The ground of a zone: its tiles, the steps and paths across them, and the Tiled maps they come from.

mod grid;
mod nearest;
mod path;
mod regions;
mod runs;
mod sight;
mod steps;
mod tiled;

pub use grid::{Cell, Terrain};
pub use path::{Goal, NoPath, path_length};
pub use tiled::{CollisionRules, MapObject, ObjectValue, TiledFile, TiledMap, import};

#[cfg(test)]
mod tests;
