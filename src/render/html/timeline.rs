//! The timeline: a lane for each attempt. Marks carry their times, and the style sheet places them on the scale
//! that the section gives, so that the script can rescale by changing two numbers.

use super::text;
use super::text::{escaped, words};
use crate::base::text::shorten;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::render::style::glyph;
use crate::render::words::{event_line, long_duration};
use crate::view::page::{AttemptLane, Page, RowDetails, StateSpan};
use crate::view::row::RowView;

pub fn section(page: &Page) -> String {
    if page.details.is_empty() {
        return String::new();
    }
    let stretches =
        || page.details.iter().flat_map(|details| &details.attempts).flat_map(|attempt| &attempt.stretches);
    let start = stretches().map(|stretch| stretch.from).min().unwrap_or(page.now);
    let end = stretches().map(|stretch| stretch.to).max().unwrap_or(page.now);
    let mut legend = String::new();
    for state in text::states() {
        if stretches().any(|stretch| stretch.state == state) {
            legend += &text::state(state);
        }
    }
    if stretches().any(|stretch| stretch.is_inferred) {
        legend += "<span><i class=\"inferred\"></i> as the file says; the history has no time for it</span>";
    }
    let tracks: String = page.rows().map(|(child, details)| track(&child.row, details, start)).collect();
    format!(
        r#"<section id="timeline" data-origin="{origin}" style="--start:0;--span:{span}"><h2>Timeline</h2>
<p class="legend">{legend}</p>
<p id="range" class="quiet">{start} to {end}</p>
<div id="axis" aria-hidden="true"><div id="ticks"></div></div>
{tracks}</section>
"#,
        origin = start.seconds(),
        span = start.age(end).as_secs().max(1),
    )
}

/// A row's name and lanes, which open to its events in words.
fn track(row: &RowView, details: &RowDetails, origin: Timestamp) -> String {
    let mut lanes: String = details.attempts.iter().map(|attempt| lane(details, attempt, origin)).collect();
    if lanes.is_empty() {
        lanes = format!("<span class=\"untimed\">{} with no time recorded</span>", text::state(row.state));
    }
    let mut events: String =
        details.events.iter().map(|event| format!("<li>{}</li>", escaped(&event_line(event)))).collect();
    if events.is_empty() {
        events += "<li>The history has nothing on this row. Commands and hooks write it, and hand edits do not.</li>";
    }
    format!(
        "<details><summary><span class=\"name\"><span class=\"id\">{}</span> <small>{}</small></span>\
         <span class=\"lanes\">{lanes}</span></summary><ul>{events}</ul></details>\n",
        words(row.id.as_str()),
        words(&shorten(&row.brief, 80)),
    )
}

/// The marks and the duration of one attempt. Times are in seconds from `origin`.
fn lane(details: &RowDetails, attempt: &AttemptLane, origin: Timestamp) -> String {
    let marks: String = attempt.stretches.iter().map(|stretch| mark(stretch, origin)).collect();
    let has_number = details.attempts.len() > 1 || attempt.number > 1;
    let number = if has_number { format!("#{}: ", attempt.number) } else { String::new() };
    let duration = match (attempt.duration(), attempt.stretches.last()) {
        (Some(duration), _) => long_duration(duration),
        (None, Some(last)) if last.state == State::Allocated => "not started".to_owned(),
        (None, _) => "not timed".to_owned(),
    };
    format!("<span class=\"lane\">{marks}</span><span class=\"duration\">{number}{duration}</span>")
}

/// A bar for an open state, and the state's own sign for an ending.
fn mark(stretch: &StateSpan, origin: Timestamp) -> String {
    let StateSpan { state, from, to, is_inferred } = *stretch;
    let (shape, sign) = if stretch.is_ending() { ("ending", glyph(state)) } else { ("bar", "") };
    let title = match (is_inferred, stretch.is_ending()) {
        (true, _) => format!("{state} at some time from {from}"),
        (false, true) => format!("{state} at {from}"),
        (false, false) => format!("{state} for {} from {from}", long_duration(from.age(to))),
    };
    format!(
        "<i class=\"{shape} {state}{}\" style=\"--from:{};--to:{}\" role=\"img\" title=\"{title}\">{sign}</i>",
        if is_inferred { " inferred" } else { "" },
        origin.age(from).as_secs(),
        origin.age(to).as_secs(),
    )
}
