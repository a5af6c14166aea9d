//! The ways in. Each front turns its input into requests and reports into its output, and holds no rule.

pub mod cli;
pub mod dashboard;
mod job_log;
mod lsp;
mod mcp;
mod uri;
