//! `famfile mcp`: the family for an agent that has no shell. Between calls it keeps only the client's folder.

mod catalogue;
mod reply;
mod resources;
mod roots;
mod tools;
mod transport;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, InputRequiredResult, InputResponses,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, oneshot};

use self::tools::Caller;
use self::transport::{Ended, Stdio};
use crate::base::error::{Error, ErrorKind};
use crate::command::Workspace;

type Context = RequestContext<RoleServer>;
type Pagination = Option<PaginatedRequestParams>;

struct Server {
    workspace: Workspace,
    /// The workspace that the client's roots have led to, once it has been asked.
    rooted: Mutex<Option<Workspace>>,
    /// Whether a reply has the command's JSON too. Some hosts would show the model that alone.
    with_json: bool,
    /// Calls take turns, so that a client which sends several at once has them applied in its order.
    turn: Mutex<()>,
    input_ended: Ended,
}

/// Serves until standard input ends.
pub fn serve(mut workspace: Workspace, with_json: bool) -> Result<(), Error> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("the MCP server stopped: {cause}"));
    workspace.settings.call_style = tools::CALL_STYLE;
    let input_ended = Ended::default();
    let server = Server {
        workspace,
        rooted: Mutex::default(),
        with_json,
        turn: Mutex::new(()),
        input_ended: Arc::clone(&input_ended),
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| failed(&cause))?;
    let outcome = runtime.block_on(async {
        match server.serve(Stdio::new(input_ended)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    });
    // A read of standard input cannot be interrupted, and must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

impl Server {
    /// The workspace for the client's roots, which are asked for once. The error is a reply that asks the client for
    /// them.
    async fn workspace(
        &self,
        context: &Context,
        responses: Option<&InputResponses>,
    ) -> Result<Workspace, Box<InputRequiredResult>> {
        let mut rooted = self.rooted.lock().await;
        if let Some(workspace) = &*rooted {
            return Ok(workspace.clone());
        }
        let roots = roots::of_client(context, responses).await?;
        Ok(rooted.insert(roots::workspace_among(&self.workspace, &roots)).clone())
    }
}

/// Runs `job` on a thread of its own, since it reads files and may sleep. If it panics, only its own call fails.
fn start<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> oneshot::Receiver<T> {
    let (sender, receiver) = oneshot::channel();
    // If no thread can be started the sender is dropped, which the receiver reports.
    let _ = std::thread::Builder::new().spawn(move || sender.send(job()).is_ok());
    receiver
}

fn broken(_: oneshot::error::RecvError) -> ErrorData {
    ErrorData::internal_error("famfile could not finish this call", None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().build())
            .with_server_info(Implementation::new("famfile", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Pagination, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalogue::tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, input_responses, .. } = request;
        if !catalogue::tools().iter().any(|tool| tool.name == name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{name}`; `batch` takes the other commands"),
                None,
            ));
        }
        let turn = self.turn.lock().await;
        let workspace = match self.workspace(&context, input_responses.as_ref()).await {
            Ok(workspace) => workspace,
            Err(question) => return Ok(CallToolResponse::InputRequired(*question)),
        };
        // A wait comes after the calls before it, but holds up none of those after it.
        let _turn = if name == "wait" {
            drop(turn);
            None
        } else {
            Some(turn)
        };
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let caller = Caller { workspace, with_json: self.with_json, is_cancelled: Arc::clone(&is_cancelled) };
        let mut result = start(move || caller.call(&name, arguments.unwrap_or_default()));
        tokio::select! {
            result = &mut result => return Ok(result.map_err(broken)?.into()),
            () = context.ct.cancelled() => {}
            _ = self.input_ended.wait() => {}
        }
        // Only a wait heeds this. A write is left to finish, so that it is applied whole.
        is_cancelled.store(true, Ordering::Relaxed);
        Ok(result.await.map_err(broken)?.into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        *self.rooted.lock().await = None;
    }

    async fn list_resources(
        &self,
        _: Pagination,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        // A list cannot ask for the roots in every version.
        let workspace = self.workspace(&context, None).await.unwrap_or_else(|_| self.workspace.clone());
        Ok(ListResourcesResult::with_all_items(
            start(move || resources::list(&workspace)).await.map_err(broken)?,
        ))
    }

    async fn list_resource_templates(
        &self,
        _: Pagination,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let _turn = self.turn.lock().await;
        let workspace = match self.workspace(&context, request.input_responses.as_ref()).await {
            Ok(workspace) => workspace,
            Err(question) => return Ok(ReadResourceResponse::InputRequired(*question)),
        };
        match start(move || resources::read(&workspace, &request.uri)).await.map_err(broken)? {
            Some(Ok(contents)) => Ok(ReadResourceResult::new(vec![contents]).into()),
            Some(Err(error)) => Err(ErrorData::resource_not_found(error.to_string(), None)),
            None => Err(ErrorData::resource_not_found("famfile has no such resource", None)),
        }
    }
}
