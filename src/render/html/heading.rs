//! The top of the page: the verdict, the totals and the warnings.

use super::text::{self, sentence, words};
use crate::base::text::count;
use crate::command::gate::Totals;
use crate::command::page::{Contents, PageReport};
use crate::family::warning::Warning;

pub fn header(page: &PageReport) -> String {
    format!(
        r#"<header>
<h1>{title}</h1>
<p><strong id="verdict" class="{answer}">{headline}</strong> <span class="quiet">as of {now}</span></p>
<p id="totals" class="quiet">{totals}</p>
{warnings}</header>
"#,
        title = words(&page.heading.name),
        answer = page.heading.verdict.answer().name(),
        headline = page.heading.verdict,
        now = page.contents.now,
        totals = totals(page.heading.totals, &page.contents),
        warnings = warnings(&page.heading.warnings),
    )
}

/// The sum, and a sentence for each reason why it differs from the verdict or from the list of rows.
/// The sum of tokens says how many rows it covers, since a host need not give a figure.
fn totals(totals: Totals, contents: &Contents) -> String {
    let Totals { open, closed, failed, unknown, folded } = totals;
    let Contents { detached, unlisted, .. } = *contents;
    let mut parts = vec![format!("{open} open"), format!("{closed} closed")];
    for (number, word) in [(failed, "closed-failed"), (unknown, "of unknown status")] {
        if number > 0 {
            parts.push(format!("{number} {word}"));
        }
    }
    let mut text = format!("{}: {}.", count(open + closed + failed + unknown, "row"), parts.join(", "));
    if detached > 0 {
        text += &format!(" The verdict leaves out {}.", count(detached, "detached open row"));
    }
    if folded > unlisted {
        text += &format!(" The list includes {} from the archive.", count(folded - unlisted, "folded row"));
    }
    if unlisted > 0 {
        text += &format!(" The list lacks {} whose archive is missing.", count(unlisted, "folded row"));
    }
    if let Some(tokens) = contents.tokens {
        let rows = contents.items.iter().filter(|item| item.entry.row.usage.tokens.is_some()).count();
        text += &format!(" Hosts report {} for {}.", text::amount(tokens, "token"), count(rows, "row"));
    }
    if contents.withholds {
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
