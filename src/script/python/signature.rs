//! A function's parameters, for checking a call before it is made.

use ruff_python_ast::{Expr, ParameterWithDefault, Parameters};

use crate::model::{Map, Value, describe, suggest};

pub struct Signature {
    /// Those that can be given by position come first.
    parameters: Vec<Parameter>,
    positional: usize,
    positional_only: usize,
    more_positional: bool,
    more_named: bool,
}

struct Parameter {
    name: String,
    required: bool,
    annotation: Option<String>,
    /// Annotated as `T | None`.
    nullable: bool,
}

impl Signature {
    pub(super) fn of(parameters: &Parameters) -> Self {
        let parameter = |parameter: &ParameterWithDefault| {
            let (annotation, nullable) = match parameter.annotation() {
                Some(Expr::BinOp(union)) if union.right.is_none_literal_expr() => (Some(&*union.left), true),
                plain => (plain, false),
            };
            Parameter {
                name: parameter.name().to_string(),
                required: parameter.default.is_none(),
                annotation: annotation.and_then(Expr::as_name_expr).map(|name| name.id.to_string()),
                nullable,
            }
        };
        Self {
            parameters: parameters.iter_non_variadic_params().map(parameter).collect(),
            positional: parameters.posonlyargs.len() + parameters.args.len(),
            positional_only: parameters.posonlyargs.len(),
            more_positional: parameters.vararg.is_some(),
            more_named: parameters.kwarg.is_some(),
        }
    }

    /// Whether it takes `count` arguments by position, and could be given all the rest by name.
    pub fn starts_with(&self, count: usize) -> bool {
        (self.positional >= count || self.more_positional) && self.positional_only <= count
    }

    /// Whether it can be called with just `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        self.starts_with(count) && self.after(count).iter().all(|parameter| !parameter.required)
    }

    fn after(&self, count: usize) -> &[Parameter] {
        &self.parameters[count.min(self.positional)..]
    }

    /// The parameters after the first `count`, for a client to make a form of.
    pub fn describe(&self, count: usize) -> Vec<Value> {
        let one =
            |it: &Parameter| serde_json::json!({ "name": it.name, "type": it.annotation, "required": it.required });
        self.after(count).iter().map(one).collect()
    }

    /// The name and annotation of each parameter after the first `count`, and whether it must be given.
    pub fn named_after(&self, count: usize) -> impl Iterator<Item = (&str, Option<&str>, bool)> {
        self.after(count)
            .iter()
            .map(|parameter| (&*parameter.name, parameter.annotation.as_deref(), parameter.required))
    }

    /// Whether `name` can be given after `count` arguments by position.
    pub fn accepts(&self, count: usize, name: &str) -> bool {
        match self.parameters.iter().skip(self.positional_only).position(|parameter| parameter.name == name) {
            Some(at) => at + self.positional_only >= count.min(self.positional),
            None => self.more_named,
        }
    }

    /// Says how `named` does not fit after `count` arguments by position. Plain annotations are held to,
    /// and from the second edition on, `T | None` too.
    pub fn check(&self, count: usize, named: &Map, edition: u32) -> Result<(), String> {
        let rest = self.after(count);
        if let Some(name) = named.keys().find(|name| !self.accepts(count, name)) {
            let hint = suggest(name, rest.iter().map(|parameter| &parameter.name));
            return Err(format!("there is no argument {}{hint}", describe(&name.as_str().into())));
        }
        rest.iter().try_for_each(|Parameter { name, required, annotation, nullable }| {
            let wanted = match (named.get(name), annotation.as_deref()) {
                (None, _) if *required => return Err(format!("the argument `{name}` is missing")),
                (Some(value), _) if *nullable && (value.is_null() || edition < 2) => return Ok(()),
                (Some(value), Some("int")) if !value.is_i64() => "a whole number",
                (Some(value), Some("float")) if !value.is_number() => "a number",
                (Some(value), Some("str")) if !value.is_string() => "a string",
                (Some(value), Some("bool")) if !value.is_boolean() => "true or false",
                (Some(value), Some("list")) if !value.is_array() => "a list",
                (Some(value), Some("dict")) if !value.is_object() => "a map",
                _ => return Ok(()),
            };
            Err(format!("`{name}` must be {wanted}, not {}", describe(named.get(name).unwrap_or(&Value::Null))))
        })
    }
}
