//! Maps, a world's assets, and the pages.

use std::{
    collections::HashMap,
    convert::Infallible,
    io::Write,
    sync::{Arc, Weak},
};

use actix_web::{
    HttpMessage, HttpRequest, HttpResponse, HttpResponseBuilder,
    body::{MessageBody, SizedStream},
    http::{
        StatusCode,
        header::{self, AcceptEncoding, ETag, Encoding, EntityTag, IfNoneMatch},
    },
    web::{self, Data, Path},
};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use include_dir::{Dir, include_dir};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::{OnceCell, Semaphore};

use super::failure::{Answer, Failure};
use crate::net::Hub;

static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");

/// Scripts come only from this server, or from the blobs that a world's client scripts are imported through.
const PAGE_POLICY: &str = "default-src 'self'; script-src 'self' blob:; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'";

/// An SVG or XML file that is opened by itself runs no script, and has no origin to read a token from.
const ASSET_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Actix copies each piece of a body into the connection's own buffer, however large it is.
const PIECE_BYTES: usize = 32 << 10;

const MAX_READS_AT_ONCE: usize = 4;

/// The assets on their way to clients. Any number of slow downloads of one file hold one copy of it.
pub struct Downloads {
    reading: Arc<Semaphore>,
    by_digest: Mutex<HashMap<[u8; 32], Weak<Vec<u8>>>>,
}

struct Share(Arc<Vec<u8>>);

impl AsRef<[u8]> for Share {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Default for Downloads {
    fn default() -> Self {
        Self { reading: Arc::new(Semaphore::new(MAX_READS_AT_ONCE)), by_digest: Mutex::default() }
    }
}

impl Downloads {
    fn share(&self, bytes: Vec<u8>) -> ([u8; 32], Bytes) {
        let digest = Sha256::digest(&bytes).into();
        let mut known = self.by_digest.lock();
        known.retain(|_, download| download.strong_count() > 0);
        let download = known.get(&digest).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(bytes));
        known.insert(digest, Arc::downgrade(&download));
        (digest, Bytes::from_owner(Share(download)))
    }
}

/// Each zone's gzipped drawing, made when first asked for.
#[derive(Default)]
pub struct PackedMaps(Mutex<HashMap<String, Packed>>);

#[derive(Default)]
struct Packed {
    /// Names the version that it was made from.
    url: String,
    bytes: Arc<OnceCell<Bytes>>,
}

impl PackedMaps {
    async fn get(&self, zone: &str, url: &str, drawing: Bytes) -> Result<Bytes, Failure> {
        let packed = {
            let mut maps = self.0.lock();
            let entry = maps.entry(zone.to_owned()).or_default();
            if entry.url != url {
                *entry = Packed { url: url.to_owned(), bytes: Arc::default() };
            }
            entry.bytes.clone()
        };
        Ok(packed.get_or_try_init(|| web::block(move || gzip(&drawing))).await?.clone())
    }
}

fn gzip(bytes: &[u8]) -> Bytes {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("writing to memory cannot fail").into()
}

pub async fn map(hub: Data<Hub>, packed: Data<PackedMaps>, name: Path<String>, request: HttpRequest) -> Answer {
    let content = hub.world.content();
    let zone = content.zone(&name).ok_or_else(|| Failure::not_found("There is no such zone."))?;
    let mut response = tagged(&request, zone.map_url.as_bytes());
    response.insert_header((header::VARY, "accept-encoding"));
    if zone.map_url.split_once('?').is_some_and(|(_, version)| version == request.query_string()) {
        response.insert_header((header::CACHE_CONTROL, "public, max-age=31536000, immutable"));
    }
    let choices = [Encoding::gzip(), Encoding::identity()];
    let encoding = request.get_header::<AcceptEncoding>().and_then(|accepted| accepted.negotiate(choices.iter()));
    let mut body = zone.drawing.clone();
    if encoding == Some(Encoding::gzip()) {
        body = packed.get(&name, &zone.map_url, body).await?;
        response.insert_header((header::CONTENT_ENCODING, "gzip"));
    }
    Ok(finish(response.content_type("application/json"), body))
}

