//! `import`: what was found, and what to run next.

use crate::base::text::{count, some_of};
use crate::command::host::import::{Counts, Imported, Unplaced};
use crate::render::{Output, Render, Terminal};

impl Render for Imported {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        for host in &self.unsupported {
            output.line(format!("{host} cannot be imported; its hooks record children from now on"));
        }
        if let Some(first) = self.old_layouts.first() {
            let files = count(self.old_layouts.len(), "transcript");
            output.line(format!(
                "children have no receipts in {files} of an old layout, such as {}",
                first.display()
            ));
        }
        for Unplaced { folder, threads } in &self.unplaced {
            let sessions = count(threads.len(), "session");
            output.line(format!(
                "left out {sessions} from {}, which is gone: {}",
                folder.display(),
                some_of(threads)
            ));
        }
        if !self.unplaced.is_empty() {
            output.line("if one is this project's, run `famfile import --thread ID`");
        }
        for found in self.conversations.iter().filter(|found| !found.unrecognised.is_empty()) {
            let children = some_of(&found.unrecognised);
            output.line(format!(
                "{}: left open, with a transcript that famfile does not recognise: {children}",
                found.thread
            ));
        }
        let everywhere = if self.is_everywhere { " --everywhere" } else { "" };
        if self.conversations.is_empty() {
            let place = if self.is_everywhere { "" } else { " in this project" };
            output.line(format!("found no past conversation with children{place}"));
            output.line("next: `famfile install` records those to come");
            return output;
        }
        output.line(format!(
            "found {} with {}",
            count(self.conversations.len(), "conversation"),
            found(self.totals, self.is_dry)
        ));
        output.line(done(self.totals, self.is_dry));
        if !self.is_dry {
            output.line(format!(
                "next: `famfile ps --all{everywhere}` shows them, and `famfile install` records those to come"
            ));
        }
        output
    }
}

fn children(number: usize) -> String {
    format!("{number} {}", if number == 1 { "child" } else { "children" })
}

fn found(Counts { children: all, open, failed, flagged, .. }: Counts, is_dry: bool) -> String {
    let flagged = if is_dry { String::new() } else { format!(", {flagged} flagged") };
    format!("{}: {open} open, {failed} failed{flagged}", children(all))
}

fn done(Counts { added, updated, .. }: Counts, is_dry: bool) -> String {
    match (added + updated, is_dry) {
        (0, _) => "nothing is new".to_owned(),
        (_, true) => format!("would add {} and update {updated}", count(added, "row")),
        (_, false) => format!("added {} and updated {updated}", count(added, "row")),
    }
}
