//! Accounts: their names, passwords, tokens and tables.

pub mod account;
mod name;
pub mod password;
mod sessions;
pub mod sign_in;
pub mod tables;
mod token;

pub use self::{
    account::Account,
    name::AccountName,
    password::Hasher,
    sessions::{Sessions, TokenWatch},
    sign_in::{Admission, Identity, SignIn},
    token::Token,
};

#[cfg(test)]
pub use sign_in::MAX_TOKENS;
