//! Answers for a server that has its port, and not yet its world.

use std::{io, net, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::failure::Failure;
use crate::{model::Refusal, net::session::hang_up};

/// Until it is dropped, every request gets 503. Left in the backlog, a health check would time out instead.
pub struct Loading(JoinHandle<()>);

impl Loading {
    pub fn begin(listener: &net::TcpListener) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener.try_clone()?)?;
        Ok(Self(tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((socket, _)) => drop(tokio::spawn(turn_away(socket))),
                    Err(_) => sleep(Duration::from_millis(100)).await,
                }
            }
        })))
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn turn_away(socket: TcpStream) {
    // Some clients take an answer that comes before their request for a broken connection.
    if timeout(super::connection::CLIENT_TIMEOUT, socket.readable()).await.is_ok() && socket.writable().await.is_ok() {
        let failure = Failure::from(Refusal::new("unavailable", "The world is still loading."));
        let _ = socket.try_write(&failure.with_header("access-control-allow-origin", "*").to_bytes());
        hang_up(&socket).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn a_request_is_told_to_wait_and_the_port_is_then_handed_on() {
        let listener = net::TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, loading) = (listener.local_addr().unwrap(), Loading::begin(&listener).unwrap());
        let (mut early, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
        early.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").await.unwrap();
        early.read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 503 ") && answer.ends_with(r#"still loading."}"#), "{answer}");

        drop(loading);
        let later = TcpStream::connect(address).await.unwrap();
        let (_, peer) = TcpListener::from_std(listener).unwrap().accept().await.unwrap();
        assert_eq!(peer, later.local_addr().unwrap());
    }
}
