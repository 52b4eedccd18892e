//! The real world and its real actors, in virtual time. One seed gives one history.

#[cfg(test)]
pub mod fixture;
mod picture;
mod python;
mod simulator;
mod stage;
#[cfg(test)]
mod tests;

pub use picture::Picture;
pub use python::{Finished, check_tests, place_fault, run_test_text, run_tests};
pub use simulator::Sim;
