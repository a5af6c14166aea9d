//! What to do next, as words and calls. Each front spells the calls in its own way.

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
    /// The row that it is about.
    pub id: Option<String>,
    /// Placeholders such as `REASON`, and then flags.
    pub arguments: String,
    /// A text that is given as it is, after the id.
    pub text: Option<String>,
    /// The value of `--artifact`, from the family's folder.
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
        const FOR_THE_PROJECT: [&str; 4] = ["ps", "install", "doctor", "import"];
        let line = match family.filter(|_| !FOR_THE_PROJECT.contains(&self.command.as_str())) {
            Some(family) => Self { arguments: format!("{} {family}", self.arguments), ..self.clone() }.line(),
            None => self.line(),
        };
        format!("famfile {line}")
    }

    /// The call as a line of a batch, which is a command line without the program's name.
    pub fn line(&self) -> String {
        let given = || self.id.iter().chain(&self.text);
        let id = given().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        let artifact =
            self.artifact.iter().map(|path| format!(" --artifact {}", quote(&path.to_string_lossy())));
        let arguments: String = [self.arguments.trim().to_owned()].into_iter().chain(artifact).collect();
        let (texts, flags) = arguments.split_at(arguments.find("--").unwrap_or(arguments.len()));
        // A word that starts with a dash would be taken for a flag, unless it comes after `--`.
        let words = if given().any(|word| word.starts_with('-')) {
            [&self.command, flags, "--", &id, texts]
        } else {
            [&self.command, &id, texts, flags, ""]
        };
        words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// How calls are spelt within a sentence: in which front's words, and for which family.
#[derive(Debug, Clone)]
pub struct Voice {
    pub spell: fn(&Call, Option<&FamilyName>) -> String,
    /// `None` if a command finds the family without being told.
    pub family: Option<FamilyName>,
    /// The family's folder, from the working directory.
    pub folder: PathBuf,
}

impl Voice {
    /// A call by itself, in this voice.
    pub fn call(&self, command: &str, arguments: &str) -> Advice {
        Advice::from(Call::new(command, arguments)).voiced(self)
    }
}

impl Default for Voice {
    /// The voice of the command line.
    fn default() -> Self {
        Self {
            spell: |call, family| format!("`{}`", call.command_line(family)),
            family: None,
            folder: PathBuf::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Words(String),
    Call(Call),
}

/// A sentence that may name calls. It displays, and stands in JSON, as text in its voice.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    parts: Vec<Part>,
    voice: Voice,
}

impl Advice {
    pub fn words(words: impl Into<String>) -> Self {
        Self::default().and(words)
    }

    #[must_use]
    pub fn and(mut self, words: impl Into<String>) -> Self {
        self.parts.push(Part::Words(words.into()));
        self
    }

    #[must_use]
    pub fn call(mut self, call: Call) -> Self {
        self.parts.push(Part::Call(call));
        self
    }

    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self
    }

    #[must_use]
    pub fn voiced(self, voice: &Voice) -> Self {
        Self { voice: voice.clone(), ..self }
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
                Part::Words(words) => change(words),
                Part::Call(call) => {
                    change(&mut call.arguments);
                    call.text.iter_mut().for_each(&change);
                    call.artifact.iter_mut().for_each(change_path);
                }
            }
        }
        change_path(&mut self.voice.folder);
        if let Some(FamilyName::File(path)) = &mut self.voice.family {
            change_path(path);
        }
    }

    /// This advice with placeholders for the row and its family, so that it can stand for several rows.
    #[must_use]
    pub fn for_any_row(&self) -> Self {
        let mut general = self.clone();
        for part in &mut general.parts {
            if let Part::Call(Call { id: Some(id), .. }) = part {
                "ID".clone_into(id);
            }
        }
        general.voice.family = general.voice.family.map(|family| match family {
            FamilyName::Thread(_) => FamilyName::Thread("THREAD".to_owned()),
            FamilyName::File(_) => FamilyName::File("FILE".into()),
        });
        general
    }

    pub fn family(&self) -> Option<&FamilyName> {
        self.voice.family.as_ref()
    }

    /// `call` with its path as it is from the working directory.
    pub fn placed(&self, call: &Call) -> Call {
        Call { artifact: call.artifact.as_ref().map(|path| self.voice.folder.join(path)), ..call.clone() }
    }

    /// Whether there is something to call, and not only something to know.
    pub fn has_call(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Call(_)))
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }
}

impl From<Call> for Advice {
    fn from(call: Call) -> Self {
        Self::default().call(call)
    }
}

/// A piece of advice that is known when famfile is built: words, and perhaps a command with its arguments to end them.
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
        let call = call.map(|(command, arguments)| Part::Call(Call::new(command, arguments)));
        Self { parts: [Part::Words(words.to_owned())].into_iter().chain(call).collect(), ..Self::default() }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            match part {
                Part::Words(words) => f.write_str(words)?,
                Part::Call(call) => f.write_str(&(self.voice.spell)(&self.placed(call), self.family()))?,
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
