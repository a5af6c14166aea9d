//! Advice on what to do next: a sentence that can mention famfile's commands.
//!
//! A command is kept as data until the sentence is displayed, because it is written as a shell command in a terminal and as
//! a tool call over MCP. A command that is displayed must work as written, so ids and paths are quoted.

use std::fmt;
use std::path::PathBuf;

use super::names::with_slashes;
use super::shell::quote;

/// How a command line names a family.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FamilyName {
    Thread(String),
    File(PathBuf),
}

impl fmt::Display for FamilyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread(thread) => write!(f, "--thread {}", quote(thread)),
            Self::File(path) => {
                write!(f, "--file {}", quote(&with_slashes(&path.to_string_lossy())))
            }
        }
    }
}

/// A call of one of famfile's commands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub command: String,
    /// The id of the row that it is about.
    pub id: Option<String>,
    /// Placeholders such as `REASON`, and then flags.
    pub arguments: String,
    /// A literal argument that follows the id. Unlike `arguments`, it is quoted.
    pub text: Option<String>,
    /// The value of `--artifact`, relative to the family's folder.
    pub artifact: Option<PathBuf>,
}

impl Call {
    pub fn new(command: &str, arguments: &str) -> Self {
        Self {
            command: command.to_owned(),
            id: None,
            arguments: arguments.to_owned(),
            text: None,
            artifact: None,
        }
    }

    /// A call about the row `id`.
    pub fn on(command: &str, id: impl fmt::Display, arguments: &str) -> Self {
        Self { id: Some(id.to_string()), ..Self::new(command, arguments) }
    }

    /// The call as a command line that reaches `family` from the working directory.
    pub fn command_line(&self, family: Option<&FamilyName>) -> String {
        /// The commands that work on the whole project, and so take no family.
        const FOR_THE_PROJECT: [&str; 4] = ["ps", "install", "doctor", "import"];
        let mut call = self.clone();
        if let Some(family) = family
            && !FOR_THE_PROJECT.contains(&self.command.as_str())
        {
            call.arguments += &format!(" {family}");
        }
        format!("famfile {}", call.line())
    }

