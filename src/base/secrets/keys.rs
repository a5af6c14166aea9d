//! Finds the secrets that can be recognised by their own shape: API keys, private keys, and passwords in URLs.
//!
//! Each search adds byte ranges of the text to a list. A word counts only with a known prefix, never for looking random.

use std::ops::Range;

use super::{is_name_char, next_name, run_from};

/// The starts of keys that no ordinary word has.
const PREFIXES: &str = "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ \
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- \
    AIza GOCSPX- pypi-AgE dckr_pat_ dop_v1_ doo_v1_ shpat_ shpss_ shpca_ lin_api_ sntrys_ sntryu_ glsa_ PMAK- ATATT3 \
    AGE-SECRET-KEY-1 sb_secret_";

/// The starts of keys that an ordinary name can have too, as `sk-learn` and `npm_config` do. A long run of letters and
/// digits must follow.
const SHORT_PREFIXES: &str = "sk- npm_ hf_ gsk_ xai- pplx- r8_ nvapi- sbp_ ntn_ secret_ tvly- pul- dapi";

/// The starts of keys that have dots in them. `eyJ` is how every JSON Web Token begins.
const DOTTED_PREFIXES: &str = "eyJ SG. ya29. hvs.";

/// Addresses whose path is the secret.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];

/// Adds the place of each such secret in `text` to `secrets`.
pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    find_keys(text, secrets);
    find_private_keys(text, secrets);
    find_in_urls(text, secrets);
}

/// Finds the API keys, by looking at each word of letters, digits, `_`, `-` and dots.
fn find_keys(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while let Some(name) = next_name(text, at) {
        let dotted = run_from(text, name.start, |c| is_name_char(c) || c == '.');
        at = dotted.end;
        let word = text[dotted].trim_end_matches('.');
        if let Some(key) = key_in(word) {
            secrets.push(name.start + key.start..name.start + key.end);
        }
    }
}

/// The place of the first key in `word`, which has only letters, digits, `_`, `-` and dots.
fn key_in(word: &str) -> Option<Range<usize>> {
    const SHORTEST: usize = 16;
    /// Only this far into a word is a key looked for, which keeps the search linear.
    const LATEST_START: usize = 64;
    // A key can follow a flag or a label, as in `--key-`. It can also follow the `n` or `t` that is left of `\n` or `\t`.
    let can_start_key =
        |&start: &usize| matches!(&word[..start], "" | "n" | "t") || word[..start].ends_with(['-', '_', '.']);
    let last_start = word.len().checked_sub(SHORTEST)?.min(LATEST_START);
    for start in (0..=last_start).filter(can_start_key) {
        if is_dotted_key(&word[start..]) {
            return Some(start..word.len());
        }
        let undotted = run_from(word, start, is_name_char);
        if undotted.len() >= SHORTEST && is_key(&word[undotted.clone()]) {
            return Some(undotted);
        }
    }
    None
}

fn is_key(word: &str) -> bool {
    let is_aws_key = ["AKIA", "ASIA"].iter().any(|prefix| word.starts_with(prefix))
        && word.len() >= 20
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    is_aws_key
        || after_prefix(word, PREFIXES).is_some_and(|rest| rest.len() >= 10)
        || after_prefix(word, SHORT_PREFIXES).is_some_and(has_long_run)
}

fn is_dotted_key(word: &str) -> bool {
    after_prefix(word, DOTTED_PREFIXES).is_some_and(has_long_run) && word.contains('.')
}

/// What follows in `word`, if it starts with one of the space-separated `prefixes`.
fn after_prefix<'a>(word: &'a str, prefixes: &str) -> Option<&'a str> {
    prefixes.split_ascii_whitespace().find_map(|prefix| word.strip_prefix(prefix))
}

/// Whether `text` has 16 or more letters and digits in a row, and those are not just a long lower-case word.
fn has_long_run(text: &str) -> bool {
    text.split(['-', '_', '.'])
        .any(|run| run.len() >= 16 && !run.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Finds the body of each private key in the PEM form, even one whose end has been cut off.
fn find_private_keys(text: &str, secrets: &mut Vec<Range<usize>>) {
    const BEGIN: &str = "-----BEGIN ";
    const DASHES: &str = "-----";
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=' | '\\');
    for (start, _) in text.match_indices(BEGIN) {
        let label = run_from(text, start + BEGIN.len(), |c| c.is_ascii_uppercase() || c == ' ');
        if !text[label.clone()].contains("PRIVATE KEY") || !text[label.end..].starts_with(DASHES) {
            continue;
        }
        let start = run_from(text, label.end + DASHES.len(), char::is_whitespace).end;
        let rest = &text[start..];
        let body = &rest[..rest.find(DASHES).unwrap_or(rest.len())];
        let length = if rest[body.len()..].starts_with("-----END") {
            body.trim_end().len()
        } else {
            // The key has no end mark, so it goes on for as long as its lines look like Base64.
            let lines = body.split_inclusive(char::is_whitespace);
            let is_of_key =
                |line: &&str| line.trim().is_empty() || line.len() > 16 && line.trim().chars().all(is_base64);
            body[..lines.take_while(is_of_key).map(str::len).sum()].trim_end().len()
        };
        if length >= 16 {
            secrets.push(start..start + length);
        }
    }
}

fn find_in_urls(text: &str, secrets: &mut Vec<Range<usize>>) {
    const MARK: &str = "://";
    let starts: Vec<usize> = text.match_indices(MARK).map(|(at, _)| at + MARK.len()).collect();
    // Each URL ends at the next one at the latest, so that no text is scanned twice.
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    for (start, limit) in starts.iter().copied().zip(limits) {
        let url = run_from(&text[..limit], start, |c| !c.is_whitespace() && !matches!(c, '"' | '`'));
        if let Some(secret) = secret_in_url(&text[url]) {
            secrets.push(start + secret.start..start + secret.end);
        }
    }
}

/// The place of the secret in `url`, which is given without its scheme.
fn secret_in_url(url: &str) -> Option<Range<usize>> {
    if let Some(webhook) = WEBHOOKS.iter().find(|webhook| url.starts_with(**webhook)) {
        return Some(run_from(url, webhook.len(), |c| is_name_char(c) || c == '/'))
            .filter(|path| path.len() >= 16);
    }
    // The password is between the colon and the `@` of `user:password@host`.
    let authority = &url[..url.find('/').unwrap_or(url.len())];
    let start = authority.find(':')? + 1;
    let end = match authority.rfind('@') {
        Some(end) => end,
        // What follows the colon is a port, or part of an IPv6 address.
        None if authority[start..].bytes().all(|byte| byte.is_ascii_digit()) || url.starts_with('[') => {
            return None;
        }
        // People leave a slash in a password unescaped. It then runs to the last `@` before the path.
        None => {
            let first = url.find('@')?;
            let path = url[first..].find('/').map_or(url.len(), |at| first + at);
            url[..path].rfind('@')?
        }
    };
    let password = url.get(start..end)?;
    (!super::values::is_placeholder(password)).then_some(start..end)
}
