//! `check`: the gate's answer.

use super::{Output, Render, Terminal};
use crate::base::text::{count, shorten, some_of};
use crate::command::check::Checked;
use crate::command::overview::check_all::AllChecked;
use crate::family::verdict::Gate;

/// Why `--strict` refuses a gate that is closed, to follow its answer.
fn refusal(gate: Gate, is_strict: bool) -> String {
    match gate.strict_objections() {
        Some(objections) if is_strict && gate.is_closed() => format!(", but --strict refuses {objections}"),
        _ => String::new(),
    }
}

impl Render for AllChecked {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        let recent = if self.is_filtered { "recent " } else { "" };
        if self.families.is_empty() {
            output.line(if self.verdict.is_closed() {
                format!("no {recent}family, so no child is on record")
            } else {
                format!("cannot tell: there is no {recent}family; run `famfile import` first, or pass --allow-missing if no child was started")
            });
            return output;
        }
        let noun = if self.families.len() == 1 { "family" } else { "families" };
        let refusal = refusal(self.verdict, self.is_strict);
        output.line(format!("{} {recent}{noun}: {}{refusal}", self.families.len(), self.verdict));
        for family in &self.families {
            let name = &family.name;
            for doubt in &family.checked.doubts {
                output.line(format!("  {name}: {doubt}"));
            }
            for (entry, next) in &family.holding {
                let row = &entry.row;
                let result = row
                    .result
                    .as_ref()
                    .map(|result| format!(" → {}", shorten(result, 80)))
                    .unwrap_or_default();
                output.line(format!(
                    "  {name}: {} ({}): {}{result}; next: {next}",
                    row.id,
                    row.standing(),
                    shorten(&row.brief, 80)
                ));
            }
            if family.checked.unlisted_failures > 0 {
                let rows = count(family.checked.unlisted_failures, "folded row");
                output.line(format!("  {name}: {rows} failed, and the archive is missing"));
            }
        }
        output
    }
}

impl Render for Checked {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        let scope = self.under.as_ref().map(|id| format!(" under {id}")).unwrap_or_default();
        let refusal = refusal(self.verdict, self.is_strict);
        output.line(format!("{}: {}{scope}{refusal}", self.path.display(), self.verdict));
        for doubt in &self.doubts {
            output.line(format!("  {doubt}"));
        }
        for row in &self.open {
            output.line(format!("  {} ({}): {}", row.id, row.standing(), shorten(&row.brief, 80)));
        }
        let failed = self.failed.iter().map(|row| row.id.clone()).collect();
        for (word, ids) in [
            ("detached", &self.detached),
            ("failed", &failed),
            ("cancelled", &self.cancelled),
            ("no plain success", &self.unproven),
        ] {
            if !ids.is_empty() {
                output.line(format!("{word}: {}", some_of(ids)));
            }
        }
        if self.unlisted_failures > 0 {
            output.line(format!(
                "failed: {} whose archive is missing",
                count(self.unlisted_failures, "folded row")
            ));
        }
        output
    }
}
