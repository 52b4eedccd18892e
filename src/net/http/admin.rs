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
    input::{self, ADMIN_BODY},
};
use crate::{
    model::{Id, ListQuery, Map, NewEntity, Problem, Refusal, Tile, Value, ZoneInfo},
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
}

#[derive(Serialize, JsonSchema)]
pub struct Reloaded {
    /// What was done, or would be, in sentences.
    plan: Vec<String>,
    /// The hash of the definitions that clients have now.
    content: String,
    /// Likely slips in the files that were read. They stop nothing.
    warnings: Vec<Problem>,
}

fn id(text: &str) -> Result<Id, Refusal> {
    text.parse().map_err(|_| Refusal::new("no_such_target", "No entity has that id."))
}

fn done() -> Answer {
    Ok(HttpResponse::NoContent().finish())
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
    let spawned = match spawn {
        Spawn::One(entity) => Spawned::Id(hub.world.spawn(vec![entity]).await?.pop().ok_or_else(Failure::internal)?),
        Spawn::Many(entities) => Spawned::Ids(hub.world.spawn(entities).await?),
    };
    Ok(HttpResponse::Created().json(spawned))
}

pub async fn inspect(hub: Data<Hub>, entity: Path<String>) -> Answer {
    Ok(HttpResponse::Ok().json(hub.world.inspect(id(&entity)?).await?))
}

pub async fn patch(hub: Data<Hub>, entity: Path<String>, payload: Payload) -> Answer {
    let body = input::body(payload, ADMIN_BODY).await?;
    hub.world.patch(id(&entity)?, input::object(body).await?).await?;
    done()
}

pub async fn delete(hub: Data<Hub>, entity: Path<String>) -> Answer {
    hub.world.delete(id(&entity)?).await?;
    done()
}

pub async fn put_behavior(hub: Data<Hub>, path: Path<(String, String)>, payload: Payload) -> Answer {
    let ((entity, name), body) = (&*path, input::body(payload, ADMIN_BODY).await?);
    let settings = if body.is_empty() { Map::new() } else { input::object(body).await? };
    hub.world.put_behavior(id(entity)?, name, settings).await?;
    done()
}

pub async fn remove_behavior(hub: Data<Hub>, path: Path<(String, String)>) -> Answer {
    let (entity, name) = &*path;
    hub.world.remove_behavior(id(entity)?, name).await?;
    done()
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
            json!({"global": template.global, "behaviors": behaviors, "properties": template.properties}),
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
    let HowToReload { dry_run, pull } = input::query(request.query_string())?;
    let world = hub.world.clone();
    // In a task of its own, so that a client that hangs up cannot leave a reload half done.
    let reloading = actix_web::rt::spawn(async move { net::reload(&world, dry_run, pull).await });
    let net::Reload { plan, warnings } = reloading.await.map_err(|_| Failure::internal())??;
    Ok(HttpResponse::Ok().json(Reloaded { plan, content: hub.world.content().client.content.clone(), warnings }))
}

pub async fn save(hub: Data<Hub>) -> Answer {
    hub.world.save().await?;
    done()
}
