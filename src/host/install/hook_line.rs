//! The command line of one of famfile's hooks, with what a user has added to it.
//!
//! A line is famfile's own if all that it does is run `famfile hook HOST`. It may set variables first, name the program by
//! a path, and choose the family. Those additions are the user's choices, and `install` keeps them as they were typed.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::host::setup::Shell;

/// The options that a user may give a hook. Each takes a value.
const USER_OPTIONS: [&str; 4] = ["--file", "--thread", "--lock-timeout", "--max-lines"];

/// One word of a shell's, with its quotes.
const WORD: &str = r#"(?:"[^"]*"|'[^']*'|[^\s"';&|<>])+"#;

/// What a user has added to a hook's line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookAdditions {
    /// The text before the program, such as `FAMFILE_RECEIPTS=off `.
    pub variables: String,
    pub program: String,
    /// Each option with its value, and a space before it.
    pub options: String,
}

impl Default for HookAdditions {
    fn default() -> Self {
        Self { variables: String::new(), program: "famfile".to_owned(), options: String::new() }
    }
}

impl HookAdditions {
    /// `line`, which an adapter wrote, with these additions.
    pub fn apply_to(&self, line: &str) -> String {
        let (command, ending) = split_ending(line);
        let arguments = command.strip_prefix("famfile").unwrap_or(command);
        format!("{}{}{arguments}{}{ending}", self.variables, self.program, self.options)
    }
}

#[derive(Debug)]
pub struct HookLine {
    pub additions: HookAdditions,
    /// The arguments that `install` wrote, from `hook` on.
    pub arguments: Vec<String>,
}

impl HookLine {
    /// `None` unless `line` is famfile's own hook for `host`. A user's command that also calls famfile is not.
    pub fn parse(line: &str, host: &str) -> Option<Self> {
        // The variables are set as in a POSIX shell, with or without `env` or `export`, or as in PowerShell.
        static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let variable =
                format!(r"(?:(?:/usr/bin/)?env\s+|export\s+|\$env:)?\w+(?:\s*=\s*{WORD}|=)\s*(?:;|&&|\s)\s*");
            Regex::new(&format!(r"^((?:{variable})*)({WORD})((?:\s+{WORD})+)$")).ok()
        });
        static WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(WORD).ok());

        if !line.contains("famfile") {
            return None;
        }
        let (_, [variables, program, rest]) = LINE.as_ref()?.captures(split_ending(line.trim()).0)?.extract();
        // In a Windows path a backslash escapes nothing.
        let path = shlex::split(&program.replace('\\', "/"))?.pop()?;
        if Path::new(&path).file_stem()? != "famfile" {
            return None;
        }
        let mut options = String::new();
        let mut arguments = Vec::new();
        let mut words = WORDS.as_ref()?.find_iter(rest).map(|word| word.as_str());
        while let Some(word) = words.next() {
            if USER_OPTIONS.contains(&word) {
                options += &format!(" {word} {}", words.next()?);
            } else if word.split_once('=').is_some_and(|(name, _)| USER_OPTIONS.contains(&name)) {
                options += &format!(" {word}");
            } else {
                arguments.push(word);
            }
        }
        let unblocked: Vec<&str> = arguments.iter().copied().filter(|word| *word != "--block").collect();
        let is_own =
            matches!(unblocked.as_slice(), ["hook", name] | ["hook", name, "--event", _] if *name == host);
        is_own.then(|| Self {
            additions: HookAdditions {
                variables: variables.to_owned(),
                program: program.to_owned(),
                options,
            },
            arguments: arguments.into_iter().map(str::to_owned).collect(),
        })
    }
}

/// The command in `line`, and the ending, if it has one, that keeps it from failing.
fn split_ending(line: &str) -> (&str, &str) {
    let command =
        Shell::ALL.iter().find_map(|shell| line.strip_suffix(shell.never_failing())).unwrap_or(line);
    line.split_at(command.len())
}
