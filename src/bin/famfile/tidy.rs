//! The commands that keep the file in order.

use famfile::Error;
use famfile::internal::{Report, written::written};

use crate::args::{Global, Tidy};

pub fn run(command: Tidy, global: &Global) -> Result<Report, Error> {
    match command {
        Tidy::Fold => {
            let store = global.store()?;
            Ok(written(&store, None, &store.fold()?, global.dry_run, global.json))
        }
    }
}
