use super::Name;

const MAX_NAME_BYTES: usize = 48;

/// What a script tells the outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    /// A name in the server's settings.
    pub hook: Name,
    /// JSON.
    pub body: String,
}

/// The name of a hook or a sign-in provider, which must also fit in an environment variable's.
pub fn check_setting_name(name: &str) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let fits = (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain);
    fits.then_some(()).ok_or_else(|| format!("a name has up to {MAX_NAME_BYTES} ASCII letters, digits, `_` and `-`"))
}
