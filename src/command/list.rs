//! `list`: rows, each parent before its children.
//!
//! It lists the rows' own cells in the order of the tree, and reads no transcript.

use std::path::PathBuf;

use clap::Args;
use clap::builder::TypedValueParser;
use regex::Regex;
use serde::Serialize;

use super::columns::NamedColumn;
use super::input::{column_and_text, named_with_aliases};
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::{Report, Request, Workspace};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{count, one_line};
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::markdown::syntax::escape::unescape;
use crate::render::style::{column_width, pad};
use crate::render::{Output, Render, Terminal};
use crate::view::row::RowView;

/// Rows, each parent before its children
#[derive(Debug, Default, Args)]
pub struct ListArgs {
    /// Only rows with one of these statuses
    #[arg(long, value_delimiter = ',', value_parser = status_parser())]
    pub status: Vec<Status>,
    /// Only rows in one of these states
    #[arg(long, value_delimiter = ',', value_parser = state_parser())]
    pub state: Vec<State>,
    /// Only this child's descendants
    #[arg(long, value_name = "ID")]
    pub under: Option<Id>,
    /// Only this many levels
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Only rows with this value in this column
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = column_and_text)]
    pub conditions: Vec<(String, String)>,
    /// Also show these columns
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Only rows in which a cell matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub grep: Option<String>,
    /// Only failures that nobody has dismissed or redone, folded ones too
    #[arg(long)]
    pub owed: bool,
    /// Folded rows too
    #[arg(long)]
    pub all: bool,
}

impl Command for ListArgs {
    const USAGE: CommandUsage = CommandUsage::reading("list --status open --under perf");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

/// Takes each status by its name, and `failed` for `closed-failed`.
fn status_parser() -> impl TypedValueParser<Value = Status> {
    let statuses = Status::KNOWN.into_iter().chain([Status::Unknown]).map(|status| (status.name(), status));
    named_with_aliases(statuses.collect(), vec![("failed", Status::ClosedFailed)])
}

/// Takes each state by its word, or by its value in JSON.
fn state_parser() -> impl TypedValueParser<Value = State> {
    let states = State::KNOWN.into_iter().chain([State::Unknown]);
    let words = states.clone().map(|state| (state.word(), state));
    named_with_aliases(words.collect(), states.map(|state| (state.name(), state)).collect())
}

/// The pattern of `--grep`.
pub fn pattern(text: &str) -> Result<Regex> {
    Regex::new(text).map_err(|error| {
        Error::usage(format!("--grep: {}", one_line(&error.to_string())))
            .hint("put a backslash before a sign that is meant as text")
    })
}

#[derive(Debug, Serialize)]
pub struct ListReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub title: Option<String>,
    pub thread: Option<String>,
    pub folded: usize,
    /// How many of the folded rows cannot be listed, because their archive is missing.
    pub unlisted: usize,
    /// How many folded rows would be listed with `--all`, and are not.
    pub hidden: usize,
    pub rows: Vec<RowView>,
    /// Each column that was asked for, with its cell in each of the rows.
    #[serde(skip)]
    pub columns: Vec<(String, Vec<String>)>,
    /// False if a row may be listed without its parent, so that indentation would mislead.
    #[serde(skip)]
    pub is_tree: bool,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

impl Request for ListArgs {
    type Report = ListReport;

