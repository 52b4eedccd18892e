//! The kernel and the world, tested through the simulator.

mod behaviors;
mod commit;
mod conversations;
mod copies;
mod edits;
mod effects;
mod ground;
mod harness;
mod history;
mod kit;
mod overload;
mod panels;
mod properties;
mod races;
mod reload;
mod sanctions;
mod scramble;
mod services;
mod sight;
mod view_limit;
mod visits;
