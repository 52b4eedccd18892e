//! The table of routes. The server and its OpenAPI document are both made from it.

use actix_web::{
    HttpMessage, HttpRequest, HttpResponse, Route,
    body::{BoxBody, MessageBody},
    dev::{ServiceRequest, ServiceResponse},
    http::{
        Method, StatusCode,
        header::{self, HeaderName, HeaderValue},
    },
    middleware::{Next, from_fn},
    web::{self, Data, ServiceConfig},
};

use super::{
    accounts, admin, auth,
    endpoint::{Access, Endpoint},
    failure::{Answer, Failure},
    files,
    guard::{Caller, guard, identify},
    history, metrics, moderation, openapi, parcels, staff, upgrade, watch,
};
use crate::{
    model::{
        Account, FlowQuery, HistoryQuery, Inspection, ListQuery, Map, Page, Patch, Power, Rows, RowsQuery, Undo,
        UndoReport,
    },
    net::Hub,
    store::LogQuery,
};

const READ: Access = Access::Staff(Power::Read);
const MODERATE: Access = Access::Staff(Power::Moderate);
const MOVE: Access = Access::Staff(Power::Move);
const EDIT: Access = Access::Staff(Power::Edit);
const OWN: Access = Access::Staff(Power::Own);

#[rustfmt::skip]
fn table() -> Vec<Endpoint> {
    use Access::Public;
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

        READ.get("/admin/entities", admin::list, "List entities, with their public state").query::<ListQuery>().gives::<Page>(),
        EDIT.post("/admin/entities", admin::spawn, "Make an entity, or several").takes::<admin::Spawn>().gives::<admin::Spawned>().status(StatusCode::CREATED),
        READ.get("/admin/entities/{id}", admin::inspect, "Get all about an entity").gives::<Inspection>(),
        MOVE.on(Method::PATCH, "/admin/entities/{id}", admin::patch, "Move an entity or set its values").takes::<Patch>(),
        MOVE.on(Method::DELETE, "/admin/entities/{id}", admin::delete, "Delete an entity").query::<admin::HowToDelete>(),
        READ.get("/admin/entities/{id}/tables/{name}", admin::rows, "List the rows of an entity's table").query::<RowsQuery>().gives::<Rows>(),
        EDIT.post("/admin/entities/{id}/restore", admin::restore, "Undo a delete"),
        EDIT.on(Method::PUT, BEHAVIOR, admin::put_behavior, "Add a behavior with these settings, or swap it").takes::<Map>(),
        EDIT.on(Method::DELETE, BEHAVIOR, admin::remove_behavior, "Remove a behavior"),
        READ.get("/admin/zones", admin::zones, "List the zones").gives::<admin::Zones>(),
        READ.get("/admin/zones/{zone}/path", admin::path, "Find a shortest walk").query::<admin::Ends>().gives::<admin::Walk>(),
        READ.get("/admin/zones/{zone}/watch", watch::watch, "Stream a zone's public messages").query::<watch::View>().serves(watch::MEDIA_TYPE),
        READ.get("/admin/content", admin::content, "Get the world's definitions, server-only ones too").gives::<Map>(),
        EDIT.post("/admin/reload", admin::reload, "Reread the world's folder").query::<admin::HowToReload>().gives::<admin::Reloaded>(),
        EDIT.post("/admin/save", admin::save, "Wait until everything is durable"),
        READ.get("/admin/names", moderation::names, "Name accounts and entities by their ids").query::<moderation::Wanted>().gives::<Map>(),

        READ.get("/admin/accounts", moderation::search_accounts, "Find accounts").query::<moderation::Search>().gives::<moderation::Accounts>(),
        READ.get("/admin/accounts/{name}", moderation::get_account, "Get an account, with its goods and sanctions").query::<moderation::Which>().gives::<Account>(),
        OWN.on(Method::DELETE, "/admin/accounts/{name}", moderation::erase, "Erase an account and its character").query::<moderation::Which>(),
        MODERATE.on(Method::PUT, "/admin/accounts/{name}/ban", moderation::ban, "Ban a player").query::<moderation::Which>().takes::<moderation::Terms>(),
        MODERATE.on(Method::DELETE, "/admin/accounts/{name}/ban", moderation::unban, "Lift a ban").query::<moderation::Which>(),
        MODERATE.on(Method::PUT, "/admin/accounts/{name}/mute", moderation::mute, "Mute a player").query::<moderation::Which>().takes::<moderation::Terms>(),
        MODERATE.on(Method::DELETE, "/admin/accounts/{name}/mute", moderation::unmute, "Lift a mute").query::<moderation::Which>(),
        OWN.on(Method::PUT, "/admin/accounts/{name}/password", moderation::reset_password, "Set a password, and end every token").query::<moderation::Which>().takes::<moderation::ResetPassword>(),
        READ.get("/admin/parcels", parcels::list_parcels, "List the parcels that wait for someone").query::<parcels::Recipient>().gives::<parcels::Parcels>(),
        OWN.post("/admin/parcels", parcels::gift, "Send a character a gift").takes::<parcels::Gift>(),

        READ.get("/admin/history", history::history, "List the moves of items").query::<HistoryQuery>().gives::<history::History>(),
        READ.get("/admin/history/flows", history::flows, "Sum what each cause made and destroyed, over time").query::<FlowQuery>().gives::<history::Flows>(),
        OWN.post("/admin/history/undo", history::undo, "Take back what one cause gave").takes::<Undo>().gives::<UndoReport>(),

        READ.get("/admin/me", staff::me, "Say whose token this is, and what they may do").gives::<staff::Me>(),
        OWN.get("/admin/staff", staff::list_staff, "List the staff").gives::<staff::Members>(),
        OWN.post("/admin/staff", staff::add_staff, "Add to the staff").takes::<staff::NewMember>().gives::<staff::StaffToken>().status(StatusCode::CREATED),
        OWN.on(Method::DELETE, "/admin/staff/{name}", staff::remove_staff, "Remove someone from the staff"),
        READ.get("/admin/staff-log", staff::staff_log, "List what staff have changed").query::<LogQuery>().gives::<staff::StaffLog>(),

        READ.get("/admin/openapi.json", document, "Get this document").serves("application/json"),
        READ.get("/metrics", metrics::metrics, "Get Prometheus metrics").serves("text/plain"),
    ]
}

