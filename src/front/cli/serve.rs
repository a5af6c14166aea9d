//! The commands that start another front, and the one that describes this one to a shell.

use clap::Args;

use crate::base::error::Result;
use crate::command::invocation::{Command, CommandUsage, Invocation, Response};
use crate::front::{lsp, mcp};
use crate::render::Output;

/// Serve the family to an agent over MCP, on standard input and output
#[derive(Debug, Args)]
pub struct McpArgs;

impl Command for McpArgs {
    const USAGE: CommandUsage = CommandUsage::writing("mcp");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        mcp::serve(cli.workspace.clone(), cli.wants_json)?;
        Ok(Response::default())
    }
}

/// Serve an editor as a language server, on standard input and output
#[derive(Debug, Args)]
pub struct LspArgs {
    /// Accepted because some editors pass it; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Command for LspArgs {
    const USAGE: CommandUsage = CommandUsage { example: "lsp", honours: &[] };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        Ok(Response { exit: lsp::serve(cli.workspace.clone()), ..Response::default() })
    }
}

/// Print a shell's completion script
#[derive(Debug, Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

impl Command for CompletionsArgs {
    const USAGE: CommandUsage = CommandUsage { example: "completions bash > famfile.bash", honours: &[] };

    fn respond(self, _: &Invocation<'_>) -> Result<Response> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::help::parser(), "famfile", &mut script);
        Ok(Output::text(String::from_utf8_lossy(&script).into_owned()).into())
    }
}
