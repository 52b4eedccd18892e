//! The one shape of every HTTP failure.

use std::{borrow::Cow, fmt, time::Duration};

use actix_web::{
    HttpResponse, ResponseError,
    error::BlockingError,
    http::{StatusCode, header},
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Problem, Refusal};

/// Why a request failed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    #[serde(skip)]
    header: Option<(&'static str, String)>,
    #[serde(flatten)]
    refusal: Box<Refusal>,
    /// For a reload, all that is wrong with the world's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
}

pub type Answer = Result<HttpResponse, Failure>;

impl Failure {
    pub fn new(status: StatusCode, reason: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { status, header: None, refusal: Box::new(Refusal::new(reason, message)), problems: Vec::new() }
    }

    pub fn with_header(self, name: &'static str, value: impl ToString) -> Self {
        Self { header: Some((name, value.to_string())), ..self }
    }

    pub fn bad_request(message: impl Into<Cow<'static, str>>) -> Self {
        Refusal::bad_request(message).into()
    }

    pub fn not_found(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn too_slow() -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "The request took too long to arrive.")
    }

    pub fn too_many(what: &str, wait: Duration) -> Self {
        let message = format!("Too many {what} from this address. The server's `limits.per_address` sets how many.");
        Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message).with_header("retry-after", wait.as_secs() + 1)
    }

    pub fn internal() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "The server failed at that; its log says more.")
    }

    /// The whole response, for a connection that actix is not answering. The connection must then close.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = serde_json::to_string(self).expect("every key is a string");
        let extra = self.header.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect::<String>();
        let headers = format!("content-type: application/json\r\ncontent-length: {}\r\nconnection: close", body.len());
        format!("HTTP/1.1 {}\r\n{extra}{headers}\r\n\r\n{body}", self.status).into_bytes()
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let status = match &*refusal.reason {
            "bad_request" | "name_needed" => StatusCode::BAD_REQUEST,
            "bad_token" | "bad_credentials" => StatusCode::UNAUTHORIZED,
            "banned" => StatusCode::FORBIDDEN,
            "no_such_target" | "unreachable" => StatusCode::NOT_FOUND,
            "rate_limited" => StatusCode::TOO_MANY_REQUESTS,
            "unavailable" | "shutting_down" => StatusCode::SERVICE_UNAVAILABLE,
            // `name_taken`, `not_allowed`, and any word of a script's: the request was sound, and the world said no.
            _ => StatusCode::CONFLICT,
        };
        Self { status, header: None, refusal: Box::new(refusal), problems: Vec::new() }
    }
}

impl From<Vec<Problem>> for Failure {
    fn from(problems: Vec<Problem>) -> Self {
        let first = problems.first().map(Problem::to_string).unwrap_or_default();
        let message = match problems.len() {
            0 | 1 => format!("Nothing was changed: {first}"),
            count => format!("Nothing was changed, because of {count} problems. The first is {first}"),
        };
        Self { problems, ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, "bad_content", message) }
    }
}

impl From<BlockingError> for Failure {
    fn from(_: BlockingError) -> Self {
        Self::internal()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.refusal.fmt(f)
    }
}

impl ResponseError for Failure {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        if self.status == StatusCode::UNAUTHORIZED {
            response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
        }
        if let Some((name, value)) = &self.header {
            response.insert_header((*name, value.as_str()));
        }
        response.json(self)
    }
}
