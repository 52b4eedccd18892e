//! Reads a request's body, query and path, and names the field at fault.

use std::{fmt::Display, net::IpAddr, time::Duration};

use actix_web::{
    HttpRequest,
    http::StatusCode,
    web::{self, Payload},
};
use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::{connection::Connection, failure::Failure};
use crate::{
    model::{Id, Refusal, plain_words},
    net::Hub,
};

/// How large a body may be, and how long it may take to arrive.
pub struct Allowance(usize, Duration);

pub const SIGN_IN_BODY: Allowance = Allowance(16 * 1024, Duration::from_secs(10));
pub const ADMIN_BODY: Allowance = Allowance(32 << 20, Duration::from_secs(60));

/// A larger body is parsed on another thread, away from the sockets.
const INLINE_BYTES: usize = 256 * 1024;

/// A message quotes what it could not read, but not without end.
const MAX_MESSAGE_CHARS: usize = 400;

/// The body, less a byte order mark and outer space. Its content type is not looked at, so `curl -d` works.
pub async fn body(payload: Payload, Allowance(max_bytes, time): Allowance) -> Result<Bytes, Failure> {
    let too_large = format!("The body may have at most {max_bytes} bytes.");
    let bytes = tokio::time::timeout(time, payload.to_bytes_limited(max_bytes))
        .await
        .map_err(|_| Failure::too_slow())?
        .map_err(|_| Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", too_large))?
        .map_err(|error| Failure::bad_request(format!("The body could not be read: {error}.")))?;
    Ok(bytes.slice_ref(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes).trim_ascii()))
}

pub async fn object<T: DeserializeOwned + Send + 'static>(body: Bytes) -> Result<T, Failure> {
    // Serde would take an array for an object's fields in order.
    if !body.starts_with(b"{") {
        return Err(Failure::bad_request("The body must be a JSON object."));
    }
    json(body).await
}

pub async fn json<T: DeserializeOwned + Send + 'static>(body: Bytes) -> Result<T, Failure> {
    let inline = body.len() <= INLINE_BYTES;
    let parse = move || {
        let mut reader = serde_json::Deserializer::from_slice(&body);
        let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| at_fault("body", error))?;
        reader.end().map_err(|error| Failure::bad_request(format!("The body is unusable: {error}.")))?;
        Ok(value)
    };
    if inline { parse() } else { web::block(parse).await? }
}

pub fn query<T: DeserializeOwned>(query: &str) -> Result<T, Failure> {
    let reader = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(reader).map_err(|error| at_fault("query", error))
}

/// For filters, where a form sends an empty field to mean none.
pub fn filled_in(query: &str) -> String {
    query
        .split('&')
        .filter(|pair| pair.split_once('=').is_none_or(|(_, value)| !value.is_empty()))
        .collect::<Vec<_>>()
        .join("&")
}

/// Whole numbers with commas between, such as `3,4`.
pub fn numbers<const N: usize>(field: &str, text: &str, shape: &str) -> Result<[i32; N], Failure> {
    let numbers: Option<Vec<i32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let wrong = || Failure::bad_request(format!("`{field}` must be whole numbers in the form {shape}."));
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(wrong)
}

/// An id in a path.
pub fn id(text: &str) -> Result<Id, Refusal> {
    text.parse().map_err(|_| Refusal::new("no_such_target", "Nothing has that id."))
}

pub fn client_address(hub: &Hub, request: &HttpRequest) -> IpAddr {
    hub.addresses.client(request.conn_data::<Connection>().expect("set on connect").peer(), request.headers())
}

fn at_fault(part: &str, error: serde_path_to_error::Error<impl Display>) -> Failure {
    let complaint = plain_words(&error.inner().to_string());
    let message = match error.path().to_string().as_str() {
        "." | "?" => format!("The {part} is unusable: {complaint}."),
        field => format!("`{field}` is unusable: {complaint}."),
    };
    Failure::bad_request(message.chars().take(MAX_MESSAGE_CHARS).collect::<String>())
}
