//! Lays a report out as Markdown: what went wrong first, and no more than fits a job's summary.

use super::{JobReport, lines};
use crate::base::text::count;
use crate::render::shared_advice::SharedAdvice;
use crate::render::{Output, Render, Terminal, receipt};
use crate::view::attention::Attention;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;

/// The room that is kept for the sentence on what was left out, and for the heading after it.
const RESERVED_BYTES: usize = 320;

/// The bytes that are left.
struct ByteBudget(usize);

impl ByteBudget {
    fn takes(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}

/// The parts of one family that fit in the report so far. `rows` and `answers` have an entry for each of its rows.
struct FamilySection<'a> {
    family: &'a FamilyView,
    head: Option<String>,
    rows: Vec<Option<String>>,
    answers: Vec<Option<String>>,
}

fn is_success(row: &ChildView) -> bool {
    row.attention == Attention::Nothing
}

impl<'a> FamilySection<'a> {
    fn of(family: &'a FamilyView) -> Self {
        let places = vec![None; family.children.len()];
        Self { family, head: None, rows: places.clone(), answers: places }
    }

    /// Adds the rows that are successes, or those that are not. It gives the number that found no room.
    fn add_rows(&mut self, successes: bool, room: &mut ByteBudget) -> usize {
        let head = lines::head(self.family);
        let mut left_out = 0;
        for (row, place) in
            self.family.children.iter().zip(&mut self.rows).filter(|(row, _)| is_success(row) == successes)
        {
            let line = lines::table_row(row);
            if room.takes(line.len() + if self.head.is_none() { head.len() } else { 0 }) {
                self.head.get_or_insert_with(|| head.clone());
                *place = Some(line);
            } else {
                left_out += 1;
            }
        }
        left_out
    }

    /// The same for their answers. One whose row was left out is left out too.
    fn add_answers(&mut self, successes: bool, room: &mut ByteBudget) -> usize {
        let mut left_out = 0;
        for (at, row) in
            self.family.children.iter().enumerate().filter(|(_, row)| is_success(row) == successes)
        {
            match lines::answer(row) {
                Some(answer) if self.rows[at].is_some() && room.takes(answer.len()) => {
                    self.answers[at] = Some(answer)
                }
                answer => left_out += usize::from(answer.is_some()),
            }
        }
        left_out
    }
}

impl Render for JobReport {
    fn render(&self, _: Terminal) -> Output {
        let mut text = opening(self);
        let mut room = ByteBudget(self.max_bytes.saturating_sub(text.len() + RESERVED_BYTES));
        let concerns = concerns(&self.families);
        let all_concerns = concerns.len();
        let concerns: Vec<String> = concerns.into_iter().take_while(|line| room.takes(line.len())).collect();
        let mut sections: Vec<FamilySection<'_>> = self.families.iter().map(FamilySection::of).collect();
        sections.sort_by_key(|section| section.family.children.iter().all(is_success));
        let mut left_out = vec![(all_concerns - concerns.len(), "item", " for a person")];
        for (successes, whose) in [(false, " of children that need a look"), (true, " of successes")] {
            // A short success must not take the room that a longer row of a failure did not find.
            if successes && left_out.iter().any(|(number, noun, _)| *number > 0 && *noun != "answer") {
                room = ByteBudget(0);
            }
            left_out.push((
                sections.iter_mut().map(|section| section.add_rows(successes, &mut room)).sum(),
                "row",
                whose,
            ));
            left_out.push((
                sections.iter_mut().map(|section| section.add_answers(successes, &mut room)).sum(),
                "answer",
                whose,
            ));
        }
        let left_out = left_out.into_iter().filter(|(number, ..)| *number > 0);
        let left_out: Vec<String> =
            left_out.map(|(number, noun, whose)| count(number, noun) + whose).collect();
        if !left_out.is_empty() {
            text += &format!(
                "\nTo stay within {} bytes, this leaves out {}.\n",
                self.max_bytes,
                left_out.join(", ")
            );
        }
        if !concerns.is_empty() {
            text += "\n## Needs a person\n\n";
            text.extend(concerns);
        }
        for FamilySection { head, rows, answers, .. } in sections {
            text.extend([head].into_iter().chain(rows).chain(answers).flatten());
        }
        Output::text(text)
    }
}

/// The list of what needs a person, the most urgent first, and after that the next steps that many children share.
fn concerns(families: &[FamilyView]) -> Vec<String> {
    let children = families.iter().flat_map(|family| &family.children);
    let shared = SharedAdvice::among(children.filter(|child| !is_success(child)));
    let mut items = Vec::new();
    for family in families {
        items.extend(lines::concerns(family, families.len() == 1, &shared));
    }
    items.sort_by_key(|(urgency, _)| *urgency);
    items.into_iter().map(|(_, line)| line).chain(lines::shared_steps(&shared)).collect()
}

/// The verdict, and the totals.
fn opening(report: &JobReport) -> String {
    let recent = if report.is_filtered { "recent " } else { "" };
    if report.families.is_empty() {
        return format!(
            "# Sub-agents: cannot tell\n\nThere is no {recent}family. `famfile import` adds past conversations.\n"
        );
    }
    let sum = |of: fn(&FamilyView) -> usize| report.families.iter().map(of).sum::<usize>();
    let open = sum(|family| family.totals.open);
    let closed = sum(|family| family.totals.closed);
    let failed = sum(|family| family.totals.failed);
    let flagged = sum(|family| family.children.iter().filter(|row| !row.flags().is_empty()).count());
    let flags = if flagged > 0 { format!(", {flagged} flagged") } else { String::new() };
    let tokens = receipt::total_tokens(&report.families);
    format!(
        "# Sub-agents: {}{flags}\n\n{}: {open} open, {closed} closed, {failed} closed-failed{}\n",
        report.verdict,
        count(report.families.len(), &format!("{recent}conversation")),
        tokens.map(|tokens| format!(" · {tokens}")).unwrap_or_default(),
    )
}
