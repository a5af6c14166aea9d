//! `show`: one child in full.

use super::style::{column_width, pad};
use super::{Report, Scene, json, short_age, standing};
use crate::error::Result;
use crate::family::Child;
use crate::sheet::column::Column;
use crate::sheet::id::Id;
use crate::text::some_of;

pub fn show(scene: &Scene<'_>, id: &Id, result_only: bool, as_json: bool) -> Result<Report> {
    let child = scene.family.require(id).map_err(|error| error.in_file(scene.path))?;
    let mut report = if as_json { Report::json(&json::Row::from(child)) } else { Report::default() };
    report.warnings = scene.warnings();
    if as_json {
        return Ok(report);
    }
    if result_only {
        report.line(
            child.result().unwrap_or_else(|| format!("{id} is {} and has no result", child.state()).into()),
        );
        return Ok(report);
    }
    report.line(format!("{id}: {}", child.brief()));
    let facts = facts(scene, child);
    let width = column_width(facts.iter().map(|(name, _)| name));
    for (name, value) in facts {
        report.line(format!("  {}  {value}", pad(name, width)));
    }
    Ok(report)
}

fn facts<'a>(scene: &Scene<'_>, child: Child<'a>) -> Vec<(&'a str, String)> {
    let age = scene.age(child).map(|age| format!(" ({} ago)", short_age(age))).unwrap_or_default();
    let children: Vec<&Id> =
        child.descendants().filter(|row| row.parent() == Some(child)).map(Child::id).collect();
    let file = if child.is_archived() {
        scene.family.archive.name.clone()
    } else {
        scene.path.display().to_string()
    };
    let optional = |column: Column| child.optional(&column).map(String::from);
    let known = [
        ("state", Some(format!("{} ({})", standing(child), child.status()))),
        ("result", child.result().map(String::from)),
        ("parent", child.parent_id().map(Id::to_string)),
        ("children", (!children.is_empty()).then(|| some_of(&children))),
        ("spawned", optional(Column::Spawned).map(|cell| cell + &age)),
        ("role", optional(Column::Role)),
        ("worker", optional(Column::Worker)),
        ("after", optional(Column::After)),
        ("owns", optional(Column::Owns)),
        ("artifact", optional(Column::Artifact)),
    ];
    let known = known.into_iter().filter_map(|(name, value)| Some((name, value?)));
    known
        .chain(child.extra().map(|(name, text)| (name, text.into_owned())))
        .chain([("line", format!("{file}:{}", child.line()))])
        .collect()
}
