//! What famfile keeps out of the work tree, out of git, and out of what it prints.

mod history;
mod job_log;
mod pruning;
mod showing;
mod state_folder;
