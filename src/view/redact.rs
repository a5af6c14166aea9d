//! Makes a family fit to show to other people, for `report`, the page and the diagram.
//!
//! Secrets are masked whoever typed them, the home folder is written as `~`, and files outside the project are only counted.
//! It works on a report's data, so that no renderer can shorten a text first, and JSON is covered too.

use std::path::Path;

use serde_json::Value;

use super::child::ChildView;
use super::family::FamilyView;
use super::gate::PlacedDoubt;
use super::receipts::ReceiptSummary;
use super::row::RowView;
use super::snapshot::Snapshot;
use crate::base::advice::Advice;
use crate::base::names::with_slashes;
use crate::base::secrets::mask;
use crate::base::text::count;
use crate::family::receipt::Flag;
use crate::family::warning::Warning;
use crate::store::fs;

/// The view of the family in `snapshot` for other people. It keeps a title that was made of a prompt only if `is_full`.
pub fn for_others(snapshot: &Snapshot, mut family: FamilyView, is_full: bool) -> FamilyView {
    if !is_full && snapshot.has_private_title() {
        family.title = None;
    }
    Redactor::new().family(&mut family);
    family
}

pub struct Redactor {
    /// Each spelling of the home folder, the longest first.
    homes: Vec<String>,
}

impl Redactor {
    pub fn new() -> Self {
        let mut homes = Vec::new();
        if let Some(home) = std::env::home_dir().filter(|home| home.parent().is_some()) {
            for path in [fs::canonical(&home), home] {
                let path = path.to_string_lossy().trim_end_matches(['/', '\\']).to_owned();
                homes.extend([with_slashes(&path), path]);
            }
        }
        homes.sort_by_key(|home| std::cmp::Reverse(home.len()));
        homes.dedup();
        Self { homes }
    }

    pub fn text(&self, text: &mut String) {
        *text = self.homes.iter().fold(mask(text).into_owned(), |text, home| with_tilde(&text, home));
    }

    fn advice(&self, advice: &mut Advice) {
        advice.change_texts(|text| self.text(text));
    }

    fn doubt(&self, doubt: &mut PlacedDoubt) {
        self.text(&mut doubt.message);
        self.advice(&mut doubt.remedy);
    }

    /// Redacts `family` and its children.
    pub fn family(&self, family: &mut FamilyView) {
        let mut path = family.path.to_string_lossy().into_owned();
        self.text(&mut path);
        family.path = path.into();
        for name in [&mut family.title, &mut family.thread, &mut family.parent_thread].into_iter().flatten() {
            self.text(name);
        }
        family.error.iter_mut().for_each(|error| self.text(&mut error.message));
        family.doubts.iter_mut().for_each(|doubt| self.doubt(doubt));
        family.children.iter_mut().for_each(|child| self.child(child));
        for warning in &mut family.warnings {
            match warning {
                Warning::Doubt { message, remedy, .. } => {
                    self.text(message);
                    self.advice(remedy);
                }
                Warning::MoreDoubts { advice, .. } => self.advice(advice),
                _ => {}
            }
        }
    }

    fn child(&self, child: &mut ChildView) {
        let RowView { brief, result, remark, role, worker, artifact, assigned_reviewer, owns, extra, .. } =
            &mut child.row;
        let optional = [result, remark, role, worker, artifact, assigned_reviewer].into_iter().flatten();
        optional.chain([brief]).chain(owns).for_each(|text| self.text(text));
        for (name, value) in extra {
            if let Value::String(text) = value {
                self.cell(name, text);
            }
        }
        child.row.kind.iter_mut().chain(&mut child.answer).for_each(|text| self.text(text));
        child.next.iter_mut().for_each(|next| self.advice(next));
        child.receipt.iter_mut().for_each(count_outside_files);
    }

    /// The `text` of a cell in the column `name`, which may be what marks it as a secret.
    pub fn cell(&self, name: &str, text: &mut String) {
        let label = format!("{name}: \"");
        if let Some(masked) = mask(&format!("{label}{text}\"")).strip_prefix(&label) {
            *text = masked.strip_suffix('"').unwrap_or(masked).to_owned();
        }
        self.text(text);
    }
}

/// `text` with `~` wherever a path starts with the folder `home`.
fn with_tilde(text: &str, home: &str) -> String {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut changed = String::with_capacity(text.len());
    let mut done = 0;
    for (start, _) in text.match_indices(home) {
        let end = start + home.len();
        if !text[..start].ends_with(is_of_name)
            && !text[end..].trim_start_matches('.').starts_with(is_of_name)
        {
            changed.push_str(&text[done..start]);
            changed.push('~');
            done = end;
        }
    }
    changed + &text[done..]
}

fn count_outside_files(summary: &mut ReceiptSummary) {
    summary.files_outside = take_outside_files(&mut summary.files);
    for flag in &mut summary.flags {
        if let Flag::Overlap { files, .. } | Flag::OutsideClaim(files) = flag {
            let outside = take_outside_files(files);
            if outside > 0 {
                files.push(outside_the_project(outside));
            }
        }
    }
}

/// Takes the files outside the project out of `files`, and gives their number. A receipt names the others from its root.
fn take_outside_files(files: &mut Vec<String>) -> usize {
    let is_outside = |file: &mut String| {
        let has_drive = file.get(1..3).is_some_and(|mark| mark == ":/" || mark == ":\\");
        has_drive || file.starts_with(['/', '\\', '~']) || Path::new(file).starts_with("..")
    };
    files.extract_if(.., is_outside).count()
}

/// The words that stand for `number` files outside the project.
pub fn outside_the_project(number: usize) -> String {
    format!("{} outside the project", count(number, "file"))
}
