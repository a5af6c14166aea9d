//! Finds the child that a person means by `show ID`, when the family in use has no such id.
//!
//! It searches the project's other families, and may take the start of an id. Only `show` does this: a write never
//! guesses.

use super::{ShowArgs, ShowReport};
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel::in_parallel;
use crate::base::text::{shorten, some_of};
use crate::command::overview::scope;
use crate::command::overview::scope::is_narrowed;
use crate::command::workspace::Purpose;
use crate::command::{Request, Workspace};
use crate::family::warning::Warning;
use crate::markdown::read::id::Id;
use crate::store::Store;
use crate::store::index::{Freshness, Location};
use crate::store::sidecar::private_folder::PrivateFolder;
use crate::view::short_id::is_short_for;

const SHORTEST_PREFIX: usize = 4;

/// The request to show a child wherever it is. More than one match is an error.
pub struct ShowAnywhere {
    pub show: ShowArgs,
    /// Whether any start of an id will do. The one that lists show for a long id always does.
    pub takes_prefix: bool,
}

impl Request for ShowAnywhere {
    type Report = ShowReport;

    fn run(self, workspace: &Workspace) -> Result<ShowReport> {
        let id = self.show.id.clone();
        let error = match self.show.clone().run(workspace) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::UnknownId | ErrorKind::MissingFile | ErrorKind::AmbiguousFamily
                ) =>
            {
                error
            }
            shown => return shown,
        };
        let takes_prefix = self.takes_prefix && id.as_str().chars().count() >= SHORTEST_PREFIX;
        let locations = if is_narrowed(workspace) {
            Vec::from_iter(scope::current(workspace).ok())
        } else {
            scope::index(workspace, false, Freshness::Now)
        };
        let ids_in = |location: &Location| -> Vec<Id> {
            let Some(Ok(loaded)) = location.load() else { return Vec::new() };
            let ids = loaded.family.all_rows().map(|child| child.id());
            let is_meant = |other: &&Id| {
                **other == id
                    || is_short_for(id.as_str(), other)
                    || (takes_prefix && other.as_str().starts_with(id.as_str()))
            };
            ids.filter(is_meant).cloned().collect()
        };
        let found = locations.iter().zip(in_parallel(&locations, ids_in));
        let mut matches: Vec<(&Location, Id)> =
            found.flat_map(|(location, ids)| ids.into_iter().map(move |id| (location, id))).collect();
        if matches.iter().any(|(_, other)| *other == id) {
            matches.retain(|(_, other)| *other == id);
        }
        match matches.as_slice() {
            [] => match remembered_in(workspace, &id).as_slice() {
                [store] => self.show.in_family(workspace, store),
                _ => Err(error),
            },
            [(location, id)] => {
                let mut shown =
                    ShowArgs { id: id.clone(), ..self.show }.in_family(workspace, &location.store)?;
                let is_in_use = is_narrowed(workspace)
                    || workspace.family(Purpose::Use).is_ok_and(|store| store.path() == location.path());
                let advice = Advice::from(Call::on("show", id, ""))
                    .with_call_style(&workspace.call_style(&location.store));
                shown.warnings.extend(
                    (!is_in_use).then(|| Warning::FoundElsewhere {
                        family: scope::name(workspace, location),
                        advice,
                    }),
                );
                Ok(shown)
            }
            several => {
                let names: Vec<String> = several
                    .iter()
                    .map(|(location, id)| format!("{id} in {}", scope::name(workspace, location)))
                    .collect();
                let message = format!("`{}` could be {}", shorten(id.as_str(), 60), some_of(&names));
                Err(Error::new(ErrorKind::AmbiguousFamily, message).hint("give the whole id, and --thread"))
            }
        }
    }
}

/// The families of which the state folder remembers a row `id`. Their own files may have been wiped.
fn remembered_in(workspace: &Workspace, id: &Id) -> Vec<Store> {
    if is_narrowed(workspace) {
        return Vec::new();
    }
    let project = &workspace.project;
    let roots = project.roots();
    let folders = roots.iter().flat_map(|root| PrivateFolder::of_project(root, |folder| folder.has_row(id)));
    folders.map(|(family, _)| workspace.configure(project.file(family))).collect()
}