pub async fn asset(hub: Data<Hub>, downloads: Data<Downloads>, path: Path<String>, request: HttpRequest) -> Answer {
    let (content, media_type) = (hub.world.content(), media_type(&path));
    let turn = downloads.reading.clone().acquire_owned().await;
    let read = web::block(move || {
        let _turn = turn;
        content.asset(&path).map(|bytes| downloads.share(bytes))
    })
    .await?;
    let (digest, bytes) = read.ok_or_else(|| Failure::not_found("The world has no such map, tileset or image."))?;
    let mut response = tagged(&request, &digest);
    response.content_type(media_type).insert_header((header::CONTENT_SECURITY_POLICY, ASSET_POLICY));
    Ok(finish(&mut response, bytes))
}

pub async fn web_file(path: Path<String>, request: HttpRequest) -> Answer {
    embedded(&path, &request)
}

pub async fn game_page(request: HttpRequest) -> Answer {
    embedded("game/index.html", &request)
}

pub async fn console_page(request: HttpRequest) -> Answer {
    embedded("admin/index.html", &request)
}

pub async fn to_console() -> HttpResponse {
    HttpResponse::TemporaryRedirect().insert_header((header::LOCATION, "admin/")).finish()
}

fn embedded(path: &str, request: &HttpRequest) -> Answer {
    let file = WEB.get_file(path).ok_or_else(|| Failure::not_found("There is no such file."))?;
    let mut response = tagged(request, file.contents());
    response.content_type(media_type(path)).insert_header((header::CONTENT_SECURITY_POLICY, PAGE_POLICY));
    // A game is often put in another site's frame. The console must not be.
    if file.path().starts_with("admin") {
        response.insert_header((header::X_FRAME_OPTIONS, "DENY"));
    }
    Ok(finish(&mut response, Bytes::from_static(file.contents())))
}

/// Starts a response that a browser may keep, but must check: 304 if it has this version already.
fn tagged(request: &HttpRequest, version: &[u8]) -> HttpResponseBuilder {
    let tag = EntityTag::new_weak(format!("{:.16x}", Sha256::digest(version)));
    let known = request.get_header().is_some_and(|known| match known {
        IfNoneMatch::Any => true,
        IfNoneMatch::Items(tags) => tags.iter().any(|known| known.weak_eq(&tag)),
    });
    let mut response = HttpResponse::build(if known { StatusCode::NOT_MODIFIED } else { StatusCode::OK });
    response.insert_header(ETag(tag)).insert_header((header::CACHE_CONTROL, "no-cache"));
    response
}

fn finish(response: &mut HttpResponseBuilder, body: Bytes) -> HttpResponse {
    let response = response.finish();
    match response.status() {
        StatusCode::NOT_MODIFIED => response.set_body(actix_web::body::None::new()).map_into_boxed_body(),
        _ => response.set_body(in_pieces(body)).map_into_boxed_body(),
    }
}

fn in_pieces(body: Bytes) -> impl MessageBody {
    let length = body.len();
    let piece = move |start| Ok::<_, Infallible>(body.slice(start..length.min(start + PIECE_BYTES)));
    SizedStream::new(length as u64, futures_util::stream::iter((0..length).step_by(PIECE_BYTES).map(piece)))
}

fn media_type(path: &str) -> String {
    let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default();
    match extension.as_str() {
        // Tiled's, which the usual tables lack or take for TypeScript.
        "tmx" | "tsx" | "tx" => "application/xml".into(),
        "tmj" | "tsj" | "tj" => "application/json".into(),
        other => match mime_guess::from_ext(other).first_or_octet_stream() {
            text if text.type_() == "text" => format!("{text}; charset=utf-8"),
            other => other.to_string(),
        },
    }
}
