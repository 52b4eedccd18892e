use std::{collections::BTreeMap, f64::consts::SQRT_2};

use super::{steps::Cell, *};
use crate::model::{Area, Tile};

const NONE: fn(Tile) -> bool = |_| false;

/// `#` is a wall, a digit is a level, and `/` is a slope on level 0.
fn drawn(rows: &[&str]) -> Terrain {
    Terrain::new(rows[0].len() as u32, rows.len() as u32, |tile| {
        let mark = rows[tile.y as usize].as_bytes()[tile.x as usize] as char;
        Cell { blocked: mark == '#', level: mark.to_digit(10).unwrap_or(0) as i32, slope: mark == '/' }
    })
}

fn at(x: i32, y: i32) -> Tile {
    Tile::new(x, y)
}

fn tiles(terrain: &Terrain) -> impl Iterator<Item = Tile> + use<> {
    Area { min: at(0, 0), max: at(terrain.width() as i32 - 1, terrain.height() as i32 - 1) }.tiles()
}

fn random_terrain(rng: &mut fastrand::Rng) -> Terrain {
    let (width, height, walls, hills) = (rng.u32(1..12), rng.u32(1..12), rng.f32() * 0.4, rng.f32() * 0.5);
    let mut cell = || Cell {
        blocked: rng.f32() < walls,
        level: if rng.f32() < hills { rng.i32(-1..3) } else { 0 },
        slope: rng.f32() < 0.3,
    };
    let cells: Vec<Cell> = (0..width * height).map(|_| cell()).collect();
    let given = |tile: Tile| cells[(tile.y * width as i32 + tile.x) as usize];
    let terrain = Terrain::new(width, height, given);
    assert!(tiles(&terrain).all(|tile| terrain.cell(tile) == given(tile)));
    terrain
}

/// The rule for a step, written without masks.
fn plain_step(terrain: &Terrain, from: Tile, to: Tile, solid: &dyn Fn(Tile) -> bool) -> bool {
    let (here, there) = (terrain.cell(from), terrain.cell(to));
    if from.distance(to) != 1 || there.blocked || solid(to) {
        false
    } else if from.x == to.x || from.y == to.y {
        here.level == there.level || ((here.level - there.level).abs() == 1 && (here.slope || there.slope))
    } else {
        let sides = [at(from.x, to.y), at(to.x, from.y)];
        here.level == there.level && sides.iter().all(|side| plain_step(terrain, from, *side, solid))
    }
}

/// The length of the shortest walk to each tile, by relaxing steps until nothing improves.
fn plain_lengths(terrain: &Terrain, from: Tile, solid: &dyn Fn(Tile) -> bool) -> BTreeMap<Tile, f64> {
    let mut lengths = BTreeMap::from([(from, 0.0)]);
    let mut improved = std::collections::VecDeque::from([from]);
    while let Some(tile) = improved.pop_front() {
        for next in Area::around(tile, 1).tiles().filter(|next| plain_step(terrain, tile, *next, solid)) {
            let length = lengths[&tile] + f64::from(next.x - tile.x).hypot(f64::from(next.y - tile.y));
            if lengths.get(&next).is_none_or(|known| length < known - 1e-9) {
                lengths.insert(next, length);
                improved.push_back(next);
            }
        }
    }
    lengths
}

#[test]
fn a_step_never_cuts_a_corner() {
    let terrain = drawn(&["..#", "...", "1.."]);
    assert!(terrain.can_step(at(0, 0), at(1, 1), NONE));
    assert!(!terrain.can_step(at(1, 0), at(2, 1), NONE), "a wall");
    assert!(!terrain.can_step(at(0, 1), at(1, 2), NONE), "a cliff");
    assert!(!terrain.can_step(at(0, 0), at(1, 1), |tile| tile == at(1, 0)), "a solid");
    assert!(terrain.can_step(at(2, 0), at(2, 1), |tile| tile == at(2, 0)), "one may step out of anything");
}

#[test]
fn a_level_changes_by_one_straight_and_on_a_slope() {
    let terrain = drawn(&["111", "2/.", "..."]);
    assert!(terrain.can_step(at(1, 1), at(1, 0), NONE) && terrain.can_step(at(1, 0), at(1, 1), NONE));
    assert!(!terrain.can_step(at(2, 1), at(2, 0), NONE));
    assert!(!terrain.can_step(at(1, 1), at(2, 0), NONE));
    assert!(!terrain.can_step(at(1, 1), at(0, 1), NONE));
}

#[test]
fn reach_ignores_the_targets_own_solid_and_wall() {
    let terrain = drawn(&["###", "...", "..1"]);
    assert!(terrain.in_reach(at(0, 1), at(1, 2), |tile| tile == at(1, 2)));
    assert!(terrain.in_reach(at(1, 1), at(1, 0), NONE));
    assert!(!terrain.in_reach(at(0, 1), at(1, 0), NONE));
    assert!(!terrain.in_reach(at(2, 1), at(2, 2), NONE));
}

#[test]
fn tiles_far_off_the_map_are_refused() {
    let terrain = drawn(&["..", ".."]);
    for far in [at(i32::MIN, i32::MAX), at(-1, 0), at(2, 0), at(i32::MAX, 0)] {
        for (from, to) in [(at(0, 0), far), (far, at(0, 0))] {
            assert!(!terrain.can_step(from, to, NONE) && !terrain.in_sight(from, to));
            assert_eq!(terrain.path(from, Goal::Beside(to), NONE, 99), Err(NoPath::Unreachable));
        }
    }
}

