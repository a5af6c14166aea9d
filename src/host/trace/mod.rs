//! A replacement for `subagent-trace`, a script of cortex-agent. In this folder, "the script" means that one.
//!
//! The script records sub-agents in a run file, `.agent/runs/ID.json`. famfile takes the same flags, gives the same
//! replies and writes the same file, so that its callers keep working. It also keeps a family for each run.

mod emit;
mod entries;
mod event;
mod failure;
mod flags;
mod inbox;
mod kind;
mod listing;
mod matcher;
mod rows;
mod run_file;

pub use self::emit::Emit;
pub use self::failure::{TraceError, TraceResult};
pub use self::flags::TraceFlags;
pub use self::listing::TraceListing;
pub use self::matcher::find_keyword;
pub use self::run_file::TraceRun;
