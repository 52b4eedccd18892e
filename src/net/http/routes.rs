//! The table of routes. The server and its OpenAPI document are both made from it.

use actix_web::{
    FromRequest, Handler, HttpRequest, HttpResponse, Responder, Route,
    body::{BoxBody, MessageBody},
    dev::{ServiceRequest, ServiceResponse},
    http::{
        Method, StatusCode,
        header::{self, HeaderName, HeaderValue},
    },
    middleware::{Next, from_fn},
    web::{self, Data, ServiceConfig},
};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::{
    accounts, admin, auth,
    failure::{Answer, Failure},
    files, metrics, openapi, upgrade, watch,
};
use crate::{
    model::{Inspection, ListQuery, Map, Page, Patch},
    net::Hub,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// From any origin.
    Public,
    /// With the token.
    Admin,
}

pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Endpoint {
    pub access: Access,
    pub method: Method,
    pub path: &'static str,
    /// The handler's own.
    pub name: &'static str,
    pub summary: &'static str,
    pub query: Option<Describe>,
    pub body: Option<Describe>,
    pub status: StatusCode,
    /// The media type of a success, with its schema if it has one.
    pub gives: Option<(&'static str, Option<Describe>)>,
    route: Route,
}

#[rustfmt::skip]
pub fn table() -> Vec<Endpoint> {
    use Access::{Admin, Public};
    const BEHAVIOR: &str = "/admin/entities/{id}/behaviors/{name}";
    vec![
        Public.post("/auth/guest", auth::guest, "Make a character with no password").takes::<auth::Guest>().gives::<auth::SignedIn>(),
        Public.post("/auth/register", auth::register, "Make an account and its character").takes::<auth::Account>().gives::<auth::SignedIn>(),
        Public.post("/auth/login", auth::login, "Sign in to an account").takes::<auth::Account>().gives::<auth::SignedIn>(),
        Public.post("/auth/oidc", accounts::oidc, "Sign in with an OpenID Connect provider").takes::<accounts::IdToken>().gives::<auth::SignedIn>(),
        Public.post("/auth/account", accounts::account, "Say whose a token is, and how they sign in").takes::<accounts::Token>().gives::<accounts::Profile>(),
        Public.post("/auth/claim", accounts::claim, "Give a guest a password").takes::<accounts::Claim>().gives::<auth::SignedIn>(),
        Public.post("/auth/password", accounts::password, "Change a password, and end every token").takes::<accounts::NewPassword>().gives::<auth::SignedIn>(),
        Public.post("/auth/logout", accounts::logout, "End a token").takes::<accounts::Token>(),
        Public.get(upgrade::PATH, upgrade::socket, "Open the game's WebSocket").status(StatusCode::SWITCHING_PROTOCOLS),
        Public.get("/info", metrics::info, "Name the world and the server's version").gives::<metrics::Info>(),
        Public.get("/healthz", metrics::health, "Check that the world is loaded and can be saved").gives::<metrics::Health>(),
        Public.get("/maps/{zone}.json", files::map, "Get a zone as one Tiled JSON map").serves("application/json"),
        Public.get("/assets/{path:.*}", files::asset, "Get one of the world's maps, tilesets or images").serves("*/*"),
        Public.get("/web/{path:.*}", files::web_file, "Get a file of the client library or the pages").serves("*/*"),
        Public.get("/", files::game_page, "Get the game's page").serves("text/html"),
        Public.get("/admin/", files::console_page, "Get the console's page").serves("text/html"),
        Public.get("/admin", files::to_console, "Go to the console's page").status(StatusCode::TEMPORARY_REDIRECT),

        Admin.get("/admin/entities", admin::list, "List entities, with their public state").query::<ListQuery>().gives::<Page>(),
        Admin.post("/admin/entities", admin::spawn, "Make an entity, or several").takes::<admin::Spawn>().gives::<admin::Spawned>().status(StatusCode::CREATED),
        Admin.get("/admin/entities/{id}", admin::inspect, "Get all about an entity").gives::<Inspection>(),
        Admin.on(Method::PATCH, "/admin/entities/{id}", admin::patch, "Move an entity or set its values").takes::<Patch>(),
        Admin.on(Method::DELETE, "/admin/entities/{id}", admin::delete, "Delete an entity"),
        Admin.on(Method::PUT, BEHAVIOR, admin::put_behavior, "Add a behavior with these settings, or swap it").takes::<Map>(),
        Admin.on(Method::DELETE, BEHAVIOR, admin::remove_behavior, "Remove a behavior"),
        Admin.get("/admin/zones", admin::zones, "List the zones").gives::<admin::Zones>(),
        Admin.get("/admin/zones/{zone}/path", admin::path, "Find a shortest walk").query::<admin::Ends>().gives::<admin::Walk>(),
        Admin.get("/admin/zones/{zone}/watch", watch::watch, "Stream a zone's public messages").query::<watch::View>().serves(watch::MEDIA_TYPE),
        Admin.get("/admin/content", admin::content, "Get the world's definitions, server-only ones too").gives::<Map>(),
        Admin.post("/admin/reload", admin::reload, "Reread the world's folder").query::<admin::HowToReload>().gives::<admin::Reloaded>(),
        Admin.post("/admin/save", admin::save, "Wait until everything is durable"),
        Admin.get("/admin/openapi.json", openapi::document, "Get this document").serves("application/json"),
        Admin.get("/metrics", metrics::metrics, "Get Prometheus metrics").serves("text/plain"),
    ]
}

impl Access {
    fn on<A: FromRequest + 'static>(
        self,
        method: Method,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        let name = std::any::type_name_of_val(&handler).rsplit("::").next().unwrap_or_default();
        let wanted = method.clone();
        let guard = actix_web::guard::fn_guard(move |request| match &request.head().method {
            &Method::HEAD => wanted == Method::GET,
            method => method == wanted,
        });
        let (route, status) = (web::route().guard(guard).to(handler), StatusCode::NO_CONTENT);
        Endpoint { access: self, method, path, name, summary, query: None, body: None, status, gives: None, route }
    }

    fn get<A: FromRequest + 'static>(
        self,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        self.on(Method::GET, path, handler, summary)
    }

    fn post<A: FromRequest + 'static>(
        self,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        self.on(Method::POST, path, handler, summary)
    }
}

