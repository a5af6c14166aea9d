//! The folder that the client works in, which need not be the one in which it has started the server.

// The protocol has deprecated roots, but clients still offer them, and nothing else tells of their folder.
#![allow(deprecated)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use crate::command::Workspace;
use crate::front::uri;

const KEY: &str = "roots";
const TIMEOUT: Duration = Duration::from_secs(5);

/// The client's roots. In a version where a server sends no requests, the error is the reply that asks for them, and
/// `responses` has them when the client repeats its call.
pub async fn of_client(
    context: &RequestContext<RoleServer>,
    responses: Option<&InputResponses>,
) -> Result<Vec<PathBuf>, Box<InputRequiredResult>> {
    if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
        return Ok(Vec::new());
    }
    let listed: Option<ListRootsResult> = if context.protocol_version() < Some(ProtocolVersion::V_2026_07_28)
    {
        tokio::time::timeout(TIMEOUT, context.peer.list_roots()).await.ok().and_then(Result::ok)
    } else {
        let request = || [(KEY.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))].into();
        let responses =
            responses.ok_or_else(|| Box::new(InputRequiredResult::from_input_requests(request())))?;
        responses.get(KEY).and_then(|roots| serde_json::from_value(roots.clone()).ok())
    };
    Ok(listed
        .into_iter()
        .flat_map(|listed| listed.roots)
        .filter_map(|root| uri::to_path(&root.uri))
        .collect())
}

/// The workspace to serve, given the server's `own` and the client's `roots`.
///
/// It is that of the first root, unless the server was started inside one of them or was given a file. Either way, the
/// client's relative paths start at its root.
pub fn workspace_among(own: &Workspace, roots: &[PathBuf]) -> Workspace {
    let roots: Vec<PathBuf> = roots.iter().filter(|root| root.is_dir()).cloned().collect();
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    let holds_it = |root: &PathBuf| root.canonicalize().is_ok_and(|root| here.starts_with(root));
    match (roots.iter().find(|root| holds_it(root)), roots.first()) {
        (Some(root), _) => own.clone().for_caller_in(root),
        (None, Some(first)) if own.settings.file.is_some() => own.clone().for_caller_in(first),
        (None, Some(first)) => own.around(first).for_caller_in(first),
        (None, None) => own.clone(),
    }
}
