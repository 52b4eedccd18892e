//! Each scenario runs on a SQLite file, and with `--include-ignored` on a real PostgreSQL server too.

/// Makes two tests of each async function that takes a [`Site`].
macro_rules! on_both_databases {
    ($($scenario:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $scenario() {
                super::$scenario(super::Site::sqlite()).await;
            })*
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $scenario() {
                super::$scenario(super::Site::postgres()).await;
            })*
        }
    };
}

mod accounts;
mod evolution;
mod failure;
mod history;
mod hooks;
mod hosts;
mod opening;
mod saving;
mod scale;
#[path = "../../../tests/support/postgres.rs"]
mod server;
mod simulated;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::json;
use tempfile::TempDir;

use super::{sql::Cell, *};
use crate::{
    behaviors, content,
    model::{BAG, Folder, Holding, Inner, Map, Placed, Placement, Snapshot, Tile, Value},
};

/// So that only a request makes a commit.
const NEVER: Millis = 3_600_000;

const ITEMS: &str = "[items.coin]\nstack = 1000\n[items.log]\nstack = 100\n";
const CAVE: &str = "[zones.cave]\nmap = 'maps/plain.tmx'\n";
const SIGN: &str = "[sign]\nproperties.text = { type = 'string', default = '', save = true }\n";

/// A world with the zones `field` and `cave`, the player `hero`, and these templates.
fn world(templates: &str) -> Arc<Content> {
    world_with(&format!("{ITEMS}{CAVE}"), templates, &[])
}

/// `manifest` ends world.toml, which has only the zone `field` without it.
fn world_with(manifest: &str, templates: &str, migrations: &[&str]) -> Arc<Content> {
    let head = "name = 'Test'\nplayer = 'hero'\nstart = { zone = 'field', x = 0, y = 0 }\n[zones.field]\nmap = 'maps/plain.tmx'";
    let map = r#"<map orientation="orthogonal" width="8" height="8" tilewidth="16" tileheight="16"></map>"#;
    let files = [
        ("world.toml".into(), format!("{head}\n{manifest}")),
        ("maps/plain.tmx".into(), map.into()),
        ("templates/hero.toml".into(), "[hero]\nbehaviors.player = {}\n".into()),
        ("templates/things.toml".into(), templates.into()),
    ];
    let migrations =
        migrations.iter().zip(1..).map(|(text, n)| (format!("migrations/{n:04}_step.py"), text.to_string()));
    load(Folder::of(files.into_iter().chain(migrations)))
}

/// The same world with one object, whose id is 7, on the map of every zone.
fn with_object(content: &Content, template: &str, properties: &str) -> Arc<Content> {
    let Folder::Memory(files) = &content.folder else { unreachable!() };
    let object =
        format!(r#"<object id="7" type="{template}" x="16" y="32"><properties>{properties}</properties></object>"#);
    let mut files = (**files).clone();
    let map = String::from_utf8_lossy(&files["maps/plain.tmx"]);
    let map = map.replace("</map>", &format!("<objectgroup>{object}</objectgroup></map>"));
    files.insert("maps/plain.tmx".into(), map.into());
    load(Folder::of(files))
}

fn load(folder: Folder) -> Arc<Content> {
    content::load(folder, &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}")).into()
}

fn snapshot(id: Id, template: &str, properties: Value) -> Snapshot {
    let properties = Some(serde_json::from_value::<Arc<crate::model::Values>>(properties).unwrap());
    let properties = properties.filter(|values| !values.is_empty());
    Snapshot {
        id,
        template: template.into(),
        zone: "field".into(),
        tile: Tile::new(1, 2),
        properties,
        inner: Inner::default(),
    }
}

fn holding(item: &str, count: u64) -> Holding {
    Holding { place: BAG.into(), item: item.into(), count, unique: None }
}

fn placed(zone: &str, object: u32, entity: Id, template: &str, set: Value) -> Placed {
    let set: Map = serde_json::from_value(set).unwrap();
    let (name, template, tile) = (String::new(), template.into(), Tile::new(1, 2));
    Placed { zone: zone.into(), entity, placement: Placement { object, name, template, tile, set, links: [].into() } }
}

/// Saves a new entity in `field`.
fn spawn(store: &Store, template: &str, properties: Value) -> Id {
    let id = store.ids().next();
    store.write(vec![Change::Save(snapshot(id, template, properties))]);
    id
}

async fn zone(store: &Store, name: &str) -> (Vec<Record>, Vec<Placed>) {
    let ZonePart { records, placed } = store.load_zone(name, None).await.unwrap();
    (records, placed)
}

/// The template and the properties of each entity in `field`.
async fn field(store: &Store) -> Value {
    let (records, _) = zone(store, "field").await;
    records.iter().map(|record| json!([record.snapshot.template, record.snapshot.properties])).collect()
}

async fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[track_caller]
fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}

/// Where a scenario's database is.
struct Site {
    url: String,
    folder: TempDir,
    server: Option<server::Postgres>,
}

impl Site {
    fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: folder.path().join("world.db").display().to_string(), folder, server: None }
    }

    fn postgres() -> Self {
        let server = server::Postgres::start();
        Self { url: server.url(), folder: TempDir::new().unwrap(), server: Some(server) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn open(&self, content: &Content) -> Store {
        Store::open(&self.url, content, NEVER).unwrap_or_else(|error| panic!("{error}"))
    }

    async fn restart(&self, store: Store, content: &Content) -> Store {
        store.close().await.unwrap();
        self.open(content)
    }

    /// Why neither `plan` nor a start will have this content.
    fn refusal(&self, content: &Content) -> String {
        let planned = plan(&self.url, content).unwrap_err();
        let opened = Store::open(&self.url, content, NEVER).err().expect("the start is refused");
        assert_eq!(planned.problems, opened.problems);
        opened.to_string()
    }

    /// Runs a statement as an operator would, and gives its rows as JSON.
    fn sql(&self, statement: &str) -> Value {
        threads::outside_runtime(|| {
            let mut driver: Box<dyn sql::Driver> = match Address::parse(&self.url).unwrap() {
                Address::Postgres(server) => Box::new(server.reader().unwrap()),
                _ => Box::new(sql::sqlite::Sqlite::over(rusqlite::Connection::open(&self.url).unwrap())),
            };
            let mut rows = Vec::new();
            let value = |cell: &Cell| layout::decode(&crate::model::PropertyType::String, cell);
            let mut each = |row: &[Cell]| {
                rows.push(row.iter().map(value).collect::<Value>());
                Ok(())
            };
            driver.query(statement, &[], &mut each).unwrap_or_else(|error| panic!("{statement}: {error}"));
            rows.into()
        })
    }

    /// Until the result is dropped, PostgreSQL is down, or the file is locked.
    fn outage(&self) -> Outage<'_> {
        let Some(server) = &self.server else {
            let connection = rusqlite::Connection::open(&self.url).unwrap();
            connection.execute_batch("BEGIN IMMEDIATE").unwrap();
            return Outage::Locked(connection);
        };
        server.stop();
        Outage::Down(server)
    }
}

enum Outage<'a> {
    Locked(rusqlite::Connection),
    Down(&'a server::Postgres),
}

impl Drop for Outage<'_> {
    fn drop(&mut self) {
        match self {
            Self::Locked(connection) => connection.execute_batch("ROLLBACK").unwrap(),
            Self::Down(server) => server.resume(),
        }
    }
}
