//! Messages on the standard streams.
//!
//! lsp-server's own reader ends at the first malformed message, and allocates whatever length a header names. This one goes on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use crate::host::payload::without_lone_surrogates;

use crate::base::limits::FILE_BYTES;

/// JSON may spell each byte of the largest file with two.
const MESSAGE_BYTES: u64 = 2 * FILE_BYTES as u64 + (1 << 20);
const HEADER_BYTES: u64 = 1 << 10;

pub enum Incoming {
    Message(Message),
    /// What is no message of the protocol, with the reply that it is owed.
    Malformed(Value),
}

/// Reads standard input on a thread of its own. The channel closes when the input ends.
pub fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = read_body(&mut input) {
            if sender.send(decode(&body)).is_err() {
                break;
            }
        }
    });
    receiver
}

/// The body of the next message, which is empty if it is over the limit. `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What is left of a message with a wrong length stands before the next header, on its line.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if line.trim().is_empty()
            && let Some(length) = length
        {
            let mut body = Vec::new();
            if length <= MESSAGE_BYTES {
                input.take(length).read_to_end(&mut body)?;
            }
            return Ok(Some(body));
        }
    }
}

/// The message in `body`, or the error reply that it gets if it is none.
fn decode(body: &[u8]) -> Incoming {
    let malformed = |id: Value, code: ErrorCode, message: String| {
        Incoming::Malformed(
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": message}}),
        )
    };
    let repaired = || without_lone_surrogates(&String::from_utf8_lossy(body));
    let value: Value = match serde_json::from_slice(body).or_else(|_| serde_json::from_str(&repaired())) {
        Ok(value) => value,
        Err(error) => return malformed(Value::Null, ErrorCode::ParseError, error.to_string()),
    };
    let id = value.get("id").cloned().unwrap_or_default();
    match serde_json::from_value(value) {
        // A request whose id is of no use reads as a notification, and its sender would wait for ever.
        Ok(Message::Notification(_)) if !id.is_null() => {
            malformed(id, ErrorCode::InvalidRequest, "the id is no integer of 32 bits or string".into())
        }
        Ok(message) => Incoming::Message(message),
        Err(_) => {
            malformed(id, ErrorCode::InvalidRequest, "this is no request, response or notification".into())
        }
    }
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Sends a reply that lsp-server has no type for, since its id may be null.
pub fn send_json(reply: &Value) -> io::Result<()> {
    let body = reply.to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
