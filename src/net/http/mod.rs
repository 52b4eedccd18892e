//! The HTTP server. It is put together from actix-web's parts, so that it can keep hold of each connection's socket.

mod accounts;
mod admin;
mod auth;
mod connection;
mod endpoint;
mod failure;
mod files;
mod guard;
mod history;
mod input;
mod loading;
mod metrics;
mod moderation;
mod openapi;
mod parcels;
mod routes;
mod staff;
mod upgrade;
mod watch;

use std::{io, net::TcpListener, rc::Rc, sync::Arc, time::Duration};

use actix_http::{HttpService, KeepAlive};
use actix_service::{Service, ServiceFactory, fn_factory, fn_service, map_config};
use actix_web::{
    App,
    dev::{AppConfig, Server},
    middleware::from_fn,
    web::Data,
};
use socket2::SockRef;
use tokio::net::TcpStream;

use self::connection::Connection;
pub use self::loading::Loading;
use super::{Hub, Settings, addresses::Holding, outbox::Flusher};
use crate::world::World;

/// Room for everyone to connect again at once after a restart.
const BACKLOG: i32 = 4096;

/// Serves `world` until the returned server is stopped. It leaves signals to the caller.
pub fn serve(world: World, listener: TcpListener, settings: Settings) -> io::Result<Server> {
    settings.check().map_err(|message| io::Error::new(io::ErrorKind::InvalidInput, message))?;
    SockRef::from(&listener).listen(BACKLOG)?;
    let hub = Arc::new(Hub::new(world, settings));
    let (maps, downloads) = (Data::new(files::PackedMaps::default()), Data::new(files::Downloads::default()));
    let workers = move || {
        let (hub, maps, downloads) = (hub.clone(), maps.clone(), downloads.clone());
        fn_factory(move || worker(hub.clone(), maps.clone(), downloads.clone()))
    };
    // The limit on open files is the only bound on players.
    let server = Server::build().max_concurrent_connections(usize::MAX).disable_signals().shutdown_timeout(1);
    Ok(server.listen("dormouse", listener, workers)?.run())
}

/// What one thread does with the connections that it is handed.
async fn worker(
    hub: Arc<Hub>,
    maps: Data<files::PackedMaps>,
    downloads: Data<files::Downloads>,
) -> Result<impl Service<TcpStream, Response = (), Error = ()>, ()> {
    let app = App::new()
        .app_data(Data::from(hub.clone()))
        .app_data(maps)
        .app_data(downloads)
        .configure(routes::register)
        .wrap(from_fn(connection::pause_timeout));
    let (upgrading, flusher) = (hub.clone(), Flusher::start(Duration::from_millis(hub.settings.flush_ms)));
    let http = HttpService::build()
        // A `Connection` keeps the time instead, and can say why it gave up.
        .keep_alive(KeepAlive::Os)
        .client_request_timeout(Duration::ZERO)
        .client_disconnect_timeout(Duration::from_secs(2))
        .on_connect_ext(|connection: &Connection, data| drop(data.insert(connection.clone())))
        .upgrade(fn_service(move |request| upgrade::answer(upgrading.clone(), flusher.clone(), request)))
        .h1(map_config(app, |()| AppConfig::default()));
    let http = Rc::new(http.new_service(()).await?);

    let connect = fn_service(move |socket: TcpStream| {
        let (hub, http) = (hub.clone(), http.clone());
        async move {
            let peer = socket.peer_addr().map_err(drop)?;
            let permit = hub.addresses.hold(peer.ip(), Holding::Connection).ok_or(())?;
            let connection = Connection::new(socket, peer.ip(), hub.addresses.trusts(peer.ip()));
            tokio::select! {
                biased;
                // Boxed, so that a WebSocket does not go on paying for it.
                _ = Box::pin(http.call((connection.clone(), Some(peer)))) => {}
                () = connection.time_out() => {}
            }
            drop(permit);
            // In this same task, which a graceful stop waits for.
            if let Some(session) = connection.into_session() {
                session.await;
            }
            Ok(())
        }
    });
    ServiceFactory::<TcpStream>::new_service(&connect, ()).await
}
