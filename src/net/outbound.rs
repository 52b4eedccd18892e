//! The server's own requests. They go only where its settings say, and follow no redirect.

use std::{
    sync::{Arc, LazyLock},
    thread,
    time::Duration,
};

use tokio::sync::oneshot;
use tokio_rustls::rustls::crypto::ring;
use ureq::{
    Agent,
    tls::{Certificate, TlsConfig},
};

pub const TIMEOUT: Duration = Duration::from_secs(10);

/// Trusts the system's certificate authorities, or those in `SSL_CERT_FILE`. Its calls block.
pub static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange, and NATS is built with it too")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(ring::default_provider()));
    let config = Agent::config_builder().tls_config(tls.root_certs(roots.into()).build());
    let config = config.user_agent(concat!("Dormouse/", env!("CARGO_PKG_VERSION"))).timeout_global(Some(TIMEOUT));
    // A kept connection may be closed just as it is used, which would count as a failure.
    config.max_idle_connections(0).max_redirects(0).http_status_as_error(false).build().new_agent()
});

/// On a thread that the runtime does not wait for, so that a silent peer cannot hold up a stop.
pub async fn in_background<T: Send + 'static>(
    call: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let (sender, outcome) = oneshot::channel();
    let thread = thread::Builder::new().name("outbound".into()).spawn(move || drop(sender.send(call())));
    thread.map_err(|error| error.to_string())?;
    outcome.await.map_err(|_| "the call panicked")?
}
