//! What a dry run would change, as a unified diff.

use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use crate::base::text::printable;
use crate::family::Family;
use crate::markdown::read::Document;
use crate::store::archive_path;
use crate::store::update::Update;

/// The diff from `old` to `new`, under the name `path` and without control characters.
pub fn unified(path: &Path, old: &str, new: &str) -> String {
    // Past this time the diff is still right, but may be longer than it need be.
    const TIMEOUT: Duration = Duration::from_millis(500);
    let name = path.display().to_string();
    let diff =
        TextDiff::configure().algorithm(similar::Algorithm::Patience).timeout(TIMEOUT).diff_lines(old, new);
    printable(&diff.unified_diff().header(&name, &name).to_string()).into_owned()
}

/// The changes to the family file at `path` and to its archive.
pub fn of_update(path: &Path, update: &Update) -> String {
    fn archive(family: &Family) -> &str {
        family.archive.document().map_or("", Document::text)
    }
    let mut diff = unified(path, update.before.text(), update.family.text());
    if !std::sync::Arc::ptr_eq(&update.before.archive, &update.family.archive) {
        diff += &unified(&archive_path(&update.real), archive(&update.before), archive(&update.family));
    }
    diff
}
