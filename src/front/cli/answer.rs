//! Runs a request, and makes of its report what is to be printed.

use crate::base::error::Error;
pub use crate::command::invocation::Response as Answer;
use crate::command::{Report, Request, Workspace};
use crate::render::{Output, Render, Terminal};

/// The workspace, and the form in which its reports are wanted.
pub struct Front {
    pub workspace: Workspace,
    pub as_json: bool,
}

impl Front {
    pub fn answer<R: Request<Report: Render>>(&self, request: R) -> Result<Answer, Error> {
        self.answer_as(request, |report| report.render(terminal()))
    }

    /// As [`Self::answer`], for a report that has several forms for people.
    pub fn answer_as<R: Request<Report: Report>>(
        &self,
        request: R,
        render: impl FnOnce(&R::Report) -> Output,
    ) -> Result<Answer, Error> {
        let report = self.workspace.run(request)?;
        Ok(Answer::of(if self.as_json { Output::json(&report) } else { render(&report) }, &report))
    }
}

/// In a pipe there is no width, unless `COLUMNS` gives one.
pub fn terminal() -> Terminal {
    let of_terminal =
        terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
    let width = of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
    Terminal { width: width.filter(|&width| width > 0) }
}
