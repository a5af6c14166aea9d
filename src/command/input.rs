//! Reads what a command is given: standard input, free texts, and the values of its flags.

use std::io;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::base::error::{Error, ErrorKind};
use crate::base::limits::{FILE_BYTES, TEXT_BYTES};
use crate::base::text::Text;
use crate::host::{HOSTS, Host};
use crate::markdown::read::id::Id;
use crate::markdown::source::DecodedText;
use crate::store::fs::read_past;

/// Reads standard input, but at most `limit` bytes and one more. That byte tells the caller that the input is too long.
pub fn stdin(limit: usize) -> Result<Vec<u8>, Error> {
    read_past(io::stdin().lock(), 0, limit)
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot read standard input: {cause}")))
}

/// All of standard input as text.
pub fn whole_stdin() -> Result<String, Error> {
    Ok(DecodedText::decode(stdin(FILE_BYTES)?)?.text)
}

/// Where a command's free texts were written, which decides what `-` means.
#[derive(Debug, Clone, Copy)]
pub enum TextSource {
    /// `-` stands for standard input.
    OnCommandLine,
    /// Standard input is the batch itself, or an MCP client's, so `-` is refused.
    InBatch,
}

impl TextSource {
    /// The text that `argument` stands for: itself, or standard input if it is `-`.
    pub fn read(self, argument: &str) -> Result<Text, Error> {
        match self {
            _ if argument != "-" => argument.parse(),
            Self::OnCommandLine => text_on_stdin(),
            Self::InBatch => Err(Error::usage("`-` cannot read standard input within a batch")
                .hint("write the text on the line")),
        }
    }

    pub fn optional(self, argument: Option<String>) -> Result<Option<Text>, Error> {
        argument.map(|argument| self.read(&argument)).transpose()
    }

    /// The columns and the texts of `--set`.
    pub fn cells(self, set: &[(String, String)]) -> Result<Vec<(Text, Text)>, Error> {
        set.iter().map(|(column, value)| Ok((column.parse()?, self.read(value)?))).collect()
    }
}

fn text_on_stdin() -> Result<Text, Error> {
    // A line ending and a byte order mark are not part of the text, so they do not count against its limit.
    let bytes = stdin(2 * TEXT_BYTES + 8)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) if bytes.len() <= TEXT_BYTES => {
            Err(Error::new(ErrorKind::NotUtf8, "standard input is not UTF-8").hint("convert it to UTF-8"))
        }
        (text, ..) if bytes.len() > 2 * TEXT_BYTES + 8 => text.parse(),
        (text, ..) => text.trim_end_matches(['\r', '\n']).parse(),
    }
}

/// The ids of a list between commas, which may have spaces after them or one at its end.
pub fn ids(items: &[String]) -> Vec<Id> {
    items.iter().map(|item| item.trim()).filter(|item| !item.is_empty()).map(Id::from).collect()
}

/// Parses a `COLUMN=TEXT` argument.
pub fn column_and_text(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(column, text)| (column.to_owned(), text.to_owned()))
        .ok_or("write it as COLUMN=TEXT")
}

/// A duration such as `90s` or `1h30m`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}

/// A parser of the names in `values`.
pub fn named<T: Copy + Send + Sync + 'static>(
    values: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    named_with_aliases(values, Vec::new())
}

/// The same, which also takes the names in `aliases`. The help leaves those out.
pub fn named_with_aliases<T: Copy + Send + Sync + 'static>(
    mut values: Vec<(&'static str, T)>,
    aliases: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let shown = values.len();
    values.extend(aliases);
    let names =
        values.iter().enumerate().map(|(place, (name, _))| PossibleValue::new(name).hide(place >= shown));
    PossibleValuesParser::new(names).try_map(move |typed| {
        values.iter().find(|(name, _)| *name == typed).map(|(_, value)| *value).ok_or("not a possible value")
    })
}

/// A parser of the hosts' names.
pub fn host() -> impl TypedValueParser<Value = Host> {
    named(HOSTS.iter().map(|&host| (host.name(), host)).collect())
}
