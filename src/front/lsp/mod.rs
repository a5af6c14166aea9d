//! The language server: a loop that hands each message to [`LanguageServer`], and outlives any one of them.

mod answers;
mod client;
mod positions;
mod server;
mod transport;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Response};

use self::client::Client;
use self::server::{LanguageServer, error};
use self::transport::Incoming;
use crate::command::Exit;
use crate::command::Workspace;

/// How often the archive, the history and the client's process are looked at.
const PERIOD: Duration = Duration::from_millis(250);

/// Serves on the standard streams until the client says `exit` or goes.
pub fn serve(workspace: Workspace) -> Exit {
    // A client that no longer reads has gone too.
    run(&mut LanguageServer::new(workspace), &transport::listen()).unwrap_or(Exit::Done)
}

fn run(server: &mut LanguageServer, incoming: &Receiver<Incoming>) -> io::Result<Exit> {
    let mut next_look = Instant::now() + PERIOD;
    loop {
        // Changes that are already waiting go in first, so that fast typing costs one lint and not one for each key.
        let waiting = incoming.try_recv().ok();
        let is_another_change = matches!(
            &waiting,
            Some(Incoming::Message(Message::Notification(next))) if next.method == "textDocument/didChange"
        );
        if !is_another_change {
            publish(server)?;
        }
        match waiting.map_or_else(|| incoming.recv_timeout(PERIOD), Ok) {
            Ok(Incoming::Message(Message::Notification(notification))) if notification.method == "exit" => {
                // The protocol asks for a failure where `shutdown` has not come first.
                return Ok(if server.is_shut_down { Exit::Done } else { Exit::No });
            }
            Ok(message) => handle(server, message)?,
            Err(RecvTimeoutError::Disconnected) => return Ok(Exit::Done),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if Instant::now() >= next_look {
            if server.client.as_ref().is_some_and(Client::has_gone) {
                return Ok(Exit::Done);
            }
            guarded(|| server.refresh());
            next_look = Instant::now() + PERIOD;
        }
    }
}

fn handle(server: &mut LanguageServer, incoming: Incoming) -> io::Result<()> {
    match incoming {
        Incoming::Malformed(reply) => transport::send_json(&reply),
        Incoming::Message(Message::Request(request)) => {
            let response_result = guarded(|| server.request(&request.method, &request.params))
                .unwrap_or_else(|| {
                    Err(error(
                        ErrorCode::InternalError,
                        "famfile failed on this request; its log has the cause",
                    ))
                });
            transport::send(Response { id: request.id, response_result })
        }
        Incoming::Message(Message::Notification(notification)) => {
            guarded(|| server.notify(notification));
            Ok(())
        }
        // The server asks nothing, so no response is meant for it.
        Incoming::Message(Message::Response(_)) => Ok(()),
    }
}

/// Sends the diagnostics of each document that has changed.
fn publish(server: &mut LanguageServer) -> io::Result<()> {
    guarded(|| server.diagnose());
    for notification in server.outbox.drain(..) {
        transport::send(notification)?;
    }
    Ok(())
}

/// Runs `work`, and gives `None` if it panics. A buffer keeps only finished results, so the server can go on
/// afterwards.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
