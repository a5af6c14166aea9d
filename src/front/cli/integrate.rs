//! The commands that connect famfile to other programs.

use clap::Subcommand;

use super::answer::{Answer, Front};
use crate::base::error::Error;
use crate::command::host::doctor::Doctor;
use crate::front::grammar::options::Usage;

pub const USAGES: &[Usage] = &[Usage { example: "doctor", honours: &["json"] }];

#[derive(Subcommand)]
pub enum Integrate {
    /// Say why hooks record nothing, and how to mend it
    Doctor,
}

pub fn run(Integrate::Doctor: Integrate, front: &Front) -> Result<Answer, Error> {
    front.answer(Doctor)
}
