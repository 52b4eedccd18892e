//! A connection while it speaks HTTP.

use std::{
    cell::Cell,
    io::{self, ErrorKind::WouldBlock},
    net::{IpAddr, Shutdown},
    pin::Pin,
    rc::Rc,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use actix_web::{
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::{self, HeaderValue},
    middleware::Next,
};
use futures_util::future::LocalBoxFuture;
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::{Instant, sleep},
};

use super::failure::Failure;
use crate::net::outbox::{KERNEL_UNSENT_BYTES, limit_kernel_buffer};

/// How long a client has to send a request's head, or to take some more of an answer.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);

/// A proxy fails a request that it sends just as the server closes, so the proxy must be the one to close. Caddy keeps
/// an idle connection for 2 minutes, and Google's load balancer for 10.
const PROXY_IDLE: Duration = Duration::from_secs(620);

/// A socket that actix can use without owning it.
#[derive(Clone)]
pub struct Connection(Rc<Shared>);

struct Shared {
    socket: Arc<TcpStream>,
    peer: IpAddr,
    is_proxy: bool,
    /// The server owes the next move.
    handling: Cell<bool>,
    phase: Cell<Phase>,
    /// When the server last did its part. The client's bytes do not count, or a trickle would never time out.
    served: Cell<Instant>,
    /// What follows HTTP, after an upgrade.
    session: Cell<Option<LocalBoxFuture<'static, ()>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    /// The client has sent something since the server last did.
    Asking,
    /// The client has no room for the rest of an answer.
    Stalled,
}

impl Connection {
    pub fn new(socket: TcpStream, peer: IpAddr, is_proxy: bool) -> Self {
        let _ = socket.set_nodelay(true);
        limit_kernel_buffer(&socket, KERNEL_UNSENT_BYTES);
        Self(Rc::new(Shared {
            socket: Arc::new(socket),
            peer,
            is_proxy,
            handling: Cell::new(false),
            phase: Cell::new(Phase::Idle),
            served: Cell::new(Instant::now()),
            session: Cell::new(None),
        }))
    }

    pub fn socket(&self) -> &Arc<TcpStream> {
        &self.0.socket
    }

    pub fn peer(&self) -> IpAddr {
        self.0.peer
    }

    pub fn hand_over(&self, session: impl Future<Output = ()> + 'static) {
        self.0.session.set(Some(Box::pin(session)));
    }

    pub fn into_session(self) -> Option<LocalBoxFuture<'static, ()>> {
        self.0.session.take()
    }

    /// Returns when the client has taken too long.
    pub async fn time_out(&self) {
        let Shared { socket, handling, phase, served, .. } = &*self.0;
        loop {
            if handling.get() {
                served.set(Instant::now());
            }
            let allowed = if self.is_idle_proxy() { PROXY_IDLE } else { CLIENT_TIMEOUT };
            match allowed.saturating_sub(served.get().elapsed()) {
                Duration::ZERO => break,
                left => sleep(left.min(CLIENT_TIMEOUT)).await,
            }
        }
        if phase.get() == Phase::Asking {
            let _ = socket.try_write(&Failure::too_slow().to_bytes());
        }
    }

    fn is_idle_proxy(&self) -> bool {
        self.0.is_proxy && self.0.phase.get() == Phase::Idle
    }

    fn note_request(&self) {
        if self.is_idle_proxy() {
            self.0.served.set(Instant::now());
        }
        self.0.phase.set(Phase::Asking);
    }
}

/// Wraps every route: the client's time stands still while a handler works.
pub async fn pause_timeout(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let connection = request.conn_data::<Connection>().expect("set on connect").0.clone();
    connection.handling.set(true);
    let response = next.call(request).await;
    connection.handling.set(false);
    connection.served.set(Instant::now());
    let mut response = response?;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

impl AsyncRead for Connection {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        loop {
            ready!(self.0.socket.poll_read_ready(cx))?;
            match self.0.socket.try_read_buf(buffer) {
                Err(error) if error.kind() == WouldBlock => {}
                outcome => return Poll::Ready(outcome.map(|_| self.note_request())),
            }
        }
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.0.phase.set(Phase::Stalled);
        loop {
            ready!(self.0.socket.poll_write_ready(cx))?;
            let outcome = self.0.socket.try_write(bytes);
            if !outcome.as_ref().is_err_and(|error| error.kind() == WouldBlock) {
                self.0.phase.set(Phase::Idle);
                self.0.served.set(Instant::now());
                return Poll::Ready(outcome);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(SockRef::from(&*self.0.socket).shutdown(Shutdown::Write))
    }
}

#[cfg(test)]
mod tests {
    use tokio::{io::AsyncReadExt, time::timeout};

    use super::*;

    /// The server's end, and the client's.
    fn connect(is_proxy: bool) -> (Connection, std::net::TcpStream) {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (socket, peer) = listener.accept().unwrap();
        socket.set_nonblocking(true).unwrap();
        (Connection::new(TcpStream::from_std(socket).unwrap(), peer.ip(), is_proxy), client)
    }

    async fn seconds_to_time_out(connection: &Connection) -> u64 {
        let began = Instant::now();
        connection.time_out().await;
        began.elapsed().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_trusted_proxy_may_idle_for_long() {
        assert_eq!(seconds_to_time_out(&connect(false).0).await, 10);
        assert_eq!(seconds_to_time_out(&connect(true).0).await, 620);
    }

    #[tokio::test(start_paused = true)]
    async fn a_proxy_that_has_idled_has_the_usual_time_for_its_request() {
        let (mut connection, mut proxy) = connect(true);
        assert!(timeout(Duration::from_secs(119), connection.time_out()).await.is_err());
        io::Write::write_all(&mut proxy, b"G").unwrap();
        connection.read_u8().await.unwrap();
        assert_eq!(seconds_to_time_out(&connection).await, 10);
    }
}
