//! Makes a family fit to show to other people, for `report`, the page and the diagram.
//!
//! Secrets are masked whoever typed them, the home folder is written as `~`, and files outside the project are only counted.
//! It works on a report's data, so that no renderer can shorten a text first, and JSON is covered too.

use std::path::Path;

use serde_json::Value;

use super::gate::PlacedDoubt;
use super::receipts::Summary;
use super::row::Row;
use super::snapshot::{Entry, Heading};
use crate::base::advice::Advice;
use crate::base::names::with_slashes;
use crate::base::secrets::mask;
use crate::base::text::count;
use crate::family::receipt::Flag;
use crate::family::warning::Warning;
use crate::store::fs;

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

    pub fn advice(&self, advice: &mut Advice) {
        advice.change_texts(|text| self.text(text));
    }

    pub fn doubt(&self, doubt: &mut PlacedDoubt) {
        self.text(&mut doubt.message);
        self.advice(&mut doubt.remedy);
    }

    pub fn heading(&self, heading: &mut Heading) {
        self.text(&mut heading.name);
        heading.title.iter_mut().for_each(|title| self.text(title));
        heading.doubts.iter_mut().for_each(|doubt| self.doubt(doubt));
        for warning in &mut heading.warnings {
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

    pub fn entry(&self, entry: &mut Entry) {
        let Row { brief, result, remark, role, worker, artifact, assigned_reviewer, owns, extra, .. } =
            &mut entry.row;
        let optional = [result, remark, role, worker, artifact, assigned_reviewer].into_iter().flatten();
        optional.chain([brief]).chain(owns).for_each(|text| self.text(text));
        for (name, value) in extra {
            if let Value::String(text) = value {
                self.cell(name, text);
            }
        }
        entry.next.iter_mut().for_each(|next| self.advice(next));
        entry.receipt.iter_mut().for_each(count_outside_files);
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

fn count_outside_files(summary: &mut Summary) {
    summary.files_outside = take_outside_files(&mut summary.files);
    for flag in &mut summary.flags {
        if let Flag::Overlap(files) | Flag::OutsideClaim(files) = flag {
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