#[test]
fn steps_and_paths_agree_with_a_plain_search() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let terrain = random_terrain(&mut rng);
        let solids: Vec<Tile> = tiles(&terrain).filter(|_| rng.f32() < 0.1).collect();
        let solid = |tile| solids.contains(&tile);
        let from = at(rng.i32(0..terrain.width() as i32), rng.i32(0..terrain.height() as i32));
        let lengths = plain_lengths(&terrain, from, &solid);
        for to in tiles(&terrain) {
            assert_eq!(terrain.can_step(from, to, solid), plain_step(&terrain, from, to, &solid));
            for goal in [Goal::At(to), Goal::Beside(to)] {
                let ends = |tile: Tile| tile == to || (goal != Goal::At(to) && terrain.in_reach(tile, to, solid));
                let best = lengths.iter().filter(|(tile, _)| ends(**tile)).map(|(_, length)| *length).reduce(f64::min);
                match terrain.path(from, goal, solid, usize::MAX) {
                    Ok(path) => {
                        assert!(path[0] == from && ends(path[path.len() - 1]));
                        assert!(path.windows(2).all(|step| plain_step(&terrain, step[0], step[1], &solid)));
                        assert!((path_length(&path) - best.unwrap()).abs() < 1e-6, "{from} to {goal:?}");
                    }
                    Err(why) => assert_eq!((why, best), (NoPath::Unreachable, None), "{from} to {goal:?}"),
                }
            }
        }
    }
}

#[test]
fn a_goal_behind_walls_needs_no_search() {
    let terrain = Terrain::new(200, 200, |tile| Cell { blocked: tile.x == 100, ..Cell::default() });
    assert_eq!(terrain.path(at(0, 0), Goal::At(at(199, 9)), NONE, 0), Err(NoPath::Unreachable));
    assert_eq!(terrain.path(at(0, 0), Goal::At(at(99, 9)), NONE, 0), Err(NoPath::TooCostly));
}

#[test]
fn a_goal_shut_in_by_solids_costs_only_its_room() {
    let terrain = Terrain::new(200, 200, |_| Cell::default());
    let fence = |tile: Tile| tile.distance(at(100, 100)) == 5;
    assert_eq!(terrain.path(at(0, 0), Goal::At(at(100, 100)), fence, 400), Err(NoPath::Unreachable));
}

#[test]
fn a_search_keeps_to_its_budget_and_follows_one_of_many_equal_walks() {
    let terrain = Terrain::new(200, 200, |_| Cell::default());
    let posts = |tile: Tile| tile == at(30, 30) || tile == at(30, 0);
    let path = terrain.path(at(0, 0), Goal::At(at(199, 90)), posts, 250).unwrap();
    assert!((path_length(&path) - (109.0 + 90.0 * SQRT_2)).abs() < 1e-9);
    let fence = |tile: Tile| tile.x == 100 && tile.y < 199;
    assert_eq!(terrain.path(at(99, 0), Goal::At(at(101, 0)), fence, 250), Err(NoPath::TooCostly));
}

#[test]
fn sight_is_stopped_by_walls_and_levels() {
    let terrain = drawn(&[".#...", ".....", "..1.1"]);
    assert!(terrain.in_sight(at(0, 1), at(4, 1)) && terrain.in_sight(at(2, 0), at(4, 1)));
    assert!(!terrain.in_sight(at(0, 0), at(2, 0)), "a wall");
    assert!(!terrain.in_sight(at(0, 0), at(1, 1)), "its corner");
    assert!(!terrain.in_sight(at(1, 2), at(3, 2)), "a hill between");
    assert!(!terrain.in_sight(at(3, 2), at(4, 2)), "another level");
}

#[test]
fn sight_is_symmetric() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        let terrain = random_terrain(&mut rng);
        for from in tiles(&terrain) {
            assert!(tiles(&terrain).all(|to| terrain.in_sight(from, to) == terrain.in_sight(to, from)));
        }
    }
}

#[test]
fn a_four_way_walk_is_as_short_as_a_plain_search_finds() {
    for seed in 0..200 {
        let terrain = random_terrain(&mut fastrand::Rng::with_seed(seed));
        let from = tiles(&terrain).nth(seed as usize % tiles(&terrain).count()).unwrap();
        let (mut lengths, mut edge) = (BTreeMap::from([(from, 1)]), std::collections::VecDeque::from([from]));
        while let Some(tile) = edge.pop_front() {
            for next in [(0, 1), (1, 0), (0, -1), (-1, 0)].map(|(dx, dy)| tile.offset(dx, dy)) {
                if plain_step(&terrain, tile, next, &NONE) && !lengths.contains_key(&next) {
                    lengths.insert(next, lengths[&tile] + 1);
                    edge.push_back(next);
                }
            }
        }
        for to in tiles(&terrain) {
            let path = terrain.path_by(Ways::Four, from, Goal::At(to), NONE, usize::MAX).ok();
            assert_eq!(path.as_ref().map(Vec::len), lengths.get(&to).copied(), "seed {seed} to {to}");
            let is_straight = |step: &[Tile]| step[0].x == step[1].x || step[0].y == step[1].y;
            assert!(
                path.unwrap_or_default().windows(2).all(|it| is_straight(it) && terrain.can_step(it[0], it[1], NONE))
            );
        }
    }
}
