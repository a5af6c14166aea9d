//! `tree`: the family as a picture, in text, as a Mermaid diagram or as an HTML page.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::Workspace;
use super::input::duration;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::list::ListArgs;
use super::live::WatchFamilies;
use super::overview::filter::Selection;
use crate::base::error::Result;
use crate::render::mermaid::mermaid;
use crate::render::tree::tree;
use crate::render::{Output, Terminal, html};
use crate::view::child::{ChildView, Detail};
use crate::view::family::FamilyView;
use crate::view::page::Page;
use crate::view::redact::for_others;

/// The family as a picture
#[derive(Debug, Args)]
pub struct TreeArgs {
    /// Text for a terminal, Mermaid for a pull request, or one HTML page
    #[arg(long, value_enum, default_value = "text")]
    format: TreeFormat,
    /// In a page or a diagram, also a title made of your prompt, and in a page the whole answers
    #[arg(long)]
    full: bool,
    /// Open the live dashboard on this family
    #[arg(long, conflicts_with = "format")]
    watch: bool,
    /// Folded rows too; the HTML page always has them
    #[arg(long)]
    all: bool,
    /// A running child is stale after this long with no sign of life [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    stale_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum TreeFormat {
    Text,
    Mermaid,
    Html,
}

impl Command for TreeArgs {
    const USAGE: CommandUsage = CommandUsage::reading("tree --format html > family.html");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        if cli.wants_json {
            return cli.respond(ListArgs { all: self.all, ..ListArgs::default() });
        }
        let draw = || {
            self.draw(&cli.workspace, cli.console.terminal())
                .map_err(|error| cli.workspace.with_call_style(error))
        };
        if !self.watch {
            return Ok(draw()?.into());
        }
        let selection = Selection { all: self.all, stale_after: self.stale_after, ..Selection::default() };
        let live = cli.workspace.run(WatchFamilies { selection, only_current: true })?;
        cli.console.watch(live, true, &|| Ok(Output::text(draw()?.output + "\n")))?;
        Ok(Response::default())
    }
}

impl TreeArgs {
    fn draw(&self, workspace: &Workspace, terminal: Terminal) -> Result<Output> {
        let snapshot = workspace.snapshot()?.with_stale_after(self.stale_after);
        let view = |detail| {
            FamilyView::of(&snapshot, ChildView::of_each(&snapshot, snapshot.drawn_rows(self.all), detail))
        };
        Ok(match self.format {
            TreeFormat::Text => tree(&view(Detail::Receipt), terminal),
            TreeFormat::Mermaid => mermaid(&for_others(&snapshot, view(Detail::Basic), self.full)),
            TreeFormat::Html => html::page(&Page::of(&snapshot, self.full)),
        })
    }
}
