//! `tree`: the family as a picture in text.

use super::check::headline;
use super::{Report, Scene, Tally, standing};
use crate::family::Child;
use crate::text::shorten;

pub fn tree(scene: &Scene<'_>) -> Report {
    let family = &scene.family;
    let mut report = Report { warnings: scene.warnings(), ..Report::default() };
    report.line(format!(
        "{}: {} — {}",
        family.title().unwrap_or("family".into()),
        headline(&family.verdict()),
        Tally::of(family)
    ));
    let rows: Vec<Child<'_>> = family.rows().collect();
    for (&child, branch) in rows.iter().zip(branches(&rows)) {
        report.line(format!("{branch}{} ({}): {}", child.id(), standing(child), shorten(&child.brief(), 80)));
    }
    report
}

/// The lines to the left of each of `rows`, which come in tree order.
fn branches(rows: &[Child<'_>]) -> Vec<String> {
    // Read from the bottom, a line runs at each depth that has had a row since the last shallower one.
    let mut runs: Vec<bool> = Vec::new();
    let mut branches = Vec::with_capacity(rows.len());
    for child in rows.iter().rev() {
        runs.resize(child.depth(), false);
        let Some((has_sibling, above)) = runs.split_last_mut() else { continue };
        let stems = above.iter().map(|&runs| if runs { "│  " } else { "   " });
        branches.push(stems.chain([if *has_sibling { "├─ " } else { "└─ " }]).collect());
        *has_sibling = true;
    }
    branches.reverse();
    branches
}
