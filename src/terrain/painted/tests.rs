use serde_json::json;

use super::*;
use crate::{
    model::Folder,
    terrain::{Goal, NoPath, Ways, import},
};

const LAYERS: [&str; 4] = ["ground", "collision", "hill", "slopes"];
const SIDE: i32 = 7;
/// 1 is plain, 2 is marked as a wall, and 3 is a house whose shape covers four cells.
const TILESET: &str = "<tileset firstgid='1' name='land' tilewidth='32' tileheight='32' tilecount='3'>
    <tile id='1' type='Water'><properties><property name='wall' value='true'/></properties></tile>
    <tile id='2' type='house'><objectgroup><object width='32' height='32'/></objectgroup></tile></tileset>";

fn text(tilesets: &str, cells: &[Vec<u32>]) -> String {
    let layers = LAYERS.iter().zip(cells).map(|(name, cells)| {
        let level = if *name == "hill" { "<properties><property name='level' value='1'/></properties>" } else { "" };
        let cells: Vec<_> = cells.iter().map(u32::to_string).collect();
        format!("<layer name='{name}'>{level}<data encoding='csv'>{}</data></layer>", cells.join(","))
    });
    let size = format!("width='{SIDE}' height='{SIDE}' tilewidth='16' tileheight='16'");
    format!("<map orientation='orthogonal' {size}>{tilesets}{}</map>", layers.collect::<String>())
}

fn load(text: &str) -> ZoneTerrain {
    let rules = json!({ "layers": ["collision"], "tile_property": "wall", "tile_shapes": true });
    let map = import(&Folder::of([("map", text)]), "map", Some(&serde_json::from_value(rules).unwrap())).unwrap();
    let (terrain, layers) = map.into_ground();
    ZoneTerrain::new(terrain, layers)
}

fn blank() -> Vec<Vec<u32>> {
    vec![vec![0; (SIDE * SIDE) as usize]; LAYERS.len()]
}

fn all() -> Area {
    Area { min: Tile::new(0, 0), max: Tile::new(SIDE - 1, SIDE - 1) }
}

fn paint(ground: &mut ZoneTerrain, layer: &str, (x, y): (i32, i32), what: Value) -> Option<Painting> {
    ground.paint(ground.stroke(layer, Tile::new(x, y), &what).unwrap())
}

#[test]
fn painted_ground_is_what_a_map_with_those_tiles_would_be() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let pick = |rng: &mut fastrand::Rng| [1, 1, 1, 2, 3, 3 | 1 << 31].get(rng.usize(..40)).copied().unwrap_or(0);
        let mut cells = blank();
        cells.iter_mut().flatten().for_each(|cell| *cell = pick(&mut rng));
        let original = load(&text(TILESET, &cells));
        let mut ground = original.clone();
        // What a client that hears every update believes.
        let mut heard: BTreeMap<_, _> = all().tiles().map(|tile| (tile, original.is_open(tile))).collect();
        for _ in 0..60 {
            let (layer, x, y, gid) = (rng.usize(..4), rng.i32(0..SIDE), rng.i32(0..SIDE), pick(&mut rng));
            let before = ground.clone();
            let painting = paint(&mut ground, LAYERS[layer], (x, y), gid.into()).unwrap();
            let closed = all().tiles().filter(|tile| before.is_open(*tile) && !ground.is_open(*tile));
            assert_eq!(BTreeSet::from_iter(painting.walled()), closed.collect(), "seed {seed}");
            if rng.u8(..4) == 0 {
                ground.undo(painting);
                assert_eq!((ground.updates_in(all()), ground.painted()), (before.updates_in(all()), before.painted()));
            } else {
                cells[layer][(y * SIDE + x) as usize] = gid;
                heard.extend(
                    ground.updates_after([&painting].into_iter()).iter().map(|it| (Tile::new(it.x, it.y), !it.blocked)),
                );
            }
        }
        let (expected, restored) = (load(&text(TILESET, &cells)), original.clone().with_painted(ground.painted()));
        let told: BTreeMap<_, _> =
            restored.updates_in(all()).iter().map(|it| (Tile::new(it.x, it.y), !it.blocked)).collect();
        assert_eq!(ground.blocked_count(), expected.blocked_count());
        for tile in all().tiles() {
            let is_open = expected.is_open(tile);
            assert_eq!([ground.cell(tile), restored.cell(tile)], [expected.cell(tile); 2], "seed {seed} at {tile}");
            assert_eq!([heard[&tile], *told.get(&tile).unwrap_or(&original.is_open(tile))], [is_open; 2]);
            let (goal, ways) =
                (Goal::At(Tile::new(rng.i32(0..SIDE), rng.i32(0..SIDE))), [Ways::Four, Ways::Eight][rng.usize(..2)]);
            let walk = |ground: &Terrain| ground.path_by(ways, tile, goal, |_| false, usize::MAX);
            assert_eq!([walk(&ground), walk(&restored)], [walk(&expected), walk(&expected)], "seed {seed} from {tile}");
        }
    }
}

