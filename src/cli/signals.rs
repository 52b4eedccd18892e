//! The operating system's requests to stop.

use std::{
    future::poll_fn,
    io,
    task::{Context, Poll},
};

type Listener = Box<dyn FnMut(&mut Context) -> Poll<Option<()>>>;

/// From when it is made, a signal no longer ends the process, and waits here to be heard.
pub struct Signals {
    interrupt: Listener,
    others: Vec<Listener>,
}

/// Tokio's listeners have a method in common, and no trait.
macro_rules! listener {
    ($signal:expr) => {{
        let mut signal = $signal;
        Box::new(move |cx: &mut Context| signal.poll_recv(cx)) as Listener
    }};
}

impl Signals {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let mut others = vec![listener!(signal(SignalKind::terminate())?)];
        if !ignores_hang_up() {
            others.push(listener!(signal(SignalKind::hangup())?));
        }
        Ok(Self { interrupt: listener!(signal(SignalKind::interrupt())?), others })
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
        let others = vec![listener!(ctrl_break()?), listener!(ctrl_close()?), listener!(ctrl_shutdown()?)];
        Ok(Self { interrupt: listener!(ctrl_c()?), others })
    }

    /// Ctrl-C, SIGTERM, or a terminal that has closed.
    pub async fn stop(&mut self) {
        poll_fn(|cx| {
            let heard = self.others.iter_mut().chain([&mut self.interrupt]).any(|listener| listener(cx).is_ready());
            if heard { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// Ctrl-C alone.
    pub async fn interrupt(&mut self) {
        poll_fn(&mut self.interrupt).await;
    }
}

/// True under `nohup`, which listening would undo.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
