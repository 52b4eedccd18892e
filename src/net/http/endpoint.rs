//! One route: who may call it, what answers it, and how it is described.

use actix_web::{
    FromRequest, Handler, Responder, Route,
    http::{Method, StatusCode},
    web,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::model::Power;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// From any origin.
    Public,
    /// With the token of a role that has this power.
    Staff(Power),
}

pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Endpoint {
    pub access: Access,
    pub method: Method,
    pub path: &'static str,
    /// The handler's own.
    pub name: &'static str,
    pub summary: &'static str,
    pub query: Option<Describe>,
    pub body: Option<Describe>,
    pub status: StatusCode,
    /// The media type of a success, with its schema if it has one.
    pub gives: Option<(&'static str, Option<Describe>)>,
    pub route: Route,
}

impl Access {
    pub fn on<A: FromRequest + 'static>(
        self,
        method: Method,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        let name = std::any::type_name_of_val(&handler).rsplit("::").next().unwrap_or_default();
        let wanted = method.clone();
        let guard = actix_web::guard::fn_guard(move |request| match &request.head().method {
            &Method::HEAD => wanted == Method::GET,
            method => method == wanted,
        });
        let (route, status) = (web::route().guard(guard).to(handler), StatusCode::NO_CONTENT);
        Endpoint { access: self, method, path, name, summary, query: None, body: None, status, gives: None, route }
    }

    pub fn get<A: FromRequest + 'static>(
        self,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        self.on(Method::GET, path, handler, summary)
    }

    pub fn post<A: FromRequest + 'static>(
        self,
        path: &'static str,
        handler: impl Handler<A, Output: Responder + 'static>,
        summary: &'static str,
    ) -> Endpoint {
        self.on(Method::POST, path, handler, summary)
    }
}

impl Endpoint {
    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn gives<T: JsonSchema>(self) -> Self {
        Self {
            gives: Some(("application/json", Some(SchemaGenerator::subschema_for::<T>))),
            status: StatusCode::OK,
            ..self
        }
    }

    pub fn serves(self, media_type: &'static str) -> Self {
        Self { gives: Some((media_type, None)), status: StatusCode::OK, ..self }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}
