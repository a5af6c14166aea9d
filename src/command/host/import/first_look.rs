//! The screen with which `import` ends: what needs the user, where the tokens went, and what to run next.

use std::time::Duration;

use crate::base::error::Result;
use crate::command::overview::filter::Selection;
use crate::command::ps::PsArgs;
use crate::command::{Request, Workspace};
use crate::render::style::{BOLD, DIM, PLAIN, Styled, mark, mark_colour, pad};
use crate::render::usage::{screen_width, table};
use crate::render::{Terminal, receipt};
use crate::view::attention::Attention;
use crate::view::child::ChildView;
use crate::view::family::FamilyView;
use crate::view::usage::{GroupBy, UsageSummary};

/// How many children and how many types are named, so that all fits a screen.
const MOST_LINES: usize = 5;

/// The age past which the screen offers to dismiss what needs the user. The command that it gives says the same.
const OLD: Duration = Duration::from_hours(7 * 24);

/// What asks for the user, in the order of urgency, with the word that counts it.
const NEEDS: [(Attention, &str); 6] = [
    (Attention::Lost, "lost"),
    (Attention::Failed, "failed"),
    (Attention::Review, "to review"),
    (Attention::Stale, "stale"),
    (Attention::Unproven, "without a result"),
    (Attention::Flagged, "flagged"),
];

/// The project's families after an import.
pub struct FirstLook {
    /// The newest first, each with all its children.
    families: Vec<FamilyView>,
    is_everywhere: bool,
}

impl FirstLook {
    pub fn of(workspace: &Workspace, everywhere: bool) -> Result<Self> {
        let selection = Selection { all: true, everywhere, ..Selection::default() };
        let families = PsArgs { selection, ..PsArgs::default() }.run(workspace)?.families;
        Ok(Self { families, is_everywhere: everywhere })
    }

    pub fn text(&self, terminal: Terminal) -> String {
        let width = screen_width(terminal);
        let usage = table(&UsageSummary::of(&self.families, GroupBy::Type), MOST_LINES, width);
        format!("\n{}\n{usage}\n{}", self.needs(width), self.next_steps(width))
    }

    /// The children that need the user, those of the newest conversations first.
    fn needy(&self) -> impl Iterator<Item = &ChildView> {
        let children = self.families.iter().flat_map(|family| &family.children);
        children.filter(|child| NEEDS.iter().any(|(attention, _)| *attention == child.attention))
    }

    fn needs(&self, width: usize) -> String {
        let mut counts = Vec::new();
        let in_doubt = self.families.iter().filter(|family| family.is_in_doubt()).count();
        if in_doubt > 0 {
            counts.push(format!("{in_doubt} cannot tell"));
        }
        for (attention, word) in NEEDS {
            let number = self.needy().filter(|child| child.attention == attention).count();
            if number > 0 {
                counts.push(format!("{number} {word}"));
            }
        }
        if counts.is_empty() {
            return Styled::default().and(BOLD, "Nothing needs you").line();
        }
        let heading = Styled::default().and(BOLD, "Needs you: ").and(PLAIN, counts.join(" · "));
        let mut text = heading.cut(Some(width)).line();
        let named: Vec<&ChildView> = self.needy().take(MOST_LINES).collect();
        let id_width = named.iter().map(|child| child.short_id.chars().count()).max().unwrap_or(0);
        for child in &named {
            let why = receipt::flags(child.flags()).or_else(|| child.row.result.clone());
            let line = Styled::default()
                .and(mark_colour(child), format!("  {} ", mark(child)))
                .and(PLAIN, format!("{}  {}", pad(&child.short_id, id_width), child.row.brief))
                .and(DIM, why.map(|why| format!(" → {why}")).unwrap_or_default());
            text += &line.cut(Some(width)).line();
        }
        let others = self.needy().count() - named.len();
        if others > 0 {
            text += &Styled::default().and(DIM, format!("  and {others} more")).line();
        }
        text
    }

    fn next_steps(&self, width: usize) -> String {
        let everywhere = if self.is_everywhere { " --everywhere" } else { "" };
        let mut steps = vec![
            (format!("ps --all{everywhere}"), "each child and its result"),
            ("show ID".to_owned(), "one child in full"),
            (format!("usage --by week{everywhere}"), "or by model or conversation"),
        ];
        if !self.is_everywhere && self.needy().any(|child| child.age.is_some_and(|age| age > OLD)) {
            steps.push(("dismiss --older-than 7d --reason old".to_owned(), "lets the past rest"));
        }
        steps.push(("install".to_owned(), "records the children to come"));
        let command_width = steps.iter().map(|(command, _)| command.len()).max().unwrap_or(0);
        let mut text = Styled::default().and(BOLD, "Next").line();
        for (command, purpose) in steps {
            let line = Styled::default().and(PLAIN, format!("  famfile {}  ", pad(&command, command_width)));
            text += &line.and(DIM, purpose).cut(Some(width)).line();
        }
        text
    }
}
