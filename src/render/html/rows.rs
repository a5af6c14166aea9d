//! The two lists of rows: the open ones with what to do, and the whole tree with its filter.

use super::text;
use super::text::{advice, escaped, paragraph, words};
use crate::base::advice::{Advice, Call};
use crate::markdown::read::status::Status;
use crate::render::family::no_children;
use crate::render::receipt;
use crate::render::style::{has_flag_for_tick, mark};
use crate::render::words::long_duration;
use crate::view::attention::Attention;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;
use crate::view::page::{Page, PageAnswer, RowDetails};
use crate::view::row::RowView;

/// Past these depths the style sheet indents no further, so a row names its parent.
const DEEPEST_ON_A_PHONE: usize = 5;
const DEEPEST_ON_A_DESKTOP: usize = 10;

/// The list of the rows that are not closed, the most urgent first, each with its next step.
pub fn open_section(family: &FamilyView) -> String {
    const SHOWN: usize = 8;
    let mut open: Vec<(usize, &ChildView)> = family.children.iter().enumerate().collect();
    open.retain(|(_, child)| !child.row.status.is_closed());
    open.sort_by_key(|(_, child)| child.attention);
    let item = |(at, child): (usize, &ChildView)| {
        let row = &child.row;
        format!(
            "<li class=\"{}\"><div><a class=\"id\" href=\"#row-{at}\">{}</a> {}</div>\n{}{}</li>\n",
            row.state,
            words(row.id.as_str()),
            standing(child),
            brief_and_result(child),
            next(child),
        )
    };
    let items: Vec<String> = open.into_iter().map(item).collect();
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<section id=\"open\"><h2>Open, and what to do</h2>\n{}</section>\n",
        text::short_list(&items, SHOWN, &format!("{} more", items.len().saturating_sub(SHOWN)))
    )
}

/// The list of all rows. It is flat, with each row's depth as data, since a browser limits how deeply elements may
/// nest.
pub fn tree_section(page: &Page) -> String {
    let family = &page.family;
    if family.children.is_empty() {
        let hint = if family.is_empty() && family.doubts.is_empty() {
            &no_children(&family.call_style)
        } else {
            "There is no row to list."
        };
        return format!(
            "<section><h2>Children</h2>\n<p class=\"quiet\">{}</p></section>\n",
            text::sentence(hint)
        );
    }
    let items: String = page
        .rows()
        .enumerate()
        .map(|(at, (child, details))| tree_item(at, child, details, !family.doubts.is_empty()))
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
        options = options(&family.children),
    )
}

/// A choice for each status, state and flag that some row has, with the number of those rows.
fn options(children: &[ChildView]) -> String {
    let statuses = Status::KNOWN.map(Status::name).to_vec();
    let groups = [
        ("Status", statuses),
        ("State", text::states().map(|state| state.word()).collect()),
        ("Flag", TAGS.map(|flag| flag.name).to_vec()),
    ];
    let kinds: Vec<Vec<&str>> = children.iter().map(kinds).collect();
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

/// A word that is shown beside a row's state, and by which the list can be filtered.
struct Tag {
    name: &'static str,
    class: &'static str,
    holds: fn(&ChildView) -> bool,
}

const TAGS: [Tag; 6] = [
    Tag { name: "flagged", class: "urgent", holds: |child| !child.flags().is_empty() },
    Tag { name: "stale", class: "urgent", holds: |child| child.stale },
    Tag { name: "stuck", class: "urgent", holds: |child| child.attention == Attention::Stuck },
    Tag { name: "waiting", class: "tag", holds: |child| child.attention == Attention::Waiting },
    Tag { name: "detached", class: "tag", holds: |child| child.row.detached },
    Tag { name: "folded", class: "tag", holds: |child| child.row.archived },
];

fn flags(child: &ChildView) -> impl Iterator<Item = &'static Tag> {
    TAGS.iter().filter(move |flag| (flag.holds)(child))
}

/// The values of the filter under which this row is shown.
fn kinds(child: &ChildView) -> Vec<&'static str> {
    [child.row.status.name(), child.row.state.word()]
        .into_iter()
        .chain(flags(child).map(|flag| flag.name))
        .collect()
}