    fn run(self, workspace: &Workspace) -> Result<ListReport> {
        let snapshot = workspace.snapshot()?;
        let family = &snapshot.family;
        let unlisted = family.unlisted().sum();
        let with_folded = self.all || self.owed;
        let incomplete = (with_folded && unlisted > 0).then_some(Warning::Unlisted(unlisted));
        let is_tree = self.status.is_empty()
            && self.state.is_empty()
            && !self.owed
            && self.grep.is_none()
            && self.conditions.is_empty();
        let (rows, hidden): (Vec<_>, Vec<_>) =
            self.rows(family)?.into_iter().partition(|child| with_folded || !child.is_archived());
        let is_whole = is_tree && self.under.is_none() && self.depth.is_none();
        let mut columns: Vec<(String, Vec<String>)> = Vec::new();
        let compared = self.conditions.iter().map(|(name, _)| name);
        for name in compared.chain(&self.columns).filter(|name| !name.trim().is_empty()) {
            let column = NamedColumn::of(family, name)?;
            if columns.iter().all(|(other, _)| *other != column.name) {
                columns.push((
                    column.name.clone(),
                    rows.iter().map(|&child| column.cell(child).into_owned()).collect(),
                ));
            }
        }
        Ok(ListReport {
            hidden: hidden.len() + if is_whole && !self.all { unlisted } else { 0 },
            columns,
            path: snapshot.path().to_owned(),
            title: family.title().map(String::from),
            thread: family.thread().map(String::from),
            folded: family.folded_count(),
            unlisted,
            rows: rows.into_iter().map(|child| RowView::with_usage(child, snapshot.sidecar())).collect(),
            is_tree,
            warnings: snapshot.warnings().into_iter().chain(incomplete).collect(),
        })
    }
}

impl ListArgs {
    /// The rows that pass the filters, folded ones too.
    fn rows<'a>(&self, family: &'a Family) -> Result<Vec<Child<'a>>> {
        let pattern = self.grep.as_deref().map(pattern).transpose()?;
        let under = self.under.as_ref().map(|id| family.require(id)).transpose()?;
        let mut rows: Vec<Child<'_>> =
            under.map_or_else(|| family.all_rows().collect(), |under| under.descendants().collect());
        let matches = |child: &Child<'_>, pattern: &Regex| {
            // A result is also searched without its marker, so that `^` finds its start.
            child.result().is_some_and(|result| pattern.is_match(&result))
                || pattern.is_match(child.id().as_str())
                || child.document.cells(child.row).any(|(_, cell)| pattern.is_match(&unescape(cell)))
        };
        let condition =
            |(name, value): &'_ (String, String)| Ok((NamedColumn::of(family, name)?, value.clone()));
        let conditions = self.conditions.iter().map(condition).collect::<Result<Vec<_>>>()?;
        rows.retain(|child| {
            conditions.iter().all(|(column, value)| column.holds(*child, value))
                && (self.status.is_empty() || self.status.contains(&child.status()))
                && (self.state.is_empty() || self.state.contains(&child.state()))
                && (!self.owed || child.is_owed())
                && self.depth.is_none_or(|depth| child.depth() - under.map_or(0, Child::depth) <= depth)
                && pattern.as_ref().is_none_or(|pattern| matches(child, pattern))
        });
        Ok(rows)
    }
}

impl Report for ListReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Render for ListReport {
    fn render(&self, _: Terminal) -> Output {
        // Past some depth, indentation says nothing more and is most of the output.
        const DEEPEST: usize = 16;
        let top = self.rows.first().map_or(1, |row| row.depth);
        let indent =
            |row: &RowView| if self.is_tree { row.depth.saturating_sub(top).min(DEEPEST) } else { 0 };
        let ids: Vec<String> =
            self.rows.iter().map(|row| format!("{}{}", "  ".repeat(indent(row)), row.id)).collect();
        let id_width = column_width(&ids);
        let state_width = column_width(self.rows.iter().map(|row| row.state.word()));
        let mut output = Output::default();
        let mut cells = vec![String::new(); self.rows.len()];
        for (name, column) in &self.columns {
            let width = column_width(column);
            for (line, cell) in cells.iter_mut().zip(column) {
                *line += &format!("{name}={}  ", pad(cell, width));
            }
        }
        for ((row, id), cells) in self.rows.iter().zip(&ids).zip(cells) {
            let result = row.result.as_ref().map(|result| format!(" → {result}")).unwrap_or_default();
            let dismissal = row.dismissal.as_ref().map(|words| format!(" ({words})")).unwrap_or_default();
            output.line(format!(
                "{}  {}  {cells}{}{result}{dismissal}",
                pad(id, id_width),
                pad(row.state.word(), state_width),
                row.brief
            ));
        }
        if self.hidden > 0 {
            output.line(format!("({} not shown; --all lists them)", count(self.hidden, "folded row")));
        }
        output
    }
}
