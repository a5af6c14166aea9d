//! Paths as `file:` URIs, and back.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::base::names::with_slashes;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The file on this machine that `uri` names, if it names one.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let path = ["///", "//localhost/"].iter().find_map(|host| rest.strip_prefix(host));
    Some(match path {
        // On Windows the path starts with its drive, and `//server/share` is a path as it is.
        Some(path) if cfg!(windows) => path.into(),
        Some(path) => Path::new("/").join(path),
        None if cfg!(windows) || !rest.starts_with("//") => rest.as_ref().into(),
        None => return None,
    })
}

pub fn of_path(path: &Path) -> Option<String> {
    let path = with_slashes(path.to_str()?.trim_start_matches(r"\\?\"));
    let lead = if path.starts_with("//") {
        // A Windows share, whose server is the URI's host.
        ""
    } else if path.starts_with('/') {
        "//"
    } else {
        // A Windows drive.
        "///"
    };
    Some(format!("file:{lead}{}", utf8_percent_encode(&path, ESCAPED)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_comes_back_from_its_uri() {
        let (path, uri) = if cfg!(windows) {
            (r"C:\a b\字#.md", "file:///C:/a%20b/%E5%AD%97%23.md")
        } else {
            ("/a b/字#.md", "file:///a%20b/%E5%AD%97%23.md")
        };
        assert_eq!(of_path(Path::new(path)), Some(uri.into()));
        assert_eq!(to_path(uri), Some(path.into()));
        assert_eq!(to_path("untitled:one"), None);
    }
}
