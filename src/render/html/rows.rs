//! The two lists of rows: the open ones with what to do, and the whole tree with its filter.

use std::time::Duration;

use super::text::{self, advice, escaped, paragraph, words};
use crate::base::advice::{Advice, Call};
use crate::command::page::{Answer, Contents, Item, PageReport};
use crate::command::snapshot::Entry;
use crate::family::note::Usage;
use crate::markdown::read::status::Status;
use crate::render::board::no_children;
use crate::render::receipt::{self, SHELL_UNSEEN};

/// Past these depths the style sheet indents no further, so a row names its parent.
const DEEPEST_ON_A_PHONE: usize = 5;
const DEEPEST_ON_A_DESKTOP: usize = 10;

pub fn open_section(page: &Contents) -> String {
    const SHOWN: usize = 8;
    let item = |&at: &usize| {
        let entry = &page.items[at].entry;
        let row = &entry.row;
        format!(
            "<li class=\"{}\"><div><a class=\"id\" href=\"#row-{at}\">{}</a> {}</div>\n{}{}</li>\n",
            row.state,
            words(row.id.as_str()),
            standing(entry),
            brief_and_result(entry),
            next(entry),
        )
    };
    let items: Vec<String> = page.open.iter().map(item).collect();
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<section id=\"open\"><h2>Open, and what to do</h2>\n{}</section>\n",
        text::short_list(&items, SHOWN, &format!("{} more", items.len().saturating_sub(SHOWN)))
    )
}

/// A flat list with depths, since a browser's parser gives up on elements nested as deep as a family may be.
pub fn tree_section(page: &PageReport) -> String {
    let PageReport { heading, contents } = page;
    if contents.items.is_empty() {
        let hint = if heading.is_empty && heading.doubts.is_empty() {
            &no_children(&heading.voice)
        } else {
            "There is no row to list."
        };
        return format!(
            "<section><h2>Children</h2>\n<p class=\"quiet\">{}</p></section>\n",
            text::sentence(hint)
        );
    }
    let items: String = contents
        .items
        .iter()
        .enumerate()
        .map(|(at, item)| tree_item(at, item, !heading.doubts.is_empty()))
        .collect();
    format!(
        r##"<div id="children"><h2>Children</h2><a href="#timeline">Timeline</a></div>
<div id="controls" hidden>
<input id="filter" type="search" placeholder="Search (press /)" aria-label="Search ids, briefs and results">
<select id="status" aria-label="Filter by state"><option value="">Any state</option>{options}</select>
<button id="collapse" type="button">Collapse all</button><button id="expand" type="button">Expand all</button>
<span id="count" class="quiet" role="status"></span>
</div>
<ul id="tree">
{items}</ul>
"##,
        options = options(&contents.items),
    )
}

/// A choice for each status, state and flag that some row has, with the number of those rows.
fn options(items: &[Item]) -> String {
    let statuses = Status::KNOWN.map(Status::name).to_vec();
    let groups = [
        ("Status", statuses),
        ("State", text::states().map(|state| state.name()).collect()),
        ("Flag", FLAGS.map(|flag| flag.name).to_vec()),
    ];
    let kinds: Vec<Vec<&str>> = items.iter().map(|item| kinds(&item.entry)).collect();
    let mut html = String::new();
    for (label, names) in groups {
        let mut options = String::new();
        for name in names {
            let number = kinds.iter().filter(|kinds| kinds.contains(&name)).count();
            if number > 0 {
                options += &format!("<option value=\"{name}\">{name} ({number})</option>");
            }
        }
        if !options.is_empty() {
            html += &format!("<optgroup label=\"{label}\">{options}</optgroup>");
        }
    }
    html
}

struct Flag {
    name: &'static str,
    class: &'static str,
    holds: fn(&Entry) -> bool,
}

const FLAGS: [Flag; 5] = [
    Flag { name: "flagged", class: "urgent", holds: |entry| !entry.flags().is_empty() },
    Flag { name: "stale", class: "urgent", holds: |entry| entry.stale },
    Flag { name: "blocked", class: "urgent", holds: |entry| entry.is_blocked },
    Flag { name: "detached", class: "tag", holds: |entry| entry.row.detached },
    Flag { name: "folded", class: "tag", holds: |entry| entry.row.archived },
];

fn flags(entry: &Entry) -> impl Iterator<Item = &'static Flag> {
    FLAGS.iter().filter(move |flag| (flag.holds)(entry))
}

/// The filter's choices that show this row.
fn kinds(entry: &Entry) -> Vec<&'static str> {
    [entry.row.status.name(), entry.row.state.name()]
        .into_iter()
        .chain(flags(entry).map(|flag| flag.name))
        .collect()
}

