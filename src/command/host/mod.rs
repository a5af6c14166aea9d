//! The commands that connect famfile to an agent host: `install`, `hook`, `import` and `doctor`.

pub mod doctor;
pub mod hook;
pub mod import;
pub mod install;
mod reconcile;
mod silent_hooks;