impl Endpoint {
    fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    fn gives<T: JsonSchema>(self) -> Self {
        Self {
            gives: Some(("application/json", Some(SchemaGenerator::subschema_for::<T>))),
            status: StatusCode::OK,
            ..self
        }
    }

    fn serves(self, media_type: &'static str) -> Self {
        Self { gives: Some((media_type, None)), status: StatusCode::OK, ..self }
    }

    fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

/// The token is checked by the resource that the router chose, so no spelling of a path can slip past it.
pub fn register(config: &mut ServiceConfig) {
    let mut table = table().into_iter().peekable();
    while let Some(first) = table.next() {
        let (access, path) = (first.access, first.path);
        let (mut resource, mut methods) = (web::resource(path).route(first.route), first.method.to_string());
        while let Some(next) = table.next_if(|next| (next.access, next.path) == (access, path)) {
            resource = resource.route(next.route);
            methods = format!("{methods}, {}", next.method);
        }
        let otherwise = move |request: HttpRequest| std::future::ready(other_method(&request, access, &methods));
        let resource = resource.default_service(web::to(otherwise));
        match access {
            Access::Public => config.service(resource.wrap(from_fn(allow_any_origin))),
            Access::Admin => config.service(resource.wrap(from_fn(require_token))),
        };
    }
    config.default_service(web::to(no_route));
}

fn other_method(request: &HttpRequest, access: Access, methods: &str) -> Answer {
    if request.method() == Method::OPTIONS && access == Access::Public {
        return Ok(HttpResponse::NoContent()
            .insert_header((header::ACCESS_CONTROL_ALLOW_METHODS, methods))
            .insert_header((header::ACCESS_CONTROL_ALLOW_HEADERS, "*"))
            .insert_header((header::ACCESS_CONTROL_MAX_AGE, 86_400))
            .finish());
    }
    let message = format!("This path takes only {methods}.");
    Err(Failure::new(StatusCode::METHOD_NOT_ALLOWED, "bad_method", message).with_header("allow", methods))
}

async fn no_route(hub: Data<Hub>, request: HttpRequest) -> Answer {
    if request.path().starts_with("/admin/") {
        auth::check_admin(&hub, &request)?;
    }
    Err(Failure::not_found("There is nothing at this path."))
}

/// No cookie is used anywhere, so another origin can do nothing here that `curl` could not.
async fn allow_any_origin(request: ServiceRequest, next: Next<impl MessageBody + 'static>) -> Passed {
    let cors = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after")];
    Ok(with_headers(next.call(request).await?.map_into_boxed_body(), cors))
}

async fn require_token(hub: Data<Hub>, request: ServiceRequest, next: Next<impl MessageBody + 'static>) -> Passed {
    let response = match auth::check_admin(&hub, request.request()) {
        Ok(()) => next.call(request).await?.map_into_boxed_body(),
        Err(failure) => request.error_response(failure),
    };
    Ok(with_headers(response, [(header::CACHE_CONTROL, "no-store")]))
}

type Passed = actix_web::Result<ServiceResponse<BoxBody>>;

fn with_headers<const N: usize>(
    mut response: ServiceResponse,
    headers: [(HeaderName, &'static str); N],
) -> ServiceResponse {
    for (name, value) in headers {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