/// The list item of the row numbered `at`. If the family `is_in_doubt`, it does not claim that nothing is open below
/// the row.
fn tree_item(at: usize, child: &ChildView, details: &RowDetails, is_in_doubt: bool) -> String {
    let row = &child.row;
    let mut toggle = "<span></span>".to_owned();
    let mut tags = standing(child);
    if row.depth > DEEPEST_ON_A_PHONE
        && let Some(parent) = &row.parent
    {
        let class = if row.depth > DEEPEST_ON_A_DESKTOP { "parent" } else { "parent indented" };
        tags += &format!(
            " <span class=\"tag {class}\">under <span dir=\"auto\">{}</span></span>",
            escaped(parent.as_str())
        );
    }
    if details.descendants > 0 {
        toggle = format!(
            "<button class=\"toggle\" type=\"button\" aria-expanded=\"true\" aria-label=\"Children of {}\"></button>",
            escaped(row.id.as_str())
        );
        let (class, open) = match (details.open_descendants, is_in_doubt) {
            (0, false) => ("tag", "0 open".to_owned()),
            (0, true) => ("urgent", "cannot tell if any is open".to_owned()),
            (open, false) => ("urgent", format!("{open} open")),
            (open, true) => ("urgent", format!("at least {open} open")),
        };
        tags += &format!(" <span class=\"{class} below\">{} below, {open}</span>", details.descendants);
    }

    let mut body = brief_and_result(child);
    let facts: Vec<String> = details
        .cells
        .iter()
        .map(|(name, value)| format!("<span dir=\"auto\">{}</span>: {}", escaped(name), words(value)))
        .collect();
    if !facts.is_empty() {
        body += &format!("<p class=\"facts\">{}</p>", facts.join(" · "));
    }
    if let Some(changed) = child.receipt.as_ref().and_then(receipt::changed) {
        body += &format!("<p class=\"facts\">edited: {}</p>", words(&changed));
    }
    body += &cost(row);
    body += &next(child);
    for answer in &details.answers {
        body += &whole_answer(child, answer);
    }
    format!(
        "<li id=\"row-{at}\" data-kinds=\"{kinds}\" aria-level=\"{depth}\" style=\"--depth:{depth}\">{toggle}\
         <div><span class=\"id\">{id}</span> {tags}</div>\n<div class=\"body\">{body}</div></li>\n",
        kinds = kinds(child).join(" "),
        depth = row.depth,
        id = words(row.id.as_str()),
    )
}

/// The state, and what stands beside it.
fn standing(child: &ChildView) -> String {
    let row = &child.row;
    let mut html = if has_flag_for_tick(child) {
        format!("<span class=\"state flagged\">{} {}</span>", mark(child), row.state)
    } else {
        text::state(row.state)
    };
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
    for flag in child.flags() {
        html += &format!(" <span class=\"urgent flag\">⚑ {}</span>", words(&receipt::flag(flag)));
    }
    for flag in flags(child).filter(|flag| flag.name != "flagged") {
        html += &format!(" <span class=\"{}\">{}</span>", flag.class, flag.name);
    }
    if let Some(time) = child.listed_time() {
        let label = if child.stale { "for " } else { "" };
        html += &format!(" <span class=\"tag\">{label}{}</span>", long_duration(time));
    }
    html
}

fn brief_and_result(child: &ChildView) -> String {
    let mut html = paragraph("brief", &child.row.brief);
    if let Some(result) = &child.row.result {
        html += &paragraph("result", result);
    }
    html
}

fn cost(row: &RowView) -> String {
    let usage = &row.usage;
    let figures = [
        usage.tokens.map(|tokens| text::amount(tokens, "token")),
        usage.tool_calls.map(|calls| text::amount(calls, "tool call")),
        row.kind.as_deref().map(words),
        usage.model.as_deref().map(words),
    ];
    let figures: Vec<String> = figures.into_iter().flatten().collect();
    if figures.is_empty() {
        return String::new();
    }
    format!("<p class=\"facts cost\">{}</p>", figures.join(" · "))
}

fn whole_answer(child: &ChildView, answer: &PageAnswer) -> String {
    let is_latest = answer.attempt == child.row.attempt;
    let label =
        if is_latest { "Whole answer".to_owned() } else { format!("Answer of attempt {}", answer.attempt) };
    let contents = match &answer.text {
        Some(text) => format!("<pre>{}</pre>", escaped(text.trim_end())),
        None => {
            let mut why = Advice::words("The page has no room for it");
            if is_latest {
                why = why.and("; ").call(Call::on("show", &child.row.id, "--result")).and(" prints it");
            }
            format!("<p class=\"facts\">{}.</p>", advice(&why))
        }
    };
    format!("<details class=\"answer\"><summary>{label}</summary>{contents}</details>")
}

fn next(child: &ChildView) -> String {
    child
        .next
        .as_ref()
        .map(|next| format!("<p class=\"next\">Next: {}</p>", advice(next)))
        .unwrap_or_default()
}
