//! Standard input and output as the server's transport.

use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::SetOnce;

use crate::base::limits::PAYLOAD_BYTES;
use crate::host::payload::without_lone_surrogates;

/// Set once the input has ended.
pub type Ended = Arc<SetOnce<()>>;

pub struct Stdio {
    lines: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    ended: Ended,
    /// Whether the server has sent a request of its own.
    has_asked: bool,
}

impl Stdio {
    pub fn new(ended: Ended) -> Self {
        let (repaired, input) = tokio::io::duplex(64 << 10);
        tokio::spawn(repair_input(repaired));
        let lines = AsyncRwTransport::new_server(input, tokio::io::stdout());
        Self { lines: lines.with_max_line_length(PAYLOAD_BYTES), ended, has_asked: false }
    }
}

/// Copies standard input to `output` a line at a time, and replaces what is not valid Unicode.
///
/// A message with half an emoji would not parse, and its sender would wait for ever.
async fn repair_input(mut output: DuplexStream) -> io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let mut line = Vec::new();
    while (&mut input).take(PAYLOAD_BYTES as u64 + 1).read_until(b'\n', &mut line).await? > 0 {
        let text = String::from_utf8_lossy(&line);
        // Leaving a line that is too long as it is lets the reader refuse it.
        let may_have_a_half = line.len() <= PAYLOAD_BYTES && (text.contains("\\ud") || text.contains("\\uD"));
        let text = if may_have_a_half { without_lone_surrogates(&text).into() } else { text };
        output.write_all(text.as_bytes()).await?;
        line.clear();
    }
    Ok(())
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, ServerJsonRpcMessage::Request(_));
        self.lines.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(message) = self.lines.receive().await {
            // Until the server has asked, a response is a stray one. Before the handshake it would end the server.
            if self.has_asked
                || matches!(message, ClientJsonRpcMessage::Request(_) | ClientJsonRpcMessage::Notification(_))
            {
                return Some(message);
            }
        }
        let _ = self.ended.set(());
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}
