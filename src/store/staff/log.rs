//! Who did what. An entry names an account by its id alone, so that erasing the account takes its name from here too.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    model::{Id, Refusal, StaffEntry, one_line},
    store::{Store, sql::Cell},
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogQuery {
    /// A member's name, or a script's file.
    pub by: Option<String>,
    /// The account or entity that it was done to.
    pub id: Option<Id>,
    /// From 1 to 1000; 100 if absent.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl Store {
    /// Newest first, each with the cursor for what follows it.
    pub async fn staff_log(&self, query: LogQuery, most: usize) -> Result<Vec<(StaffEntry, String)>, Refusal> {
        self.flush().await?;
        let filters =
            [("member =", query.by), ("subject =", query.id.map(|id| id.to_string())), ("key <", query.cursor)];
        let (mut conditions, mut parameters) = (String::new(), Vec::new());
        for (test, value) in filters.into_iter().filter_map(|(test, value)| Some((test, value?))) {
            parameters.push(Cell::from(one_line(&value)));
            conditions += &format!(" AND {test} ${}", parameters.len());
        }
        let sql = format!(
            "SELECT key, at, member, action, coalesce(target, account.name, subject, ''), subject, detail \
             FROM dormouse_staff_log LEFT JOIN account ON account.id = subject \
             WHERE true{conditions} ORDER BY key DESC LIMIT {most}"
        );
        self.read(move |db| {
            db.all(&sql, &parameters, |row| {
                let text = |column: usize| row[column].text().map(String::from);
                let (by, action, target, detail) = (text(2)?, text(3)?, text(4)?, text(6)?);
                Ok((StaffEntry { at: row[1].int()?, by, action, target, id: row[5].id().ok(), detail }, text(0)?))
            })
        })
        .await
    }
}
