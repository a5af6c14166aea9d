//! What famfile keeps out of the work tree, out of git, and out of what it prints.

mod job_log;
mod showing;
