//! Lint rules for what every family file must have: a table, a title, and the fields `Parent (you)` and `Last updated`.
//!
//! The fixes leave a person's own task list alone, since those additions would turn it into a family.

use super::rewrite::{change, respell};
use crate::base::advice::{Advice, Remedy};
use crate::base::error::Result;
use crate::family::{Family, fold};
use crate::markdown::edit::Edit;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::section::{FileKind, Topic};
use crate::markdown::write::{Changes, head};
use crate::tidy::lint::LintInput;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Violation};

pub static MISSING_TABLE: Rule = Rule {
    point: 2,
    finds: "A family file, or an empty one, with no table that has an id, a status and one more known column. \
            Also a `subagents.md` whose family stands inside a code fence, or whose table lacks such a column.",
    why: "With no table there is no telling whether there are no children or their rows were lost.",
    example: Example::of(
        "# Sub-agent family — Release\n",
        "| id | spawned_at | brief | status | result_summary |\n|---|---|---|---|---|\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::MissingTable),
    ..Rule::doubt(DoubtCause::MissingTable)
};

pub static MISSING_TITLE: Rule = Rule {
    name: "missing-title",
    point: 2,
    finds: "A family whose title is not `# Sub-agent family — NAME`. The fix keeps the words of another title as the name.",
    why: "The title tells an agent, and famfile, what the file is.",
    remedy: Remedy::words("start the file with `# Sub-agent family — NAME`"),
    example: Example::of(
        "# Release\n\n**Parent (you)**: thread-1\n",
        "# Sub-agent family — Release\n\n**Parent (you)**: thread-1\n",
    ),
    check: |input| {
        if input.document.title.is_some() || !has_a_head(input) {
            return Vec::new();
        }
        vec![
            Violation::of_file("the file has no family title")
                .with_fix_if(!is_a_board(input), FixTarget::File),
        ]
    },
    fix: Some(add_title),
    ..Rule::WARNING
};

/// Whether the file is enough of a family to ask for a title and fields. Otherwise `missing-table` says all that matters.
fn has_a_head(input: &LintInput<'_>) -> bool {
    !input.document.is_blank() && !input.document.is_foreign()
}

/// Whether the file is someone's own task list under another name. With a title or a field it would count as a family,
/// and later writes would fold its closed rows away.
fn is_a_board(input: &LintInput<'_>) -> bool {
    let has_another_name =
        input.context.is_some_and(|context| !context.citation.to_lowercase().ends_with("subagents.md"));
    has_another_name && !fold::is_automatic(input.document)
}

/// The name to write into a missing title or parent field.
fn name(input: &LintInput<'_>) -> String {
    input.context.map_or("untitled", |context| &context.name).to_owned()
}

/// Puts the standard words in front of an existing title, or else adds a title.
fn add_title(input: &LintInput<'_>, _: &[FixTarget]) -> Result<Family> {
    let first = input
        .document
        .sections
        .get(1)
        .filter(|section| section.topic == Topic::Other)
        .and_then(|section| section.heading);
    let edit = match first.filter(|heading| heading.level == 1 && !heading.words.is_empty()) {
        Some(heading) => Edit::insert(heading.words.start(), format!("{} — ", FileKind::Family.title())),
        None => {
            head::set_title(input.document, &input.family.thread().map_or_else(|| name(input), String::from))
        }
    };
    respell(input, vec![edit])
}

const REQUIRED: [FieldLabel; 2] = [FieldLabel::Parent, FieldLabel::LastUpdated];

pub static MISSING_FIELD: Rule = Rule {
    name: "missing-field",
    point: 2,
    finds: "No `Parent (you)` or no `Last updated` above the first table. The fix writes the folder's name and the present time. \
            Also a `Review` or an `Epoch` whose value cannot be read, and so counts as missing.",
    why: "They say whose children these are and how fresh the file is, and a time of day takes its date from `Last updated`.",
    remedy: Remedy::words("add the field below the title"),
    example: Example::of(
        "**Last updated**: 2026-03-10\n",
        "**Parent (you)**: project\n**Last updated**: 2026-03-10\n",
    ),
    check: missing_fields,
    fix: Some(|input, missing| {
        let value = |label| {
            if label == FieldLabel::Parent { head::word(&name(input)) } else { input.now.to_string() }
        };
        let labels = REQUIRED.into_iter().filter(|&label| missing.contains(&FixTarget::Field(label)));
        change(
            input,
            Changes { fields: labels.map(|label| (label, value(label))).collect(), ..Changes::default() },
        )
    }),
    ..Rule::WARNING
};

fn missing_fields(input: &LintInput<'_>) -> Vec<Violation> {
    let document = input.document;
    let missing = REQUIRED.into_iter().filter(|&label| document.field(label).is_none() && has_a_head(input));
    let missing = missing.map(|label| {
        Violation::of_file(format!("the field `{}` is missing", label.name()))
            .with_fix_if(!is_a_board(input), FixTarget::Field(label))
    });
    let is_epoch = document.field(FieldLabel::Epoch).is_some_and(|epoch| epoch.parse::<u32>().is_ok());
    // Each optional field, whether its value was understood, and what to do if not.
    let optional = [
        (FieldLabel::Review, document.requires_review(), "write `required`, or delete the field"),
        (FieldLabel::Epoch, is_epoch, "write a whole number"),
    ];
    let unread = optional.into_iter().filter_map(|(label, is_read, remedy)| {
        if is_read {
            return None;
        }
        let field = document.fields.get(label)?;
        Some(Violation {
            remedy: Some(Advice::words(remedy)),
            ..Violation::at(field.line.number, field.rest, format!("this `{}` has no effect", label.name()))
        })
    });
    missing.chain(unread).collect()
}
