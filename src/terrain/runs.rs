use crate::model::Tile;

/// A value for each tile, stored only where it changes along a row. Filled in reading order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Runs<T> {
    /// The index of each row's first run.
    rows: Vec<u32>,
    /// The column where each run starts.
    starts: Vec<i32>,
    pub values: Vec<T>,
}

impl<T: Copy + PartialEq> Runs<T> {
    /// From every tile's value, row by row.
    pub fn of(values: &[T], width: usize) -> Self {
        let mut runs = Self { rows: Vec::new(), starts: Vec::new(), values: Vec::new() };
        for row in values.chunks(width) {
            (0..).zip(row).for_each(|(x, value)| runs.push(x, *value));
        }
        runs.shrink_to_fit();
        runs
    }

    /// Gives `value` to this tile and the rest of its row. Every row starts with a push at column 0.
    pub fn push(&mut self, x: i32, value: T) {
        if x == 0 {
            self.rows.push(self.starts.len() as u32);
        } else if self.values.last() == Some(&value) {
            return;
        }
        self.starts.push(x);
        self.values.push(value);
    }

    /// `tile` must be on the map.
    pub fn get(&self, tile: Tile) -> T {
        let first = self.rows[tile.y as usize] as usize;
        let end = self.rows.get(tile.y as usize + 1).map_or(self.starts.len(), |end| *end as usize);
        self.values[first + self.starts[first..end].partition_point(|start| *start <= tile.x) - 1]
    }

    pub fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.values.shrink_to_fit();
    }
}
