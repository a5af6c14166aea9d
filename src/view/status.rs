//! `status`: the totals and the open children. Its size follows the open rows only.

use serde_json::json;

use super::check::headline;
use super::{Report, Scene, Tally, json, short_age, standing};
use crate::family::claims::Claims;
use crate::op::next::next;
use crate::text::shorten;

pub fn status(scene: &Scene<'_>, as_json: bool) -> Report {
    let family = &scene.family;
    let (verdict, tally) = (family.verdict(), Tally::of(family));
    let open = || family.all_rows().filter(|child| child.is_open());
    let claims = Claims::of(family);
    let next = |child| next(child, &claims, scene.is_stale(child));
    if as_json {
        let row = |child| {
            let mut row = json!(json::Row::from(child));
            row["age_seconds"] = json!(scene.age(child).map(|age| age.as_secs()));
            row["stale"] = json!(scene.is_stale(child));
            row["next"] = json!(next(child));
            row
        };
        return Report::json(&json!({
            "path": scene.path.to_string_lossy(),
            "title": family.title(),
            "verdict": verdict.answer().name(),
            "totals": tally,
            "open": open().map(row).collect::<Vec<_>>(),
            "doubts": json::doubts(&verdict.doubts),
        }));
    }
    let mut report = Report { warnings: scene.warnings(), ..Report::default() };
    report.line(format!("{}: {} — {tally}", scene.path.display(), headline(&verdict)));
    for child in open() {
        let age = scene.age(child).map(|age| format!(", {}", short_age(age))).unwrap_or_default();
        let stale = if scene.is_stale(child) { ", stale" } else { "" };
        report.line(format!(
            "  {} ({}{age}{stale}): {}",
            child.id(),
            standing(child),
            shorten(&child.brief(), 80)
        ));
        report.line(format!("    next: {}", next(child).unwrap_or_default()));
    }
    report
}
