//! The commands that only read.

use famfile::Error;
use famfile::internal::list::{Filter, list};
use famfile::internal::{Report, Scene, digest::digest, show::show, status::status, tree::tree};
use serde_json::json;

use crate::args::{Global, Look};

pub fn run(command: Look, global: &Global) -> Result<Report, Error> {
    let store = global.store()?;
    let scene = || Scene::of(&store);
    Ok(match command {
        Look::Status { stale_after } => {
            let scene = scene()?;
            status(&Scene { stale_after: stale_after.unwrap_or(scene.stale_after), ..scene }, global.json)
        }
        Look::List { status, state, under, depth, grep, all } => list(
            &scene()?,
            &Filter { statuses: status, states: state, under, depth, pattern: grep, with_folded: all },
            global.json,
        )?,
        Look::Show { id, result } => show(&scene()?, &id, result, global.json)?,
        Look::Tree if global.json => list(&scene()?, &Filter::default(), true)?,
        Look::Tree => tree(&scene()?),
        Look::Digest => digest(&scene()?, global.json),
        Look::Path if global.json => {
            Report::json(&json!({"path": store.path().to_string_lossy(), "exists": store.path().exists()}))
        }
        Look::Path => Report::text(format!("{}\n", store.path().display())),
    })
}
