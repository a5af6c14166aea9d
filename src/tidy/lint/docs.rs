//! Generates the rules' documentation from their fields, for `lint --explain` and for `docs/rules.md`.
//!
//! A test compares that file with this module's output, so the two cannot differ.

use super::rule::{POINTS, Rule};
use super::rules::ALL;
use super::violation::Severity;
use crate::base::advice::Advice;

/// One rule, in Markdown.
pub fn explain(rule: &Rule) -> String {
    let Rule { name, point, finds, why, example, .. } = rule;
    let remedy = Advice::from(rule.remedy);
    let fix = if rule.has_fix() { ", has a fix" } else { "" };
    let doubt = if rule.is_doubt() { ", a doubt that cannot be silenced" } else { "" };
    let path =
        if example.path == "subagents.md" { String::new() } else { format!(", in `{}`", example.path) };
    let arguments = if example.arguments.is_empty() {
        String::new()
    } else {
        format!(", with `famfile lint {}`", example.arguments)
    };
    let beside: String = example.beside.iter().map(|(path, _)| format!(", beside `{path}`")).collect();
    // For a rule about git, these say which files it tracks in each example.
    let [tracked_before, tracked_after] = example
        .tracked
        .map(|files| files.map(|files| format!(", once `git add {files}` has run")))
        .unwrap_or_default();
    format!(
        "### {name}\n\nPoint {point}, {}{fix}{doubt}.\n\n{finds}\n\n{why}\n\nRemedy: {remedy}.\n\n\
         Before{path}{beside}{arguments}{tracked_before}:\n\n```text\n{}```\n\nAfter{tracked_after}:\n\n```text\n{}```\n",
        rule.severity.name(),
        example.before,
        example.after
    )
}

/// Every rule, under its point of the checklist.
pub fn page() -> String {
    let mut page = "# Lint rules\n\n<!-- Generated from src/tidy/lint/rules/. See CONTRIBUTING.md. -->\n\n\
                    `famfile lint --explain RULE` prints one of these. An example shows only the lines that matter.\n\
                    Errors are bold, and † marks a rule that has a fix.\n\n| Point | Rules |\n|---|---|\n"
        .to_owned();
    let rules_of = |number: usize| ALL.iter().filter(move |rule| rule.point == number);
    for (number, point) in (1..).zip(POINTS) {
        let links: Vec<String> = rules_of(number).map(|rule| link(rule)).collect();
        page += &format!("| {number}. {point} | {} |\n", links.join(", "));
    }
    for (number, point) in (1..).zip(POINTS) {
        page += &format!("\n## {number}. {point}\n");
        page.extend(rules_of(number).map(|rule| format!("\n{}", explain(rule))));
    }
    page
}

/// The link to `rule` in the page's table of contents.
fn link(rule: &Rule) -> String {
    let bold = if rule.severity == Severity::Error { "**" } else { "" };
    let dagger = if rule.has_fix() { "†" } else { "" };
    format!("{bold}[{0}](#{0}){bold}{dagger}", rule.name)
}
