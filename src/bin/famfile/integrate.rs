//! The commands that connect famfile to other programs.

use famfile::Error;
use famfile::internal::{InstallRequest, Installation, Project, Report, installed::installed};

use crate::args::{Global, Integrate};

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