#[test]
fn a_gap_joins_the_regions_on_its_two_sides_and_no_others() {
    let mut cells = blank();
    all().tiles().filter(|tile| tile.x % 2 == 1).for_each(|tile| cells[1][(tile.y * SIDE + tile.x) as usize] = 1);
    let shared = load(&text(TILESET, &cells));
    let mut ground = shared.clone();
    paint(&mut ground, "Collision", (1, 6), json!(0));
    // With no budget, only the regions can say that there is no way.
    let search = |ground: &Terrain, x| ground.path(Tile::new(0, 0), Goal::At(Tile::new(x, 0)), |_| false, 0);
    assert_eq!([search(&ground, 2), search(&ground, 4)], [Err(NoPath::TooCostly), Err(NoPath::Unreachable)]);
    assert_eq!(search(&shared, 2), Err(NoPath::Unreachable));
}

#[test]
fn a_tile_is_named_by_its_class_or_its_gid() {
    let mut ground = load(&text(TILESET, &blank()));
    paint(&mut ground, "ground", (0, 0), json!("water"));
    paint(&mut ground, "ground", (1, 0), json!(1u32 | 1 << 31));
    let found = [0, 1, 2, -1].map(|x| ground.tile("ground", Tile::new(x, 0)).unwrap());
    assert_eq!(json!(found), json!(["Water", 1, 0, 0]));
    for (layer, what, words) in [
        ("grund", json!(1), "`ground`?"),
        ("ground", json!("hose"), "`house`?"),
        ("ground", json!(4), "gid 4"),
        ("ground", json!(-1), "gid -1"),
    ] {
        let fault = ground.stroke(layer, Tile::new(0, 0), &what);
        assert!(matches!(&fault, Err(BadStroke::Unknown(said)) if said.ends_with(words)), "{fault:?}");
    }
    assert_eq!(ground.stroke("ground", Tile::new(SIDE, 0), &json!(1)), Err(BadStroke::OffTheMap));
}

#[test]
fn painted_tiles_outlast_changes_to_the_map() {
    let original = text(TILESET, &blank());
    let mut ground = load(&original);
    paint(&mut ground, "ground", (2, 3), json!("Water"));
    let after = |ground: &ZoneTerrain, text: &str| load(text).with_painted(ground.painted());

    let another_first =
        format!("<tileset firstgid='1' name='new' tilecount='9'/>{}", TILESET.replacen("'1'", "'10'", 1));
    let told = after(&ground, &text(&another_first, &blank())).updates_in(all());
    assert_eq!((told[0].gid, told[0].blocked), (11, true));

    let without_layer = after(&ground, &original.replace("'ground'", "'floor'"));
    assert_eq!(without_layer.updates_in(all()), []);
    assert!(!after(&without_layer, &original).is_open(Tile::new(2, 3)));
}

#[test]
fn past_the_limit_only_painted_places_can_be_painted() {
    let mut ground = load(&text(TILESET, &blank()));
    paint(&mut ground, "ground", (0, 0), json!(1));
    let row = ground.painted().remove(0);
    let far = (2..MAX_PAINTED_TILES as i32).map(|x| PaintedTile { place: Tile::new(x, 99), ..row.clone() });
    let mut ground = ground.with_painted(far);
    assert_eq!(
        [1, 2, 0, 1].map(|x| paint(&mut ground, "ground", (x, 0), json!(0)).is_some()),
        [true, false, true, true]
    );
}
