//! Lint rules on where a family file is. Each thread must have one file, in the place where famfile looks for it.

use crate::base::advice::Remedy;
use crate::tidy::lint::rule::{Example, Rule};

/// This rule has no check, since it is about two files. The `lint` command reports it once it has read them all.
pub static DUPLICATE_FAMILY: Rule = Rule {
    name: "duplicate-family",
    point: 1,
    finds: "Two linted files that name the same parent thread.",
    why: "An agent reads one of them, and the children in the other are forgotten.",
    remedy: Remedy::words("move the rows into one file, or correct the parent"),
    example: Example {
        arguments: ".",
        beside: &[("old/subagents.md", "| a | 09:00 | Audit | closed | Clean |\n")],
        ..Example::of(
            "**Parent (you)**: thread-1\n**Last updated**: 2026-03-10\n",
            "**Parent (you)**: thread-2\n**Last updated**: 2026-03-10\n",
        )
    },
    ..Rule::WARNING
};

pub static MISPLACED_FILE: Rule = Rule {
    name: "misplaced-file",
    point: 1,
    finds: "A family in one thread's folder that names another thread as its parent.",
    why: "`--thread` and hooks find a family by its folder, so they would write to the wrong one.",
    remedy: Remedy::words("move the file to its thread's folder, or correct the parent"),
    example: Example {
        path: ".famfile/thread-2/subagents.md",
        arguments: ".",
        ..Example::of(
            "**Parent (you)**: thread-1\n**Last updated**: 2026-03-10\n",
            "**Parent (you)**: thread-2\n**Last updated**: 2026-03-10\n",
        )
    },
    check: |input| {
        let folder = input.context.and_then(|context| context.thread.as_deref());
        let (Some(folder), Some(thread)) = (folder, input.family.thread()) else { return Vec::new() };
        if folder == thread {
            return Vec::new();
        }
        Vec::from_iter(input.at_parent(format!("the family of `{thread}` is in the folder of `{folder}`")))
    },
    ..Rule::WARNING
};
