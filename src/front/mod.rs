//! The four ways in: the command line, the MCP server, the language server and the dashboard.
//!
//! Each turns its input into requests and their reports into its output. None holds a rule of its own.

pub mod cli;
pub mod dashboard;
mod job_log;
mod lsp;
mod mcp;
mod uri;
