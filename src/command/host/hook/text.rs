//! `hook`: the words for the user and for the model, which the host's adapter then puts in their places.

use serde_json::json;

use super::report::{HookReport, RowChange, StartContext, StopVerdict};
use crate::base::shell::quote;
use crate::base::text::{printable, shorten, some_of};
use crate::family::event::Action;
use crate::host::hook_event::HookReply;
use crate::markdown::read::status::State;
use crate::render::{Output, Render, Terminal, receipt};
use crate::view::row::RowView;

impl Render for HookReport {
    fn render(&self, _: Terminal) -> Output {
        let twin = self.twin.as_ref().map(|twin| {
            format!(
                "famfile: {} has the same brief as {}, which is still open. Is this the same work twice?",
                twin.child, twin.twin
            )
        });
        let words = HookReply {
            message: message(self),
            context: self
                .context
                .as_ref()
                .map(context)
                .into_iter()
                .chain(twin)
                .chain(flagged(self))
                .reduce(|all, next| all + "\n" + &next),
            block: self.verdict.as_ref().and_then(block),
            refusal: self
                .refusal
                .as_ref()
                .map(|reason| format!("famfile: this sub-agent was not started: {reason}.")),
        };
        let reply = match self.host {
            Some(host) => host.reply(&self.event, &words),
            None => Some(json!({"systemMessage": words.message})),
        };
        reply.map(|reply| Output::json(&reply)).unwrap_or_default()
    }
}

/// The one line in which the model is told what is amiss with the results that it has just been given.
fn flagged(hooked: &HookReport) -> Option<String> {
    if !hooked.tells_flags {
        return None;
    }
    let flagged =
        |change: &RowChange| Some(format!("{} ({})", change.row.id, receipt::flags(&change.flags)?));
    let rows: Vec<String> = hooked.changes.iter().filter_map(flagged).collect();
    (!rows.is_empty()).then(|| format!("famfile: check before you rely on {}.", rows.join(", ")))
}

/// The lines for the user: each change, any warning, and the verdict at a stop. `None` if there is nothing to say.
fn message(hooked: &HookReport) -> Option<String> {
    let mut lines: Vec<String> =
        hooked.changes.iter().map(|change| change_line(change, hooked.is_dry)).collect();
    if let Some(last) = lines.last_mut() {
        *last += &format!(" ({} open)", hooked.open);
        if hooked.verdict.is_none()
            && !hooked.is_dry
            && let Some(phrase) = &hooked.closing_phrase
        {
            *last += &format!("; {phrase}");
        }
    }
    lines.extend(hooked.warnings.iter().map(ToString::to_string));
    if let Some(failure) = &hooked.failure {
        lines.push(format!("nothing was recorded: {failure}"));
    }
    if let Some(verdict) = &hooked.verdict {
        let is_unrecorded = hooked.failure.is_some() || (hooked.is_dry && !hooked.changes.is_empty());
        lines.push(verdict_line(verdict, is_unrecorded));
    }
    lines.extend(hooked.created.iter().map(|(path, text)| format!("created {path}\n\n{}", text.trim_end())));
    let lines: Vec<String> = lines.iter().map(|line| format!("famfile: {}", printable(line))).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn change_line(RowChange { action, row, flags }: &RowChange, is_dry: bool) -> String {
    let id = &row.id;
    let brief = shorten(&row.brief, 60);
    if row.state != State::Running {
        let result = shorten(row.result.as_deref().unwrap_or_default(), 80);
        let flags = receipt::flags(flags).map(|flags| format!(" ⚑ {flags}")).unwrap_or_default();
        return format!(
            "{id} {} {}: {brief} → {result}{flags}",
            if is_dry { "would be" } else { "is" },
            row.state
        );
    }
    let (done, to_do) = match action {
        Action::Retry => ("resumed", "would resume"),
        Action::Update => ("named", "would name"),
        Action::Start => ("started", "would start"),
        Action::Reconcile => ("found", "would find"),
        _ => ("spawned", "would add"),
    };
    format!("{} {id}: {brief}", if is_dry { to_do } else { done })
}

fn listed(rows: &[RowView]) -> String {
    let items: Vec<String> =
        rows.iter().map(|row| format!("{} ({}: {})", row.id, row.state, shorten(&row.brief, 40))).collect();
    some_of(&items)
}

/// The verdict at a stop, with the open and the failed children. If this event `is_unrecorded`, the file may lack a
/// child, so it is not called closed.
fn verdict_line(verdict: &StopVerdict, is_unrecorded: bool) -> String {
    let checked = &verdict.checked;
    let mut line = if is_unrecorded && checked.verdict.is_closed() {
        "cannot tell, since this event was not recorded".to_owned()
    } else {
        checked.verdict.to_string()
    };
    if let Some(doubt) = checked.doubts.first() {
        line += &format!(" ({doubt})");
    }
    for (label, rows) in [(": ", &checked.open), ("; failed: ", &verdict.failed)] {
        if !rows.is_empty() {
            line += &format!("{label}{}", listed(rows));
        }
    }
    line
}

/// Why the agent is held back at its stop, if it is.
fn block(verdict: &StopVerdict) -> Option<String> {
    let path = quote(&verdict.checked.path.to_string_lossy()).to_string();
    let status = format!("famfile status --file {path}");
    if verdict.unwatched.is_empty() {
        let why = match verdict.checked.vanished.as_slice() {
            [] => format!(
                "Some events of your sub-agents could not be saved, so one may be open. `{status}` says why."
            ),
            ids => format!(
                "These sub-agents are still open, though their rows are gone: {}. `famfile check --file {path}` says what to do.",
                some_of(ids)
            ),
        };
        return verdict.waits_for_queue.then_some(why);
    }
    let open = listed(&verdict.unwatched);
    Some(format!("These sub-agents are still open: {open}. `{status}` gives the next safe action for each."))
}

/// What the model is told of famfile at the start of a conversation.
fn context(context: &StartContext) -> String {
    let mut text =
        format!("famfile's hooks record your sub-agents in {}; do not record spawns yourself.", context.path);
    if !context.is_exported {
        text += " Give famfile commands that path with --file.";
    }
    if let Some(thread) = &context.thread {
        text += &format!(" Its MCP tools take the thread {thread}.");
    }
    text += " To run a planned row, start the sub-agent's description (else its prompt) with [ID], or use ID as its task name; \
             do not `start` it yourself. The spawn can be refused if the row is running, its inputs are not accepted \
             or its claims are held.";
    if let Some(digest) = &context.digest {
        text += &format!("\n{digest}");
    }
    text
}
