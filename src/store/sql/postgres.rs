//! The client runs a runtime of its own, so it may be used and dropped only on the store's threads.

use std::error::Error as _;

use bytes::BytesMut;
use postgres::{
    Client,
    fallible_iterator::FallibleIterator,
    types::{FromSql, IsNull, ToSql, Type, to_sql_checked},
};

use super::{Cell, Dialect, Driver, EachRow, Storage, numbered};
use crate::store::error::{Error, Result};

static DIALECT: Dialect = Dialect {
    begin_read: "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE",
    table_options: "",
    all_columns: "SELECT table_name::text, column_name::text FROM information_schema.columns \
                  WHERE table_schema = current_schema()",
    shared: true,
    has_sequences: true,
    has_schema_text: false,
    type_name: |storage| match storage {
        Storage::Int => "bigint",
        Storage::Float => "double precision",
        Storage::Bool => "boolean",
        Storage::Text => "text COLLATE \"C\"",
        // Unlike `jsonb`, it takes any JSON and gives back the same numbers.
        Storage::Json => "json",
    },
    rows: unnest,
    among_rows: |types| format!("IN ({})", unnest(types)),
};

/// Each column travels as one array.
fn unnest(types: &[Storage]) -> String {
    let cast = |storage: &Storage| if *storage == Storage::Json { "::json" } else { "" };
    let columns: Vec<_> = types.iter().zip(1..).map(|(storage, n)| format!("c{n}{}", cast(storage))).collect();
    let (arrays, names) = (numbered("$", types.len()), numbered("c", types.len()));
    format!("SELECT {} FROM unnest({arrays}) AS given ({names})", columns.join(", "))
}

pub struct Postgres(pub(super) Client);

impl Driver for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    /// Unnamed statements take one round trip, and cannot go stale when a reload changes a table.
    fn query(&mut self, sql: &str, parameters: &[Cell], each: EachRow) -> Result<()> {
        let typed = parameters.iter().map(|cell| match cell {
            Cell::Int(_) => (cell, Type::INT8),
            Cell::Float(_) => (cell, Type::FLOAT8),
            Cell::Bool(_) => (cell, Type::BOOL),
            Cell::Text(_) | Cell::Null => (cell, Type::UNKNOWN),
        });
        let mut rows = self.0.query_typed_raw(sql, typed)?;
        while let Some(row) = rows.next()? {
            each(&(0..row.len()).map(|index| row.try_get(index)).collect::<Result<Vec<Cell>, _>>()?)?;
        }
        Ok(())
    }

    fn for_rows(&mut self, sql: &str, types: &[Storage], cells: &[Cell]) -> Result<()> {
        let arrays = types.iter().enumerate().map(|(column, storage)| {
            let array: Vec<&Cell> = cells[column..].iter().step_by(types.len()).collect();
            match storage {
                Storage::Int => (array, Type::INT8_ARRAY),
                Storage::Float => (array, Type::FLOAT8_ARRAY),
                Storage::Bool => (array, Type::BOOL_ARRAY),
                Storage::Text | Storage::Json => (array, Type::TEXT_ARRAY),
            }
        });
        self.0.query_typed_raw(sql, arrays)?.count()?;
        Ok(())
    }

    fn recover(&mut self) -> bool {
        self.0.batch_execute("ROLLBACK").is_ok()
    }
}

type Fault = Box<dyn std::error::Error + Sync + Send>;

impl ToSql for Cell<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql(kind, out),
            Self::Float(number) => number.to_sql(kind, out),
            Self::Bool(truth) => truth.to_sql(kind, out),
            // Values are checked for NUL long before this. One that got through would fail every commit after it.
            Self::Text(text) if text.contains('\0') => text.replace('\0', "\u{fffd}").to_sql(kind, out),
            Self::Text(text) => text.to_sql(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Cell<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Fault> {
        Ok(match *kind {
            Type::INT8 => Self::Int(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Int(i32::from_sql(kind, raw)?.into()),
            Type::FLOAT8 => Self::Float(f64::from_sql(kind, raw)?),
            Type::BOOL => Self::Bool(bool::from_sql(kind, raw)?),
            _ => str::from_utf8(raw)?.into(),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::INT4 | Type::FLOAT8 | Type::BOOL | Type::TEXT | Type::VARCHAR | Type::JSON)
    }
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        match (error.as_db_error(), error.source()) {
            // Bad data, a broken constraint, a row past a limit, or a trigger's refusal.
            (Some(answer), _)
                if ["22", "23", "54", "P0"].iter().any(|class| answer.code().code().starts_with(class)) =>
            {
                Self::Rejected(answer.message().into())
            }
            (Some(answer), _) => Self::failed(answer.message()),
            (None, Some(cause)) => Self::failed(format!("{error}: {cause}")),
            (None, None) => Self::failed(error),
        }
    }
}
