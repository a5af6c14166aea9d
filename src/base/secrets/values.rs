//! Finds the secrets that can only be recognised by what precedes them: `PASSWORD=…`, `Bearer …`, `--token …`, `mysql -p…`.
//!
//! `password: hunter2` and `password: must be longer` have the same form, and the second must stay readable. So the looser
//! the form, the more the value itself must look like a secret.

use std::ops::Range;

use super::{next_name, run_from};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Words that follow a secret's name in a sentence or in code, and are no secret.
const ORDINARY_WORDS: &str = "true false null none nil undefined yes no ok on off set unset empty missing required optional \
    invalid valid expired rotated removed string str flag option argument parameter is was are and or to in for from \
    with as the a an not now instead when if that which";

/// Programs that take a password after a short flag, and that flag.
const PASSWORD_FLAGS: [(&str, &str); 9] = [
    ("mysql", "-p"),
    ("mysqldump", "-p"),
    ("mysqladmin", "-p"),
    ("mariadb", "-p"),
    ("mongosh", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
];

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SecretKind {
    /// It can be any word.
    Password,
    /// It is long, and made by a machine. `token` and `key` also name much that is no secret.
    Token,
}

/// Adds the place of each such secret in `text` to `secrets`.
pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut at = 0;
    // The latest program on this line that takes a password.
    let mut program = None;
    while let Some(place) = next_name(text, at) {
        if text[at..place.start].contains(['\n', ';', '|', '&']) {
            program = None;
        }
        let name = &text[place.clone()];
        if name == "curl" || PASSWORD_FLAGS.iter().any(|(known, _)| *known == name) {
            program = Some(name);
        }
        let candidate = after_scheme(text, &place)
            .or_else(|| after_program_flag(text, &place, program?))
            .or_else(|| after_name(text, &place))
            .or_else(|| in_next_cell(text, &place));
        at = place.end;
        if let Some(Candidate { value, is_secret }) = candidate {
            // A short value that is no secret is searched again, since it may be a name itself, as in `token: PASSWORD=x`.
            // A long one is skipped, which keeps the search linear.
            if is_secret || value.len() > 64 {
                at = at.max(value.end);
            }
            if is_secret && !is_placeholder(&text[value.clone()]) {
                secrets.push(value);
            }
        }
    }
}

/// The value that follows a name, and whether it is taken for a secret.
struct Candidate {
    value: Range<usize>,
    is_secret: bool,
}

/// The credentials after the HTTP scheme at `name`, such as `Bearer`.
fn after_scheme(text: &str, name: &Range<usize>) -> Option<Candidate> {
    let is = |scheme: &str| text[name.clone()].eq_ignore_ascii_case(scheme);
    if !(is("bearer") || is("basic") || is("token")) || !text[name.end..].starts_with(' ') {
        return None;
    }
    let before = text[..name.start].trim_end_matches([' ', ':', '=', '"', '\'']).as_bytes();
    let header = b"authorization";
    let is_header = before[before.len().saturating_sub(header.len())..].eq_ignore_ascii_case(header);
    if !is_header && !is("bearer") {
        return None;
    }
    let value = value_at(text, run_from(text, name.end, |c| c == ' ').end);
    let word = &text[value.clone()];
    let is_secret =
        if is_header { word.len() >= 6 && word != "header" } else { word.len() >= 8 && !is_prose(word) };
    Some(Candidate { value, is_secret })
}

/// The password after the short flag at `flag`, if it is the one by which `program` takes a password.
fn after_program_flag(text: &str, flag: &Range<usize>, program: &str) -> Option<Candidate> {
    let word = &text[flag.clone()];
    let next_word = || value_at(text, run_from(text, flag.end, |c| c == ' ' || c == '=').end);
    if program == "curl" && matches!(word, "-u" | "--user") {
        let login = next_word();
        let colon = text[login.clone()].find(':');
        return Some(Candidate {
            value: login.start + colon.map_or(0, |at| at + 1)..login.end,
            is_secret: colon.is_some(),
        });
    }
    let (_, known) =
        PASSWORD_FLAGS.iter().find(|(name, known)| *name == program && word.starts_with(known))?;
    let mut value = value_at(text, flag.start + known.len());
    // After a lone `-p`, MySQL's programs ask for the password, and the next word is a database.
    if value.is_empty() && !program.starts_with("mysql") && program != "mariadb" {
        value = next_word();
    }
    Some(Candidate { is_secret: !text[value.clone()].starts_with('-'), value })
}