/// A doubt anywhere in the family could hide an open row below this one.
fn tree_item(at: usize, item: &Item, is_in_doubt: bool) -> String {
    let (entry, row) = (&item.entry, &item.entry.row);
    let (mut toggle, mut tags) = ("<span></span>".to_owned(), standing(entry));
    if let Some(parent) = row.parent.as_ref().filter(|_| row.depth > DEEPEST_ON_A_PHONE) {
        let class = if row.depth > DEEPEST_ON_A_DESKTOP { "parent" } else { "parent indented" };
        tags += &format!(
            " <span class=\"tag {class}\">under <span dir=\"auto\">{}</span></span>",
            escaped(parent.as_str())
        );
    }
    if item.below > 0 {
        toggle = format!(
            "<button class=\"toggle\" type=\"button\" aria-expanded=\"true\" aria-label=\"Children of {}\"></button>",
            escaped(row.id.as_str())
        );
        let (class, open) = match (item.open_below, is_in_doubt) {
            (0, false) => ("tag", "0 open".to_owned()),
            (0, true) => ("urgent", "cannot tell if any is open".to_owned()),
            (open, false) => ("urgent", format!("{open} open")),
            (open, true) => ("urgent", format!("at least {open} open")),
        };
        tags += &format!(" <span class=\"{class} below\">{} below, {open}</span>", item.below);
    }

    let mut body = brief_and_result(entry);
    let facts: Vec<String> = item
        .cells
        .iter()
        .map(|(name, value)| format!("<span dir=\"auto\">{}</span>: {}", escaped(name), words(value)))
        .collect();
    if !facts.is_empty() {
        body += &format!("<p class=\"facts\">{}</p>", facts.join(" · "));
    }
    if let Some(changed) = entry.receipt.as_ref().and_then(receipt::changed) {
        body += &format!("<p class=\"facts\">changed: {} ({SHELL_UNSEEN})</p>", words(&changed));
    }
    body += &cost(&row.usage);
    body += &next(entry);
    for answer in &item.answers {
        body += &whole_answer(entry, answer);
    }
    format!(
        "<li id=\"row-{at}\" data-kinds=\"{kinds}\" aria-level=\"{depth}\" style=\"--depth:{depth}\">{toggle}\
         <div><span class=\"id\">{id}</span> {tags}</div>\n<div class=\"body\">{body}</div></li>\n",
        kinds = kinds(entry).join(" "),
        depth = row.depth,
        id = words(row.id.as_str()),
    )
}

/// The state, and what stands beside it.
fn standing(entry: &Entry) -> String {
    let row = &entry.row;
    let mut html = text::state(row.state);
    if let Some(remark) = &row.remark {
        html += &format!(" <span class=\"urgent\">{}</span>", words(remark));
    }
    if let Some(percent) = row.percent {
        html += &format!(
            " <span class=\"tag\"><progress max=\"100\" value=\"{percent}\"></progress> {percent}%</span>"
        );
    }
    if row.attempt > 1 {
        html += &format!(" <span class=\"tag\">attempt {}</span>", row.attempt);
    }
    for flag in entry.flags() {
        html += &format!(" <span class=\"urgent flag\">⚑ {}</span>", words(&receipt::flag(flag)));
    }
    for flag in flags(entry).filter(|flag| flag.name != "flagged") {
        html += &format!(" <span class=\"{}\">{}</span>", flag.class, flag.name);
    }
    // A stale row gives its silence in place of its running time, as it does in the terminal.
    let (label, seconds) = if entry.stale {
        ("silent for ", entry.silent_seconds)
    } else {
        ("", entry.elapsed_seconds.or(entry.age_seconds))
    };
    if let Some(seconds) = seconds.filter(|_| row.is_open()) {
        html +=
            &format!(" <span class=\"tag\">{label}{}</span>", text::duration(Duration::from_secs(seconds)));
    }
    html
}

fn brief_and_result(entry: &Entry) -> String {
    let mut html = paragraph("brief", &entry.row.brief);
    if let Some(result) = &entry.row.result {
        html += &paragraph("result", result);
    }
    html
}

fn cost(usage: &Usage) -> String {
    let figures = [
        usage.tokens.map(|tokens| text::amount(tokens, "token")),
        usage.duration_ms.map(|ms| text::duration(Duration::from_millis(ms))),
        usage.tool_calls.map(|calls| text::amount(calls, "tool call")),
        usage.model.as_deref().map(words),
    ];
    let figures: Vec<String> = figures.into_iter().flatten().collect();
    if figures.is_empty() {
        return String::new();
    }
    format!("<p class=\"facts cost\">{}</p>", figures.join(" · "))
}

fn whole_answer(entry: &Entry, answer: &Answer) -> String {
    let is_latest = answer.attempt == entry.row.attempt;
    let label =
        if is_latest { "Whole answer".to_owned() } else { format!("Answer of attempt {}", answer.attempt) };
    let contents = match &answer.text {
        Some(text) => format!("<pre>{}</pre>", escaped(text.trim_end())),
        None => {
            let mut why = Advice::words("The page has no room for it");
            if is_latest {
                why = why.and("; ").call(Call::on("show", &entry.row.id, "--result")).and(" prints it");
            }
            format!("<p class=\"facts\">{}.</p>", advice(&why))
        }
    };
    format!("<details class=\"answer\"><summary>{label}</summary>{contents}</details>")
}

fn next(entry: &Entry) -> String {
    entry
        .next
        .as_ref()
        .map(|next| format!("<p class=\"next\">Next: {}</p>", advice(next)))
        .unwrap_or_default()
}
