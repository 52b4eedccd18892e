//! Services and tables: the keys of a template that declare them, and the zones that services run in.

use std::collections::BTreeMap;

use super::{inheritance::Drafts, node::Node, problems::Problems, zones::ZoneContent};
use crate::{
    model::{Definitions, Folder, Id, Map, Name, Placement, TableDefinition, Tile, Value, service_zone},
    terrain,
};

const MAX_ORDERS: usize = 8;

const ONE_TILE: &str = r#"{
    "type": "map", "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 1, "tileheight": 1,
    "layers": [], "tilesets": []
}"#;

pub fn is_table(property: &Node) -> bool {
    property.get("type").and_then(Node::value).is_some_and(|kind| kind == "table")
}

pub fn table(node: &Node, problems: &mut Problems) -> TableDefinition {
    node.fields(&["type", "order", "was"], problems);
    let names = |value: &Value| {
        let fields = value.as_array().filter(|fields| fields.len() <= MAX_ORDERS)?;
        fields.iter().map(|field| field.as_str().map(Name::from)).collect()
    };
    let wanted = format!("a list of at most {MAX_ORDERS} names of fields");
    TableDefinition {
        order: node.get("order").and_then(|order| order.read(&wanted, problems, names)).unwrap_or_default(),
        was: node.get("was").and_then(|was| was.text(problems)).map(Name::from),
    }
}

/// The name that a service is saved under: its template's, or the one that it had before it was renamed.
pub fn service(node: &Node, template: &str, problems: &mut Problems) -> Option<Name> {
    let name = |value: &Value| {
        value.as_str().map(Some).or(value.as_bool().map(|on| on.then_some(template))).map(|it| it.map(Name::from))
    };
    node.read("true, or the name that the service had first", problems, name).flatten()
}

/// Reports what a service or a table cannot be, and adds each service's zone.
pub fn define(definitions: &mut Definitions, drafts: &Drafts, problems: &mut Problems) {
    let mut names = BTreeMap::new();
    for (name, template) in &definitions.templates {
        let Some(draft) = drafts.by_name.get(name) else { continue };
        let at = &draft.merged.nearest(["service"]).at;
        if definitions.edition < 2 && (template.service.is_some() || !template.tables.is_empty()) {
            problems.add(at, format!("`{name}` is a service or has a table, which needs `edition = 2` in world.toml"));
        }
        let Some(service) = &template.service else { continue };
        if template.global || *name == definitions.player {
            problems.add(at, format!("`{name}` is a service, so it cannot be `global` or the player's template"));
        }
        if let Some(old) = template.was.as_ref().filter(|_| service == name) {
            problems.add(
                at,
                format!("a service is saved under its first name, so write `service = \"{old}\"` beside `was`"),
            );
        }
        if let Some(other) = names.insert(Id::of_service(service), name) {
            problems.add(at, format!("`{name}` and `{other}` would be one service; give each a name of its own"));
        }
        definitions.zones.insert(service_zone(service), (1, 1));
    }
}

/// A zone of one tile for each service, with the service as its map's one object.
pub fn zones(definitions: &Definitions) -> impl Iterator<Item = (Name, ZoneContent)> {
    definitions.templates.iter().filter_map(|(template, definition)| {
        let zone = service_zone(definition.service.as_ref()?);
        let (name, template, tile) = (String::new(), template.clone(), Tile::default());
        let placement = Placement { object: 1, name, template, tile, set: Map::new(), links: BTreeMap::new() };
        let map = terrain::import(&Folder::of([("tile.tmj", ONE_TILE)]), "tile.tmj", None).expect("it is a sound map");
        Some((zone.clone(), ZoneContent::new(&zone, map, vec![placement])))
    })
}