/// The value that is given to the variable, key or long flag at `place`, if its name is that of a secret.
fn after_name(text: &str, place: &Range<usize>) -> Option<Candidate> {
    let name = &text[place.clone()];
    // Skip the marks that close a name in quotes or in bold, and find the sign that assigns the value.
    let name_end = run_from(text, place.end, |c| QUOTES.contains(&c) || c == '*' || c == '\\').end;
    let sign_start = run_from(text, name_end, |c| c == ' ' || c == '\t').end;
    let sign = ["=>", ":=", "==", "::", "=", ":", "："]
        .into_iter()
        .find(|sign| text[sign_start..].starts_with(sign));
    let is_flag = sign.is_none() && name.starts_with("--") && name_end == place.end && sign_start > name_end;
    // A comparison or a path in code assigns nothing.
    if matches!(sign, Some("==" | "::")) || sign.is_none() && !is_flag {
        return None;
    }
    let kind = kind_of(name)?;
    let mut sign_end = sign_start + sign.map_or(0, str::len);
    // In `**Password:** value`, the bold ends after the sign.
    if text[sign_end..].starts_with("** ") {
        sign_end += 2;
    }
    let start = run_from(text, sign_end, |c| c == ' ' || c == '\t').end;
    let value = value_at(text, start);
    let word = &text[value.clone()];

    let is_quoted = value.start > start;
    // As in a shell, with no space on either side of the sign.
    let is_assignment = sign == Some("=") && start == name_end + 1;
    let is_variable = name.contains('_') || !name.contains(|c: char| c.is_ascii_lowercase());
    let ends_the_line = text[value.end..].chars().next().is_none_or(|c| c == '\n' || c == '\r');
    let is_secret = if kind == SecretKind::Token && word.len() < 8 && !(is_variable && is_assignment) {
        // Too short for a token, unless it is assigned to an environment variable.
        false
    } else if is_quoted || is_assignment {
        true
    } else if is_flag {
        !word.starts_with('-')
    } else if sign == Some("=") && sign_start == name_end || is_code(word) {
        // The first is a variable that is left empty, as in `PASSWORD= make`.
        false
    } else {
        // The loosest form, `name: word`. An ordinary word counts only as the whole value of a variable, as in YAML.
        !is_prose(word) || is_variable && ends_the_line
    };
    // A short number after a name such as `MAX_TOKEN` is a count.
    let is_count =
        kind == SecretKind::Token && word.len() < 8 && word.bytes().all(|byte| byte.is_ascii_digit());
    Some(Candidate { value, is_secret: is_secret && !is_count })
}

/// The cell after the one that holds only the secret's name at `place`, in a row of a table.
///
/// A header has the same form, as in `| password | status |`, so the value must be one word that is not prose.
fn in_next_cell(text: &str, place: &Range<usize>) -> Option<Candidate> {
    let is_padding = |c: char| matches!(c, ' ' | '*' | '`');
    let after = run_from(text, place.end, is_padding).end;
    if !text[after..].starts_with('|') || !text[..place.start].trim_end_matches(is_padding).ends_with('|') {
        return None;
    }
    let kind = kind_of(&text[place.clone()])?;
    let start = run_from(text, after + 1, is_padding).end;
    let value = run_from(text, start, |c| !c.is_whitespace() && !matches!(c, '|' | '`'));
    let word = &text[value.clone()];
    let rest = &text[run_from(text, value.end, is_padding).end..];
    let fills_its_cell = rest.is_empty() || rest.starts_with(['|', '\n', '\r']);
    let is_long_enough = word.len() >= if kind == SecretKind::Token { 8 } else { 6 };
    let is_secret = fills_its_cell && is_long_enough && !is_prose(word) && !is_code(word);
    Some(Candidate { value, is_secret })
}

