//! The parser of the whole command line, with the commands in groups and an example for each.
//!
//! It takes longer to build than most commands take to run, so it is built only for help, for completions and to word a
//! usage error.

use clap::builder::styling::Styles;
use clap::{Arg, Args, Command};

use super::{commands, groups};
use crate::command::EVERYDAY;
use crate::command::invocation::{CommandEntry, SharedOptions};

const EXAMPLE: &str = r#"  famfile spawn perf "Profile the importer"
  famfile close perf "Twice as fast"
  famfile check
"#;

pub fn parser() -> Command {
    let root = Command::new("famfile")
        .bin_name("famfile")
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(100)
        .subcommand_required(true)
        .subcommands(commands().map(CommandEntry::parser));
    let root = SharedOptions::augment_args(root).about(env!("CARGO_PKG_DESCRIPTION"));
    let mut listing = String::new();
    for (title, entries) in groups() {
        listing += &list(&root, title, entries.iter().map(CommandEntry::name));
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{}{{options}}\n\n\
         Exit codes: 0 done, 1 no, 2 error or cannot tell. `famfile help COMMAND` says more.\n",
        heading("Options")
    );
    let shared: Vec<Arg> = root.get_arguments().filter(|option| option.is_global_set()).cloned().collect();
    root.help_template(template).mut_subcommands(|command| {
        let Some(CommandEntry { usage, .. }) = commands().find(|entry| entry.name() == command.get_name())
        else {
            return command;
        };
        // A command's own argument takes the place of the shared one with the same id.
        let ignored = shared.iter().filter(|option| !usage.honours.contains(&option.get_id().as_str()));
        let example = format!("{}  famfile {}\n", heading("Example"), usage.example);
        command.args(ignored.map(|option| option.clone().hide(true))).after_help(example)
    })
}

/// What `famfile` prints with no arguments. It fits a screen of 24 lines.
pub fn introduction() -> String {
    format!(
        "famfile keeps subagents.md, the Markdown table in which an AI agent tracks\nits sub-agents, and says whether all of them are closed.\n\n\
         {}{EXAMPLE}\n{}`famfile --help` lists every command, and `famfile help COMMAND` says more.\n",
        heading("Example"),
        list(&parser(), "Everyday commands", EVERYDAY.iter().map(CommandEntry::name)),
    )
}

fn heading(title: &str) -> String {
    let style = *Styles::default().get_header();
    format!("{style}{title}:{style:#}\n")
}

/// A heading, and a line for each of the subcommands `names` of `root`.
fn list<'a>(root: &Command, title: &str, names: impl Iterator<Item = &'a str>) -> String {
    let style = *Styles::default().get_literal();
    let mut text = heading(title);
    for command in names.filter_map(|name| root.find_subcommand(name)) {
        let name = command.get_name();
        text += &format!("  {style}{name:<12}{style:#} {}\n", command.get_about().unwrap_or_default());
    }
    text + "\n"
}
