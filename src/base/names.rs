//! Turns ids into file names, and bytes into short digests.
//!
//! An id comes from a user or a host. The name made from it must stay inside its folder, be valid on every system, and differ
//! from that of every other id even where case is ignored.

use sha2::{Digest, Sha256};

/// The folder of threads' families in a project's root.
pub const ROOT_NAME: &str = ".famfile";

/// A path with `/` between its parts. Windows takes that too, and no shell there reads it as an escape.
pub fn with_slashes(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The first twelve hex digits of the SHA-256 of `bytes`. Files hold these digests, so their form must not change.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

/// A name of only ASCII letters, digits, `_` and `-`: the start of `text`, and then its digest to make the name unique.
pub fn plain_name(text: &str) -> String {
    const KEPT: usize = 40;
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let start: String = words.collect::<Vec<_>>().join("-").chars().take(KEPT).collect();
    let start = start.trim_matches(['-', '_']);
    format!("{}-{}", if start.is_empty() { "id" } else { start }, fingerprint(text))
}

/// Whether a thread's or a run's id can name a file without leaving its folder.
pub fn is_safe_name(id: &str) -> bool {
    !id.is_empty()
        && !id.starts_with(['.', '-'])
        && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
        && !(cfg!(windows) && (id.ends_with('.') || is_device_name(id)))
}

/// A file name, without an extension, that only `id` has. That is `id` itself if it is short, lower-case and safe.
pub fn file_stem(id: &str) -> String {
    const LONGEST: usize = 64;
    let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if is_plain && (1..=LONGEST).contains(&id.len()) && !is_device_name(id) {
        id.to_owned()
    } else {
        plain_name(id)
    }
}

/// Whether Windows takes a file of this name, with any extension, for a device.
fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    match stem.as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [port @ .., b'0'..=b'9'] => port == b"com" || port == b"lpt",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_stay_apart_where_case_is_ignored_and_name_no_device() {
        let names =
            ["a", "A", "con", "COM1", "a:b", "a?b", "../a", "a."].map(|id| file_stem(id).to_lowercase());
        for (at, name) in names.iter().enumerate() {
            assert!(!names[..at].contains(name) && !is_device_name(name), "{name}");
            assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'), "{name}");
        }
    }
}
