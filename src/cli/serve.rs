use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use tokio::sync::oneshot;

use super::{
    output::{Failure, Outcome, count, spinner, status, warn},
    settings::{Flags, Settings, reachable},
    signals::Signals,
    watch::Watch,
    world_folder,
};
use crate::{
    cluster::{self, Nats},
    content::Content,
    entity::Catalog,
    model::Folder,
    net,
    store::Store,
    world::{Node, Options, World},
};

/// How long the sockets get to send their last message, once the world is saved.
const FAREWELL: Duration = Duration::from_secs(2);

/// A terminal and a wrapper script may each pass on one Ctrl-C. Only a later one means "stop saving".
const ECHO: Duration = Duration::from_secs(2);

/// A zone cannot change threads, and which will be busy is not known. With threads to spare, the system's scheduler
/// spreads the busy ones over the cores.
const THREADS_A_CORE: usize = 4;

const DAY_MS: u64 = 24 * 3_600_000;

/// Run a world
#[derive(clap::Args)]
pub struct Args {
    /// The world folder [default: the bundled demo]
    world: Option<PathBuf>,
    /// Reload the world whenever one of its files is saved
    #[arg(long, requires = "world")]
    watch: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub fn demo(flags: Flags) -> Self {
        Self { world: None, watch: false, flags }
    }
}

pub fn run(args: Args, natives: Catalog) -> Outcome {
    actix::System::new().block_on(serve(args, natives))
}

async fn serve(Args { world: path, watch, flags }: Args, natives: Catalog) -> Outcome {
    let mut signals = Signals::listen()?;
    let mut settings = Settings::gather(flags)?;
    let watch = match path.as_deref().map(world_folder::find).transpose()? {
        Some(Folder::Disk(root)) if watch => Some(Watch::begin(&root)?),
        _ => None,
    };
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        warn(format_args!("cannot raise the limit on open files, which bounds the number of players: {error}"));
    }
    // The port comes first: a second server started by mistake must not migrate the first one's database.
    let listener = bind(&settings.listen)?;
    let address = listener.local_addr()?;
    let loading = net::Loading::begin(&listener)?;

    let (content, store) = tokio::select! {
        opened = open(path, natives, &settings, address) => opened?,
        // No one has played yet, and an unfinished migration is an unfinished transaction.
        () = signals.stop() => return Ok(()),
    };
    let starting = spinner("Starting", &content.rules.definitions.name);
    net::hooks::start(&store, &settings.net.hooks, settings.nats.is_some()).await;
    let options = options(&settings, address)?;
    let retention =
        Some(settings.history_days).filter(|days| *days > 0).map_or(u64::MAX, |days| days.saturating_mul(DAY_MS));
    store.keep_history(settings.history.then_some(retention), options.now).await.map_err(|refusal| refusal.message)?;
    let world =
        match settings.nats.clone().map(|urls| Nats::new(urls, settings.nats_files.clone(), options.node.clone())) {
            Some(nats) => {
                let reread = Box::new(|running, pull| Box::pin(net::reread(running, pull)) as _);
                cluster::start(Node::new(content, store, options), nats, reread).await?
            }
            None => World::start(content, store, options).await?,
        };
    drop(starting);
    if settings.nats.is_some() {
        actix::spawn(world.store().clone().follow_ended_tokens());
    }

    let new_token = settings.net.admin_token.is_none().then(random_token).transpose()?;
    settings.net.admin_token = settings.net.admin_token.or(new_token.clone());
    drop(loading);
    let server = net::serve(world.clone(), listener, settings.net)?;
    let handle = server.handle();
    let mut serving = actix::spawn(server);
    announce(&world.content(), address, &settings.database, new_token);
    let watching = watch.map(|watch| {
        status("Watching", "the world's files for changes");
        actix::spawn(watch.reload_on_change(world.clone()))
    });

    let crash = tokio::select! {
        () = signals.stop() => None,
        ended = &mut serving => Some(ended.unwrap_or_else(|panic| Err(panic.into())).err()),
    };
    watching.inspect(|task| task.abort());
    let saved = save(&world, &mut signals).await;
    let _ = tokio::time::timeout(FAREWELL, handle.stop(true)).await;
    saved?;
    match crash {
        Some(error) => Err(format!("the web server stopped: {}", error.unwrap_or(ErrorKind::Other.into())).into()),
        None => Ok(()),
    }
}

