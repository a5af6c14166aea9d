//! The MCP server, the language server, and what all fronts must agree on.

mod agreement;
pub mod lsp;
pub mod mcp;
