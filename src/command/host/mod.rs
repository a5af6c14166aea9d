//! The use cases that connect famfile to an agent host.

pub mod doctor;
pub mod hook;
pub mod import;
pub mod install;
mod reconcile;
mod silent_hooks;