    /// The call as a line of a batch, which is a command line without the program's name.
    pub fn line(&self) -> String {
        let literals = || self.id.iter().chain(&self.text);
        let quoted = literals().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        let mut arguments = self.arguments.trim().to_owned();
        if let Some(path) = &self.artifact {
            arguments += &format!(" --artifact {}", quote(&path.to_string_lossy()));
        }
        let (placeholders, flags) = arguments.split_at(arguments.find("--").unwrap_or(arguments.len()));
        // A word that starts with a dash would be taken for a flag, unless it comes after `--`.
        let words = if literals().any(|word| word.starts_with('-')) {
            [&self.command, flags, "--", &quoted, placeholders]
        } else {
            [&self.command, &quoted, placeholders, flags, ""]
        };
        words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// How to write a call for one reader: in the syntax of the interface that they use, and naming the family if necessary.
#[derive(Debug, Clone)]
pub struct CallStyle {
    /// Writes one call, as a shell command or as a tool call.
    pub spell: fn(&Call, Option<&FamilyName>) -> String,
    /// `None` if a command finds the family without being told.
    pub family: Option<FamilyName>,
    /// The family's folder, relative to the working directory.
    pub folder: PathBuf,
}

impl CallStyle {
    /// Advice that is just one call, written in this way.
    pub fn call(&self, command: &str, arguments: &str) -> Advice {
        Advice::from(Call::new(command, arguments)).with_call_style(self)
    }
}

impl Default for CallStyle {
    /// Calls as shell commands, in backticks.
    fn default() -> Self {
        Self {
            spell: |call, family| format!("`{}`", call.command_line(family)),
            family: None,
            folder: PathBuf::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AdvicePart {
    Words(String),
    Call(Call),
}

/// A sentence made of words and calls. It is displayed, and serialised, as one text.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    parts: Vec<AdvicePart>,
    call_style: CallStyle,
}

impl Advice {
    pub fn words(words: impl Into<String>) -> Self {
        Self::default().and(words)
    }

    /// Appends `words`.
    #[must_use]
    pub fn and(mut self, words: impl Into<String>) -> Self {
        self.parts.push(AdvicePart::Words(words.into()));
        self
    }

    /// Appends `call`.
    #[must_use]
    pub fn call(mut self, call: Call) -> Self {
        self.parts.push(AdvicePart::Call(call));
        self
    }

    /// Appends the words and calls of `other`.
    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self
    }

    /// Sets how the calls are written.
    #[must_use]
    pub fn with_call_style(self, call_style: &CallStyle) -> Self {
        Self { call_style: call_style.clone(), ..self }
    }

    /// Lets `change` rewrite each text and each path in it.
    pub fn change_texts(&mut self, change: impl Fn(&mut String)) {
        let change_path = |path: &mut PathBuf| {
            let mut text = path.to_string_lossy().into_owned();
            change(&mut text);
            *path = text.into();
        };
        for part in &mut self.parts {
            match part {
                AdvicePart::Words(words) => change(words),
                AdvicePart::Call(call) => {
                    change(&mut call.arguments);
                    call.text.iter_mut().for_each(&change);
                    call.artifact.iter_mut().for_each(change_path);
                }
            }
        }
        change_path(&mut self.call_style.folder);
        if let Some(FamilyName::File(path)) = &mut self.call_style.family {
            change_path(path);
        }
    }

    /// This advice with placeholders for the row and its family, so that it can stand for several rows.
    #[must_use]
    pub fn for_any_row(&self) -> Self {
        let mut general = self.clone();
        for part in &mut general.parts {
            if let AdvicePart::Call(Call { id: Some(id), .. }) = part {
                "ID".clone_into(id);
            }
        }
        general.call_style.family = general.call_style.family.map(|family| match family {
            FamilyName::Thread(_) => FamilyName::Thread("THREAD".to_owned()),
            FamilyName::File(_) => FamilyName::File("FILE".into()),
        });
        general
    }

    pub fn family(&self) -> Option<&FamilyName> {
        self.call_style.family.as_ref()
    }

    /// `call` with its artifact's path made relative to the working directory.
    pub fn placed(&self, call: &Call) -> Call {
        Call {
            artifact: call.artifact.as_ref().map(|path| self.call_style.folder.join(path)),
            ..call.clone()
        }
    }

    /// Whether there is something to call, and not only something to know.
    pub fn has_call(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, AdvicePart::Call(_)))
    }

    pub fn parts(&self) -> &[AdvicePart] {
        &self.parts
    }
}

impl From<Call> for Advice {
    fn from(call: Call) -> Self {
        Self::default().call(call)
    }
}

/// Advice that can be a constant, as in a lint rule: some words, which may be followed by a command and its arguments.
#[derive(Debug, Clone, Copy)]
pub struct Remedy {
    words: &'static str,
    call: Option<(&'static str, &'static str)>,
}

impl Remedy {
    pub const fn words(words: &'static str) -> Self {
        Self { words, call: None }
    }

    pub const fn run(words: &'static str, command: &'static str, arguments: &'static str) -> Self {
        Self { words, call: Some((command, arguments)) }
    }
}

impl From<Remedy> for Advice {
    fn from(Remedy { words, call }: Remedy) -> Self {
        let call = call.map(|(command, arguments)| AdvicePart::Call(Call::new(command, arguments)));
        Self {
            parts: [AdvicePart::Words(words.to_owned())].into_iter().chain(call).collect(),
            ..Self::default()
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            match part {
                AdvicePart::Words(words) => f.write_str(words)?,
                AdvicePart::Call(call) => {
                    f.write_str(&(self.call_style.spell)(&self.placed(call), self.family()))?
                }
            }
        }
        Ok(())
    }
}

impl serde::Serialize for Advice {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_quoted_and_never_taken_for_a_flag() {
        assert_eq!(Call::on("close", "a b", "RESULT --amend").line(), "close 'a b' RESULT --amend");
        assert_eq!(Call::on("close", "-a", "RESULT --amend").line(), "close --amend -- -a RESULT");
    }
}