fn bind(listen: &str) -> Result<TcpListener, String> {
    TcpListener::bind(listen).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            format!("{listen} is already in use; stop what is using it, or choose another with --listen")
        }
        ErrorKind::AddrNotAvailable => format!("cannot listen on {listen}: this machine does not have that address"),
        _ => format!("cannot listen on {listen}: {error}"),
    })
}

/// On a thread that the runtime does not wait for, so that a signal is heard while it works.
async fn open(
    path: Option<PathBuf>,
    natives: Catalog,
    settings: &Settings,
    address: SocketAddr,
) -> Outcome<(Arc<Content>, Store)> {
    let (database, save_every) = (settings.database.clone(), settings.save_every_ms);
    let node = settings.nats.is_some().then(|| node_name(address));
    let work = move || {
        let content = world_folder::load(path.as_deref(), &natives)?;
        let _spinner = spinner("Opening", "the database");
        let store = match node {
            Some(name) => Store::join(&database, &content, save_every, &name),
            None => Store::open(&database, &content, save_every),
        };
        let store = store.map_err(|error| Failure::with_problems(&error.message, &error.problems, &content.folder))?;
        Ok((Arc::new(content), store))
    };
    let (sender, opened) = oneshot::channel();
    thread::Builder::new().name("start".into()).stack_size(8 << 20).spawn(move || drop(sender.send(work())))?;
    opened.await.map_err(|_| "the start failed; the cause is printed above")?
}

fn options(settings: &Settings, address: SocketAddr) -> Outcome<Options> {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    Ok(Options {
        seed: getrandom::u64()?,
        threads: if settings.threads == 0 { THREADS_A_CORE * cores() } else { settings.threads },
        linger_ms: settings.linger_ms,
        answer_ms: settings.answer_ms,
        node: node_name(address),
        socket_url: settings.socket_url.clone(),
        ..Options::default()
    })
}

/// Containers all listen on the same address, and differ in their host names.
fn node_name(address: SocketAddr) -> String {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").ok().filter(|_| address.ip().is_unspecified());
    host.map_or_else(|| address.to_string(), |host| format!("{}:{}", host.trim(), address.port()))
}

fn random_token() -> Result<String, getrandom::Error> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

fn announce(content: &Content, address: SocketAddr, database: &str, new_token: Option<String>) {
    let world = &content.rules.definitions;
    let sizes = [count(world.zones.len(), "zone"), count(world.templates.len(), "template")];
    status("Serving", format!("{} ({}) on {address}", world.name, sizes.join(", ")));
    status("Saving", destination(database));
    status("Game", format!("http://{}/", reachable(address)));
    status("Console", format!("http://{}/admin/", reachable(address)));
    if let Some(token) = new_token {
        status("Admin token", format!("{token} (new at each start, unless you set DORMOUSE_ADMIN_TOKEN)"));
    }
}

/// Nothing of a URL is shown, since a password can be in several parts of one.
fn destination(database: &str) -> String {
    match database.split_once("://") {
        None if database == "memory" => "nothing: the world is in memory only".into(),
        Some((scheme, _)) if scheme.to_lowercase().starts_with("postgres") => "to PostgreSQL".into(),
        _ => format!("to {database}"),
    }
}

async fn save(world: &World, signals: &mut Signals) -> Outcome {
    let saving = spinner("Saving", "the world; Ctrl-C again gives up");
    let given_up = async {
        let began = std::time::Instant::now();
        while began.elapsed() < ECHO {
            signals.interrupt().await;
        }
    };
    tokio::select! {
        stopped = world.stop() => stopped.map_err(|why| format!("the last changes were not saved: {why}"))?,
        () = given_up => return Err("stopped before the last changes were saved".into()),
    }
    drop(saving);
    status("Stopped", &world.content().rules.definitions.name);
    Ok(())
}
