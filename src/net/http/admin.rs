//! The admin routes' handlers.

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Path, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    failure::{Answer, Failure},
    guard::{Caller, Logged},
    input::{self, ADMIN_BODY, id},
};
use crate::{
    model::{Id, ListQuery, Map, NewEntity, Patch, Power, Problem, Refusal, Tile, Value, ZoneInfo},
    net::{self, Hub},
    terrain::path_length,
};

#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Spawn {
    One(NewEntity),
    Many(Vec<NewEntity>),
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Spawned {
    Id(Id),
    Ids(Vec<Id>),
}

#[derive(Serialize, JsonSchema)]
pub struct Zones {
    zones: Vec<ZoneInfo>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ends {
    /// A tile, as `x,y`.
    from: String,
    /// A tile, as `x,y`.
    to: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Walk {
    /// Each tile as `[x, y]`, with both ends.
    path: Vec<[i32; 2]>,
    /// 1 for each straight step, and √2 for each diagonal one.
    length: f64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HowToReload {
    /// Only report what would happen.
    #[serde(default)]
    dry_run: bool,
    /// First fast-forward the folder's git checkout.
    #[serde(default)]
    pull: bool,
    /// The `fingerprint` from a dry run. If the files differ from those, the answer is `changed`.
    expect: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HowToDelete {
    /// Store the entity for a week, to be restored.
    #[serde(default)]
    undoable: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Reloaded {
    /// What was done, or would be, in sentences.
    plan: Vec<String>,
    /// The hash of the definitions that clients have now.
    content: String,
    /// Likely slips in the files that were read. They stop nothing.
    warnings: Vec<Problem>,
    /// A hash of those files.
    fingerprint: String,
    /// Whether they differ from what was running.
    changed: bool,
}

/// Changing what is not a player's place takes more than the power to move players.
async fn require_for(id: Id, only_moves: bool, hub: &Hub, caller: &Caller) -> Result<(), Failure> {
    match caller.require(Power::Edit) {
        Err(_) if only_moves && hub.world.inspect(id).await?.character => Ok(()),
        outcome => outcome,
    }
}

/// A `pickup` makes goods in its entity's bag, so on a character it is a gift.
async fn require_unless_gift(id: Id, behavior: &str, hub: &Hub, caller: &Caller) -> Result<(), Failure> {
    match caller.require(Power::Own) {
        Err(failure) if behavior == "pickup" && hub.world.inspect(id).await?.character => Err(failure),
        _ => Ok(()),
    }
}

fn describe(Patch { zone, x, y, set, .. }: &Patch) -> String {
    let place = [("zone", json!(zone)), ("x", json!(x)), ("y", json!(y))];
    let given = place.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (*name, value));
    let values = given.chain(set.iter().map(|(path, value)| (path.as_str(), value)));
    values.map(|(path, value)| format!("{path} = {value}")).collect::<Vec<_>>().join(", ")
}

pub async fn list(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let query: ListQuery = input::query(&input::filled_in(request.query_string()))?;
    Ok(HttpResponse::Ok().json(hub.world.list(query).await?))
}

pub async fn spawn(hub: Data<Hub>, payload: Payload) -> Answer {
    let body = input::body(payload, ADMIN_BODY).await?;
    let spawn = if body.starts_with(b"[") {
        Spawn::Many(input::json(body).await?)
    } else {
        Spawn::One(input::object(body).await?)
    };
    let (spawned, logged) = match spawn {
        Spawn::One(entity) => {
            let detail = format!(
                "{} in {} at {}, {} with {}",
                entity.template,
                entity.zone,
                entity.x,
                entity.y,
                json!(entity.set)
            );
            let id = hub.world.spawn(vec![entity]).await?.pop().ok_or_else(Failure::internal)?;
            (Spawned::Id(id), Logged::Entity(id, detail.trim_end_matches(" with {}").into()))
        }
        Spawn::Many(entities) => {
            let ids = hub.world.spawn(entities).await?;
            let detail = ids.first().zip(ids.last()).map(|(first, last)| format!("from {first} to {last}"));
            let logged = Logged::Other(format!("{} entities", ids.len()), detail.unwrap_or_default());
            (Spawned::Ids(ids), logged)
        }
    };
    Ok(logged.on(HttpResponse::Created().json(spawned)))
}

pub async fn inspect(hub: Data<Hub>, entity: Path<String>) -> Answer {
    Ok(HttpResponse::Ok().json(hub.world.inspect(id(&entity)?).await?))
}

pub async fn rows(hub: Data<Hub>, path: Path<(String, String)>, request: HttpRequest) -> Answer {
    let query = input::query(&input::filled_in(request.query_string()))?;
    Ok(HttpResponse::Ok().json(hub.world.rows(id(&path.0)?, &path.1, query).await?))
}

pub async fn patch(hub: Data<Hub>, caller: Caller, entity: Path<String>, payload: Payload) -> Answer {
    let body = input::body(payload, ADMIN_BODY).await?;
    let (id, patch): (_, Patch) = (id(&entity)?, input::object(body).await?);
    require_for(id, patch.set.is_empty() && patch.forget.is_empty(), &hub, &caller).await?;
    for (behavior, _) in patch.set.keys().filter_map(|path| path.split_once('.')) {
        require_unless_gift(id, behavior, &hub, &caller).await?;
    }
    let logged = Logged::Entity(id, describe(&patch));
    hub.world.patch(id, patch).await?;
    logged.done()
}

pub async fn delete(hub: Data<Hub>, caller: Caller, entity: Path<String>, request: HttpRequest) -> Answer {
    let (id, HowToDelete { undoable }) = (id(&entity)?, input::query(request.query_string())?);
    require_for(id, true, &hub, &caller).await?;
    let logged = Logged::Entity(id, hub.world.template_of(id).as_deref().unwrap_or_default().into());
    if undoable {
        hub.world.delete_undoably(id).await?
    } else {
        hub.world.delete(id).await?
    }
    logged.done()
}

pub async fn restore(hub: Data<Hub>, entity: Path<String>) -> Answer {
    let id = id(&entity)?;
    hub.world.undelete(id).await?;
    Logged::Entity(id, String::new()).done()
}

pub async fn put_behavior(hub: Data<Hub>, caller: Caller, path: Path<(String, String)>, payload: Payload) -> Answer {
    let (body, id, name) = (input::body(payload, ADMIN_BODY).await?, id(&path.0)?, &path.1);
    let settings = if body.is_empty() { Map::new() } else { input::object(body).await? };
    require_unless_gift(id, name, &hub, &caller).await?;
    let logged = Logged::Entity(id, format!("{name} = {}", json!(settings)));
    hub.world.put_behavior(id, name, settings).await?;
    logged.done()
}

pub async fn remove_behavior(hub: Data<Hub>, path: Path<(String, String)>) -> Answer {
    let (id, name) = (id(&path.0)?, &path.1);
    hub.world.remove_behavior(id, name).await?;
    Logged::Entity(id, name.clone()).done()
}

pub async fn zones(hub: Data<Hub>) -> Answer {
    Ok(HttpResponse::Ok().json(Zones { zones: hub.world.zones().await? }))
}

pub async fn path(hub: Data<Hub>, zone: Path<String>, request: HttpRequest) -> Answer {
    let Ends { from, to } = input::query(request.query_string())?;
    let tile = |field, text| input::numbers(field, text, "x,y").map(|[x, y]| Tile::new(x, y));
    let tiles = hub.world.path(&zone, tile("from", &from)?, tile("to", &to)?).await?;
    let path = tiles.iter().map(|tile| [tile.x, tile.y]).collect();
    Ok(HttpResponse::Ok().json(Walk { path, length: path_length(&tiles) }))
}

pub async fn content(hub: Data<Hub>) -> HttpResponse {
    let content = hub.world.content();
    let (rules, definitions) = (&content.rules, &content.rules.definitions);
    let templates = definitions.templates.iter().map(|(name, template)| {
        let behaviors =
            rules.settings(name).into_iter().map(|(name, settings)| (name.to_string(), Value::from(settings)));
        let behaviors: Map = behaviors.collect();
        (
            name.to_string(),
            json!({
                "global": template.global,
                "service": definitions.service(name),
                "behaviors": behaviors,
                "properties": template.properties,
                "tables": template.tables.keys().collect::<Vec<_>>(),
            }),
        )
    });
    HttpResponse::Ok().json(json!({
        "name": definitions.name,
        "player": definitions.player,
        "start": {"zone": definitions.start_zone, "x": definitions.start.x, "y": definitions.start.y},
        "view_radius": definitions.view_radius,
        "client": content.client,
        "templates": templates.collect::<Map>(),
        "behaviors": rules.catalog.defaults(),
        "warnings": content.warnings,
    }))
}

pub async fn reload(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let HowToReload { dry_run, pull, expect } = input::query(request.query_string())?;
    let running = hub.world.content().fingerprint.clone();
    let reading = net::Reading::begin(&hub.world, pull).await?;
    let fingerprint = reading.content.fingerprint.clone();
    if expect.is_some_and(|expected| expected != fingerprint) {
        return Err(Refusal::new("changed", "Nothing was changed: the files are not those that `expect` names.").into());
    }
    let net::Reload { plan, warnings } = reading.apply(&hub.world, dry_run).await?;
    let logged = match (dry_run, pull) {
        (true, false) => Logged::NoChange,
        (true, true) => Logged::Other("the folder".into(), "pulled from git".into()),
        (false, _) => Logged::Other("the world".into(), plan.join("; ")),
    };
    let (content, changed) = (hub.world.content().client.content.clone(), fingerprint != running);
    Ok(logged.on(HttpResponse::Ok().json(Reloaded { plan, content, warnings, fingerprint, changed })))
}

pub async fn save(hub: Data<Hub>) -> Answer {
    hub.world.save().await?;
    Logged::NoChange.done()
}