async fn document() -> HttpResponse {
    HttpResponse::Ok().json(openapi::document(&table()))
}

/// The token is checked by the resource that the router chose, and the role by its route, so no spelling of a path can
/// slip past either.
pub fn register(config: &mut ServiceConfig) {
    let mut table = table().into_iter().peekable();
    while let Some(first) = table.next() {
        let (public, path, mut methods) = (first.access == Access::Public, first.path, first.method.to_string());
        let mut resource = web::resource(path).route(guarded(first));
        while let Some(next) = table.next_if(|next| (next.access == Access::Public, next.path) == (public, path)) {
            methods = format!("{methods}, {}", next.method);
            resource = resource.route(guarded(next));
        }
        let otherwise = move |request: HttpRequest| std::future::ready(other_method(&request, public, &methods));
        let resource = resource.default_service(web::to(otherwise));
        match public {
            true => config.service(resource.wrap(from_fn(allow_any_origin))),
            false => config.service(resource.wrap(from_fn(require_token))),
        };
    }
    config.default_service(web::to(no_route));
}

fn guarded(Endpoint { access, name, route, .. }: Endpoint) -> Route {
    let Access::Staff(power) = access else { return route };
    route.wrap(from_fn(move |hub: Data<Hub>, caller: Caller, request: ServiceRequest, next: Next<BoxBody>| {
        guard((power, name), hub, caller, request, next)
    }))
}

fn other_method(request: &HttpRequest, public: bool, methods: &str) -> Answer {
    if request.method() == Method::OPTIONS && public {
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
        identify(&hub, &request).await?;
    }
    Err(Failure::not_found("There is nothing at this path."))
}

/// No cookie is used anywhere, so another origin can do nothing here that `curl` could not.
async fn allow_any_origin(request: ServiceRequest, next: Next<impl MessageBody + 'static>) -> Passed {
    let cors = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after")];
    Ok(with_headers(next.call(request).await?.map_into_boxed_body(), cors))
}

async fn require_token(hub: Data<Hub>, request: ServiceRequest, next: Next<impl MessageBody + 'static>) -> Passed {
    let response = match identify(&hub, request.request()).await {
        Ok(member) => {
            request.extensions_mut().insert(member);
            next.call(request).await?.map_into_boxed_body()
        }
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
