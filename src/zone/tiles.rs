//! Tells each client of the painted tiles that are in its view, or come into it.

use std::collections::BTreeMap;

use crate::{
    model::{Area, Notice, ServerMessage, Tile, TileUpdate},
    space::{Board, ChunkAt, Sight, Viewer, Viewers},
    terrain::ZoneTerrain,
};

/// Keeps a message well under what any client takes as one frame.
const TILES_A_MESSAGE: usize = 512;

fn notices(tiles: &[TileUpdate]) -> impl Iterator<Item = Notice> {
    tiles.chunks(TILES_A_MESSAGE).map(|tiles| ServerMessage::Tiles { tiles: tiles.to_vec() }.into())
}

/// All in a viewer's chunks but those that it had `before`.
pub fn show_painted(viewer: &Viewer, before: Option<Area>, sight: Sight, terrain: &ZoneTerrain) {
    let mut tiles = terrain.updates_in(sight.tiles_of(viewer.chunks));
    tiles.retain(|tile| before.is_none_or(|known| !known.contains(sight.chunk_of(Tile::new(tile.x, tile.y)))));
    notices(&tiles).for_each(|notice| viewer.sink.deliver(&notice));
}

pub fn announce_painted(tiles: Vec<TileUpdate>, board: &Board, viewers: &Viewers) {
    let mut by_chunk = BTreeMap::<ChunkAt, Vec<_>>::new();
    for tile in tiles {
        by_chunk.entry(board.sight.chunk_of(Tile::new(tile.x, tile.y))).or_default().push(tile);
    }
    for (chunk, tiles) in by_chunk {
        notices(&tiles).for_each(|notice| viewers.tell_chunk(board, chunk, notice));
    }
}
