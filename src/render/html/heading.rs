//! The top of the page: the verdict, the totals and the warnings.

use super::text;
use super::text::{sentence, words};
use crate::base::text::count;
use crate::family::warning::Warning;
use crate::view::gate::StatusTotals;
use crate::view::page::Page;

pub fn header(page: &Page) -> String {
    format!(
        r#"<header>
<h1>{title}</h1>
<p><strong id="verdict" class="{answer}{failures}">{headline}</strong> <span class="quiet">as of {now}</span></p>
<p id="totals" class="quiet">{totals}</p>
{warnings}</header>
"#,
        title = words(&page.family.public_name()),
        answer = page.family.verdict.answer().name(),
        failures = if page.family.verdict.strict_objections().is_some() { " imperfect" } else { "" },
        headline = page.family.verdict,
        now = page.now,
        totals = totals(page),
        warnings = warnings(&page.family.warnings),
    )
}

/// The sum, and a sentence for each reason why it differs from the verdict or from the list of rows.
/// The sum of tokens says how many rows it covers, since a host need not give a figure.
fn totals(page: &Page) -> String {
    let StatusTotals { open, closed, failed, unknown, folded } = page.family.totals;
    let unlisted = page.unlisted;
    let detached = page.family.children.iter().filter(|child| child.row.detached).count();
    let mut parts = vec![format!("{open} open"), format!("{closed} closed")];
    for (number, word) in [(failed, "closed-failed"), (unknown, "of unknown status")] {
        if number > 0 {
            parts.push(format!("{number} {word}"));
        }
    }
    let mut text = format!("{}: {}.", count(page.family.totals.rows(), "row"), parts.join(", "));
    if detached > 0 {
        text += &format!(" The verdict leaves out {}.", count(detached, "detached open row"));
    }
    if folded > unlisted {
        text += &format!(" The list includes {} from the archive.", count(folded - unlisted, "folded row"));
    }
    if unlisted > 0 {
        text += &format!(" The list lacks {} whose archive is missing.", count(unlisted, "folded row"));
    }
    if let Some(tokens) = page.family.tokens {
        let rows = page.family.children.iter().filter(|child| child.row.usage.tokens.is_some()).count();
        text += &format!(" Hosts report {} for {}.", text::amount(tokens, "token"), count(rows, "row"));
    }
    if page.withholds {
        text += " Whole answers, replaced text and a title made of a prompt are left out; <code>--full</code> adds them.";
    }
    text
}

fn warnings(warnings: &[Warning]) -> String {
    const SHOWN: usize = 2;
    let items: Vec<String> =
        warnings.iter().map(|warning| format!("<li>{}</li>", sentence(&warning.to_string()))).collect();
    if items.is_empty() {
        return String::new();
    }
    format!("<div id=\"warnings\">{}</div>\n", text::short_list(&items, SHOWN, "More warnings"))
}