/// What a name such as `DB_PASSWORD`, `apiKey` or `--client-secret` holds, if that is a secret.
fn kind_of(name: &str) -> Option<SecretKind> {
    const PASSWORDS: &str = "password passwd passphrase secret _pass _pwd";
    const TOKENS: &str = "token apikey api_key accesskey access_key secretkey secret_key privatekey private_key \
        accountkey secret_key_base credential credentials _auth";
    /// In capitals, `NAME_KEY` is a service's key, unless it is one of these.
    const OTHER_KEYS: &str =
        "cache_key public_key primary_key foreign_key sort_key partition_key idempotency_key";
    let plain = name.trim_end_matches('_').to_ascii_lowercase().replace('-', "_");
    let ends_with_any =
        |endings: &str| endings.split_ascii_whitespace().any(|ending| plain.ends_with(ending));
    // A lone `PWD` is the working directory, and a lone `PASS` a test's outcome.
    if ends_with_any(PASSWORDS) || name == "Pwd" {
        Some(SecretKind::Password)
    } else if ends_with_any(TOKENS) || name.ends_with("_KEY") && !ends_with_any(OTHER_KEYS) {
        Some(SecretKind::Token)
    } else {
        None
    }
}

/// The place of the value that starts at `start`: what is between its quotes, or else one word less its punctuation.
fn value_at(text: &str, start: usize) -> Range<usize> {
    // In JSON that is itself in a string, a quote has a backslash before it.
    let opening = start + usize::from(text[start..].starts_with("\\\""));
    if let Some(quote) = text[opening..].chars().next().filter(|c| QUOTES.contains(c)) {
        let inside = run_from(text, opening + 1, |c| c != quote && c != '\n');
        let words = &text[inside.clone()];
        // A quote before a space closes a string, as in `grep "PASSWORD=" .env`.
        let length = if words.starts_with([' ', ',', ')']) { 0 } else { words.trim_end_matches('\\').len() };
        return inside.start..inside.start + length;
    }
    let mut end = start;
    for (offset, c) in text[start..].char_indices() {
        let at = start + offset;
        // Whether another `name=` follows this character, as in a URL's query or a connection string.
        let starts_a_pair = || text[run_from(text, at + 1, super::is_name_char).end..].starts_with('=');
        if c.is_whitespace()
            || QUOTES.contains(&c)
            || matches!(c, '，' | '。')
            || matches!(c, '&' | ';') && starts_a_pair()
        {
            break;
        }
        end = at + c.len_utf8();
    }
    start..start + text[start..end].trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '\\']).len()
}

/// Whether `value` only stands for a secret, as `$PASSWORD`, `<token>` and `****` do, or says that there is none.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
            || is_prose(name)
    });
    is_variable
        || value.starts_with("{{")
        || value.starts_with('<') && value.ends_with('>')
        || !value.contains(char::is_alphanumeric)
        || ORDINARY_WORDS.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(value))
}

/// Whether `word` could be a word of a sentence: it has no digit, no symbol, and no capital after its first letter.
fn is_prose(word: &str) -> bool {
    let is_plain = |(at, c): (usize, char)| {
        c == '-'
            || c == '_'
            || c.is_alphabetic() && (at == 0 || !c.is_uppercase())
            || !c.is_ascii() && !c.is_alphanumeric()
    };
    (word.len() < 20 || !word.is_ascii()) && word.char_indices().all(is_plain)
}

/// Whether `word` is an expression, a type or a path, such as `env::var(…)`, `Option<String>` or `src/auth.rs`.
fn is_code(word: &str) -> bool {
    let is_path = |c: char| c.is_ascii_alphabetic() || matches!(c, '.' | '/' | '_' | '-');
    let name = &word[run_from(word, 0, |c| is_path(c) || c == ':' || c == '&')];
    word[name.len()..].starts_with(['(', '[', '<'])
        || name.contains('.') && (name == word || name.ends_with(':'))
}
