//! The family file as it is written, for a front whose user cannot open it.

use serde::Serialize;

use super::{Report, Request, Workspace};
use crate::base::error::Result;

#[derive(Debug)]
pub struct ReadMarkdown;

#[derive(Debug, Serialize)]
pub struct Markdown {
    pub text: String,
}

impl Request for ReadMarkdown {
    type Report = Markdown;

    fn run(self, workspace: &Workspace) -> Result<Markdown> {
        Ok(Markdown { text: workspace.snapshot()?.family.text().to_owned() })
    }
}

impl Report for Markdown {}
