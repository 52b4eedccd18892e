//! Describes the table of routes in OpenAPI 3.1.

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::json;

use super::{
    endpoint::{Access, Endpoint},
    failure::Failure,
};
use crate::model::{Role, Value};

pub fn document(table: &[Endpoint]) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let (mut schemas, mut paths) = (settings.into_generator(), json!({}));
    for endpoint in table {
        let path = endpoint.path.replace(":.*", "");
        paths[&path][endpoint.method.as_str().to_lowercase()] = operation(endpoint, &path, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Dormouse", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"admin_token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn operation(endpoint: &Endpoint, path: &str, schemas: &mut SchemaGenerator) -> Value {
    let mut success = json!({"description": endpoint.status.canonical_reason()});
    if let Some((media_type, schema)) = endpoint.gives {
        success["content"][media_type] = schema.map_or(json!({}), |schema| json!({"schema": schema(schemas)}));
    }
    let failure = json!({"application/json": {"schema": schemas.subschema_for::<Failure>()}});
    let (tag, security) = match endpoint.access {
        Access::Public => ("public", json!([])),
        Access::Staff(_) => ("admin", json!([{"admin_token": []}])),
    };
    let mut operation = json!({
        "operationId": endpoint.name,
        "summary": endpoint.summary,
        "tags": [tag],
        "security": security,
        "parameters": parameters(endpoint, path, schemas),
        "responses": {endpoint.status.as_str(): success, "default": {"description": "A failure", "content": failure}},
    });
    if let Access::Staff(power) = endpoint.access {
        operation["x-roles"] = Role::ALL.into_iter().filter(|role| role.may(power)).map(Role::name).collect();
    }
    if let Some(body) = endpoint.body {
        operation["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": body(schemas)}}});
    }
    operation
}

fn parameters(endpoint: &Endpoint, path: &str, schemas: &mut SchemaGenerator) -> Vec<Value> {
    let in_path = path.split('{').skip(1).filter_map(|part| part.split_once('}'));
    let in_path =
        in_path.map(|(name, _)| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    let query = endpoint.query.map_or(Value::Null, |query| query(schemas).to_value());
    let required = |name: &str| query["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name));
    let fields = query["properties"].as_object().into_iter().flatten();
    let in_query =
        fields.map(|(name, schema)| json!({"name": name, "in": "query", "required": required(name), "schema": schema}));
    in_path.chain(in_query).collect()
}
