//! Named tokens, each with a role.

use crate::{
    model::{Millis, Refusal, Role, StaffMember, one_line},
    store::{
        Store,
        accounts::Token,
        error::{Error, Result},
        sql::Cell,
        staff_tables::MEMBER,
    },
};

const MAX_NAME_CHARACTERS: usize = 64;
const MAX_MEMBERS: i64 = 1000;

fn member(row: &[Cell]) -> Result<StaffMember> {
    let (name, role) = (row[1].text()?, row[2].text()?);
    let role = Role::ALL.into_iter().find(|known| known.name() == role);
    let role = role.ok_or_else(|| Error::failed(format!("the role of {name} in dormouse_staff is unknown")))?;
    Ok(StaffMember { name: name.into(), role, added: Some(row[3].int()?) })
}

impl Store {
    /// Gives the token, of which only a hash is stored.
    pub async fn add_staff(&self, name: &str, role: Role, now: Millis) -> Result<String, Refusal> {
        let name = name.trim().to_owned();
        let is_plain = one_line(&name) == name && name.contains(char::is_alphanumeric) && !name.contains('/');
        if !is_plain || name.chars().count() > MAX_NAME_CHARACTERS {
            let rule = format!("a letter or a digit, no `/`, and at most {MAX_NAME_CHARACTERS} characters on one line");
            return Err(Refusal::bad_request(format!("`name` must have {rule}")));
        }
        let (key, Token { secret, hash }) = (name.to_lowercase(), Token::random()?);
        let taken = Refusal::new("name_taken", "Someone on the staff has that name.");
        if key == StaffMember::first_owner().name {
            return Err(taken);
        }
        self.change_accounts(move |db| {
            if db.one("SELECT count(*) FROM dormouse_staff", &[], |row| row[0].int::<i64>())? >= Some(MAX_MEMBERS) {
                return Ok(Err(Refusal::new("not_allowed", format!("The staff has {MAX_MEMBERS} members already."))));
            }
            let sql = "INSERT INTO dormouse_staff (name_key, name, role, added, hash) VALUES ($1, $2, $3, $4, $5) \
                       ON CONFLICT DO NOTHING RETURNING name";
            let row = [key.into(), name.into(), role.name().into(), Cell::Int(now as i64), hash.into()];
            Ok(db.one(sql, &row, |_| Ok(()))?.map(|()| Vec::new()).ok_or(taken))
        })
        .await?;
        Ok(secret)
    }

    pub async fn remove_staff(&self, name: &str) -> Result<StaffMember, Refusal> {
        let key = one_line(name).trim().to_lowercase();
        if key == StaffMember::first_owner().name {
            return Err(Refusal::new("not_allowed", "The first owner's token is changed in the server's settings."));
        }
        let removed = self.staff().await?.into_iter().find(|member| member.name.to_lowercase() == key);
        let removed = removed.ok_or_else(|| Refusal::new("no_such_target", "Nobody on the staff has that name."))?;
        let sql = "DELETE FROM dormouse_staff WHERE name_key = $1";
        self.change_accounts(move |db| db.execute(sql, &[key.into()]).map(|()| Ok(Vec::new()))).await?;
        self.0.known_staff.0.lock().retain(|_, known| known.name != removed.name);
        Ok(removed)
    }

    pub async fn staff(&self) -> Result<Vec<StaffMember>, Refusal> {
        self.read(|db| db.all(&format!("{} ORDER BY name_key", MEMBER.select()), &[], member)).await
    }

    /// The database is asked each time, so a removal holds on every node at once.
    pub async fn staff_member(&self, token: &str) -> Result<Option<StaffMember>, Refusal> {
        let Some(hash) = Token::hash_of(token) else { return Ok(None) };
        let known = &self.0.known_staff.0;
        let last = known.lock().get(&hash).cloned();
        if last.is_some() && !self.healthy() {
            return Ok(last);
        }
        let key = hash.clone();
        let found = self.read(move |db| db.one(&format!("{} WHERE hash = $1", MEMBER.select()), &[key.into()], member));
        let found = found.await.or_else(|refusal| last.map(Some).ok_or(refusal))?;
        match &found {
            Some(member) => known.lock().insert(hash, member.clone()),
            None => known.lock().remove(&hash),
        };
        Ok(found)
    }
}
