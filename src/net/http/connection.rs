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
    http::{
        StatusCode,
        header::{self, HeaderValue},
    },
    middleware::Next,
};
use futures_util::future::LocalBoxFuture;
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::{Instant, sleep_until},
};

use super::failure::Failure;
use crate::net::outbox::{KERNEL_UNSENT_BYTES, limit_kernel_buffer};

/// How long a client has to send a request's head, or to take some more of an answer.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// A socket that actix can use without owning it.
#[derive(Clone)]
pub struct Line(Rc<Shared>);

struct Shared {
    socket: Arc<TcpStream>,
    peer: IpAddr,
    /// The server owes the next move.
    handling: Cell<bool>,
    /// The client has sent something since the server last did.
    asking: Cell<bool>,
    /// When the server last did its part. The client's bytes do not count, or a trickle would hold the line for ever.
    served: Cell<Instant>,
    /// What follows HTTP, after an upgrade.
    session: Cell<Option<LocalBoxFuture<'static, ()>>>,
}

impl Line {
    pub fn new(socket: TcpStream, peer: IpAddr) -> Self {
        let _ = socket.set_nodelay(true);
        limit_kernel_buffer(&socket, KERNEL_UNSENT_BYTES);
        let (handling, asking, session) = Default::default();
        Self(Rc::new(Shared {
            socket: Arc::new(socket),
            peer,
            handling,
            asking,
            served: Cell::new(Instant::now()),
            session,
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

    pub async fn run_out_of_patience(&self) {
        while self.0.served.get().elapsed() < PATIENCE {
            sleep_until(self.0.served.get() + PATIENCE).await;
            if self.0.handling.get() {
                self.0.served.set(Instant::now());
            }
        }
        if self.0.asking.get() {
            let _ = self.0.socket.try_write(&Failure::too_slow().to_bytes());
        }
    }
}

/// Wraps every route: the client's time stands still while a handler works.
pub async fn attend(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let line = request.conn_data::<Line>().expect("set on connect").0.clone();
    line.handling.set(true);
    let response = next.call(request).await;
    line.handling.set(false);
    line.served.set(Instant::now());
    let mut response = response?;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// Actix answers what it cannot parse with no body, and offers no hook. This is the same answer with its reason.
fn explain(response: &[u8]) -> Option<Failure> {
    let (status, rest) = response.strip_prefix(b"HTTP/1.1 ")?.split_first_chunk()?;
    let failure = match status {
        b"400" => Failure::new(StatusCode::BAD_REQUEST, "bad_request", "That is not a well-formed HTTP/1.1 request."),
        b"431" => Failure::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, "too_large", "The headers are too large."),
        _ => return None,
    };
    let headers = str::from_utf8(rest).ok()?.strip_suffix("\r\n\r\n")?;
    headers.lines().any(|line| line == "content-length: 0").then_some(failure)
}

impl AsyncRead for Line {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        loop {
            ready!(self.0.socket.poll_read_ready(cx))?;
            match self.0.socket.try_read_buf(buffer) {
                Err(error) if error.kind() == WouldBlock => {}
                outcome => return Poll::Ready(outcome.map(|_| self.0.asking.set(true))),
            }
        }
    }
}

impl AsyncWrite for Line {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            ready!(self.0.socket.poll_write_ready(cx))?;
            let outcome = match explain(bytes) {
                Some(failure) => self.0.socket.try_write(&failure.to_bytes()).map(|_| bytes.len()),
                None => self.0.socket.try_write(bytes),
            };
            if !outcome.as_ref().is_err_and(|error| error.kind() == WouldBlock) {
                self.0.asking.set(false);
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
