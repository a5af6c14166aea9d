//! The texts in which OpenCode tells a parent how its child ended.

use crate::family::op::observe::{Activity, ChildActivity};
use crate::host::report::NO_ANSWER;

/// The errors that a call has when its child was stopped, and did not fail.
const CANCELLATIONS: [&str; 6] = [
    "Task cancelled",
    "Tool execution aborted",
    "Aborted",
    "Subagent cancelled",
    "Tool execution interrupted",
    "Tool execution was interrupted before V2 migration",
];

/// What version 2 gives a parent in place of an empty answer.
const EMPTY_ANSWER: &str = "Subagent completed without a text response.";

/// A child's result inside the tags that OpenCode puts around it. The text is not escaped.
///
/// Version 1 writes `<task id="…" state="…"><task_result>`, and version 2 writes `<subagent sessionID="…" state="…">`.
pub struct WrappedResult<'a> {
    pub child: &'a str,
    state: &'a str,
    pub text: &'a str,
}

impl<'a> WrappedResult<'a> {
    pub fn parse(output: &'a str) -> Option<Self> {
        let in_version_1 = output.strip_prefix("<task id=\"");
        let rest = in_version_1.or_else(|| output.strip_prefix("<subagent sessionID=\""))?;
        let (child, rest) = rest.split_once("\" state=\"")?;
        let (state, _) = rest.split_once('"')?;
        let (opening, closing) = match (in_version_1, state) {
            (Some(_), "error") => ("\n<task_error>\n", "\n</task_error>"),
            (Some(_), _) => ("\n<task_result>\n", "\n</task_result>"),
            (None, _) => ("\">\n", "\n</subagent>"),
        };
        let (_, body) = rest.split_once(opening)?;
        // An output that was cut short has lost its closing tag.
        let text = body.rsplit_once(closing).map_or(body, |(text, _)| text);
        Some(Self { child, state, text })
    }
}

/// The news in `text`, if it is the message by which OpenCode gives a parent the ending of a background child.
pub fn background_ending(text: &str) -> Option<ChildActivity> {
    let result = WrappedResult::parse(text)?;
    let activity = match result.state {
        "completed" => delivery(result.text),
        "error" => failure(result.text),
        "cancelled" => Activity::Cancelled(result.text.to_owned()),
        _ => return None,
    };
    Some(ChildActivity::of(result.child, activity))
}

/// What it means that a parent was given `answer`.
pub fn delivery(answer: &str) -> Activity {
    if answer.trim().is_empty() || answer == EMPTY_ANSWER {
        Activity::Partial(NO_ANSWER.to_owned())
    } else {
        Activity::Delivered(Some(answer.to_owned()))
    }
}

/// What it means that a spawn returned `error`.
pub fn failure(error: &str) -> Activity {
    let reason = match split_child_id(error) {
        Some((headline, _, "")) => headline,
        Some((_, _, cause)) => cause,
        None => error,
    };
    if CANCELLATIONS.contains(&reason) {
        Activity::Cancelled(reason.to_owned())
    } else {
        Activity::Failed(reason.to_owned())
    }
}

/// Splits an error such as `Subagent failed (sessionID: ID): CAUSE` into its headline, the id, and the cause, which may be empty.
pub fn split_child_id(error: &str) -> Option<(&str, &str, &str)> {
    let (headline, rest) = error.split_once(" (")?;
    let rest = rest.strip_prefix("task_id: ").or_else(|| rest.strip_prefix("sessionID: "))?;
    let (id, cause) = rest.split_once(')')?;
    Some((headline, id, cause.trim_start_matches([':', ' '])))
}

/// The description of a child whose session has `title`. Version 1 adds ` (@AGENT subagent)` to it.
pub fn brief_in_title(title: &str) -> &str {
    let without_agent = title.strip_suffix(" subagent)").and_then(|rest| rest.rsplit_once(" (@"));
    without_agent.map_or(title, |(description, _)| description)
}
