//! The commands that connect famfile to other programs.

use clap::Subcommand;
use famfile::Error;
use famfile::internal::{InstallRequest, Installation, Project, Report, Target, installed::installed};

use crate::args::{Global, named};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Integrate {
    /// Set up git's merge driver
    Install {
        /// What to set up
        #[arg(value_parser = named(vec![("git", Target::Git)]))]
        target: Target,
        /// Take famfile's own entries out again
        #[arg(long)]
        remove: bool,
    },
}

pub fn run(command: Integrate, global: &Global) -> Result<Report, Error> {
    match command {
        Integrate::Install { target, remove } => {
            let project = Project::current()?;
            let installation = Installation::plan(&project, &InstallRequest { target, remove })?;
            if !global.dry_run {
                installation.carry_out(&project)?;
            }
            Ok(installed(&installation, global.dry_run, global.json))
        }
    }
}
