//! Turns the stored messages of one OpenCode session into a work log, as a `Dialect` does with the lines of a transcript.
//!
//! A message that is not recognised is counted, and never ends a turn.

use serde::Deserialize;

use super::database::{MessageRow, SessionRow};
use super::part::{CallStatus, MessagePart, Times, ToolCallPart, error_message, model_id, token_counts};
use super::result::background_ending;
use crate::family::note::Usage;
use crate::family::op::observe::text::without_markup;
use crate::family::op::observe::{Activity, ChildActivity, ChildSelector};
use crate::host::transcript::json::Json;
use crate::host::transcript::spawn::{SpawnCall, call_alias};
use crate::host::transcript::work_log::WorkLog;
use crate::host::transcript::{ConversationTitle, TitleSource, TranscriptEntry, TranscriptLine, TurnEnding};
use crate::markdown::read::timestamp::Timestamp;

/// What version 2 puts before a child's first prompt.
const PROMPT_PREFIX: &str = "You are a subagent spawned by another session.\n";

/// How a session's title begins until the model has given it one.
const DEFAULT_TITLE: &str = "New session - ";

/// The types of message in version 2 that say nothing of children or of their work.
const IGNORED_TYPES: [&str; 6] =
    ["agent-switched", "model-switched", "location-switched", "system", "skill", "shell"];

/// The fields of a message of any type. A field that is only in one version says which.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    time: Times<'a>,
    tokens: Json<'a>,
    /// Why the model stopped writing, such as `stop` or `tool-calls`.
    finish: Json<'a>,
    error: Json<'a>,
    /// Version 1: the message's type, its model, and whether it is the summary that a compaction wrote.
    role: Json<'a>,
    #[serde(rename = "modelID")]
    model_id: Json<'a>,
    summary: Json<'a>,
    /// Version 2: the model, a prompt's text, a reply's parts, and how a turn ended.
    model: Json<'a>,
    text: Json<'a>,
    content: Option<Vec<MessagePart<'a>>>,
    outcome: Json<'a>,
}

pub struct MessageReader<'a> {
    session: &'a SessionRow,
    is_root: bool,
    log: WorkLog,
    /// How many of the unrecognised messages may be about a child of this session.
    unread_about_children: u64,
    /// The cost and the latest model of the replies so far.
    usage: Usage,
}

impl<'a> MessageReader<'a> {
    pub fn new(session: &'a SessionRow, is_root: bool) -> Self {
        Self { session, is_root, log: WorkLog::default(), unread_about_children: 0, usage: Usage::default() }
    }

    /// Adds the session's next message to the log.
    pub fn read(&mut self, row: &MessageRow) {
        let (is_recognised, data, parts) = match row {
            MessageRow::Version1 { data, parts } => {
                (self.read_version_1(data, parts).is_some(), data, &parts[..])
            }
            MessageRow::Version2 { kind, data } => (self.read_version_2(kind, data).is_some(), data, &[][..]),
        };
        if !is_recognised {
            self.log.unread_lines += 1;
            let mentions_child = |json: &String| ["task", "subagent"].iter().any(|word| json.contains(word));
            self.unread_about_children += u64::from(parts.iter().chain([data]).any(mentions_child));
        }
    }

    /// The session's log, and the number of unrecognised messages that may be about its children.
    pub fn finish(mut self) -> (WorkLog, u64) {
        if self.is_root {
            let named = self.session.title.as_deref().filter(|title| !title.starts_with(DEFAULT_TITLE));
            let title =
                named.or_else(|| without_markup(self.log.details.prompt.as_deref()?)).map(str::to_owned);
            self.log.title = title.map(|text| ConversationTitle { source: TitleSource::Generated, text });
        } else {
            // Hooks give a row its session's total, so `import` does too. News with no time goes to the last turn.
            let total = ChildActivity {
                usage: self.usage,
                ..ChildActivity::of(&self.session.id, Activity::Unchanged)
            };
            self.log.updates.push((None, total));
        }
        (self.log, self.unread_about_children)
    }

    /// `None` if the message, or one of its `parts`, is not recognised. The parts that are recognised still count.
    fn read_version_1(&mut self, data: &str, parts: &[String]) -> Option<()> {
        let message: Message<'_> = Json(data).parse()?;
        if self.is_copied(&message) {
            return Some(());
        }
        let parsed: Vec<MessagePart<'_>> = parts.iter().filter_map(|part| Json(part).parse()).collect();
        match message.role.word() {
            "user" => {
                for part in parsed.iter().filter(|part| part.kind.word() == "text") {
                    self.read_incoming(&message, &part.text.text()?, part.synthetic.is_true());
                }
            }
            "assistant" if message.summary.is_true() => self.read_usage(&message),
            // Version 1 gives a parent only the last text of a reply.
            "assistant" => self.read_reply(&message, texts(&parsed).pop(), &parsed)?,
            _ => return None,
        }
        (parsed.len() == parts.len()).then_some(())
    }

    /// `None` if the message is not recognised.
    fn read_version_2(&mut self, kind: &str, data: &str) -> Option<()> {
        if IGNORED_TYPES.contains(&kind) {
            return Some(());
        }
        let message: Message<'_> = Json(data).parse()?;
        if self.is_copied(&message) {
            return Some(());
        }
        match kind {
            "user" | "synthetic" => self.read_incoming(&message, &message.text.text()?, kind == "synthetic"),
            "assistant" => {
                let parts = message.content.as_ref()?;
                self.read_reply(&message, Some(texts(parts).join("\n\n")), parts)?;
            }
            "compaction" => self.read_usage(&message),
            "idle" => {
                let ending = match message.outcome.word() {
                    "succeeded" => TurnEnding::Answered(None),
                    "failed" => TurnEnding::Failed(error_message(message.error).unwrap_or_default()),
                    "interrupted" => TurnEnding::Stopped,
                    _ => return None,
                };
                self.add(message.time.began(), TranscriptEntry::Ending(ending));
            }
            _ => return None,
        }
        Some(())
    }

    /// Whether `message` is older than its session. A fork begins with such copies, whose children belong to its source.
    fn is_copied(&self, message: &Message<'_>) -> bool {
        self.is_root && message.time.began().is_some_and(|began| Some(began) < self.session.created)
    }

    fn add(&mut self, at: Option<Timestamp>, entry: TranscriptEntry) {
        let folder = Some(self.session.directory.clone());
        self.log.take(TranscriptLine { at, folder, owner: None, entries: vec![entry] });
    }

    /// Reads a `text` that the session was sent: a prompt, or a message of OpenCode's own if it `is_synthetic`.
    fn read_incoming(&mut self, message: &Message<'_>, text: &str, is_synthetic: bool) {
        let at = message.time.began();
        if !is_synthetic {
            self.add(
                at,
                TranscriptEntry::Prompt(text.strip_prefix(PROMPT_PREFIX).unwrap_or(text).to_owned()),
            );
        } else if let Some(ending) = background_ending(text) {
            self.add(at, TranscriptEntry::ChildUpdate(ending));
        }
    }

    fn read_usage(&mut self, message: &Message<'_>) {
        let model = message.model_id.text().or_else(|| model_id(message.model));
        let Some(tokens) = token_counts(message.tokens).filter(|tokens| tokens.total() > 0) else { return };
        self.usage.tokens = Some(self.usage.tokens.unwrap_or(0).saturating_add(tokens.total()));
        self.usage.model.clone_from(&model);
        self.add(message.time.began(), TranscriptEntry::Usage { reply: None, tokens, model });
    }

    /// Reads one reply of the model's, which says `words` and has `parts`. `None` if a call in it is not recognised.
    fn read_reply(
        &mut self,
        message: &Message<'_>,
        words: Option<String>,
        parts: &[MessagePart<'_>],
    ) -> Option<()> {
        let began = message.time.began();
        self.read_usage(message);
        if let Some(words) = words {
            self.add(began, TranscriptEntry::Words(words));
        }
        let calls: Vec<Option<ToolCallPart<'_>>> = parts
            .iter()
            .filter(|part| part.kind.word() == "tool" && !part.is_incomplete_call())
            .map(MessagePart::tool_call)
            .collect();
        for call in calls.iter().flatten() {
            self.read_call(call, call.began.or(began));
        }
        // Version 2 ends each turn with an `idle` message. It may retry a reply that has failed, so only that message counts.
        let has_idle_messages = !self.session.version.starts_with(['0', '1']);
        if !has_idle_messages && let Some(ending) = ending_of(message, !calls.is_empty()) {
            self.add(message.time.ended().or(began), TranscriptEntry::Ending(ending));
        }
        calls.iter().all(Option::is_some).then_some(())
    }

    fn read_call(&mut self, call: &ToolCallPart<'_>, began: Option<Timestamp>) {
        let id = call.id.clone().unwrap_or_default();
        let ended = call.ended.or(began);
        self.add(
            began,
            TranscriptEntry::Call { id: id.clone(), tool: call.tool.to_owned(), work: call.work() },
        );
        if let Some(outcome) = call.outcome() {
            self.add(ended, TranscriptEntry::Result { id: id.clone(), outcome });
        }
        if !call.is_spawn() || call.is_copied_into(&self.session.id) {
            return;
        }
        let prompt = call.input.prompt.text();
        let mut spawn =
            SpawnCall::new(&id, call.input.agent.text(), call.input.description.text(), prompt.as_deref());
        match (call.child(), call.input.resumed_child()) {
            (Some(child), _) => spawn.start(child),
            (None, Some(resumed)) if call.status == CallStatus::Running => spawn.child.id = resumed,
            (None, _) => {}
        }
        let who = if spawn.has_started {
            ChildSelector::id(&spawn.child.id)
        } else {
            ChildSelector::Alias(call_alias(&id))
        };
        let has_started = spawn.has_started;
        self.add(began, TranscriptEntry::Spawn(spawn));
        match call.status {
            CallStatus::Running => {}
            CallStatus::Failed(_) if !has_started => {
                self.add(ended, TranscriptEntry::SpawnError { call: id, activity: call.activity() })
            }
            _ => self.add(
                ended,
                TranscriptEntry::ChildUpdate(ChildActivity {
                    usage: call.usage(),
                    ..ChildActivity::new(who, call.activity())
                }),
            ),
        }
    }
}

/// The texts among `parts` that are not empty.
fn texts(parts: &[MessagePart<'_>]) -> Vec<String> {
    let texts = parts.iter().filter(|part| part.kind.word() == "text").filter_map(|part| part.text.text());
    texts.filter(|text| !text.is_empty()).collect()
}

/// How a reply of version 1 ends its turn, if it does. After tool calls the model always goes on.
fn ending_of(reply: &Message<'_>, has_calls: bool) -> Option<TurnEnding> {
    #[derive(Deserialize)]
    struct ErrorType {
        #[serde(alias = "type")]
        name: String,
    }
    if let Some(error) = error_message(reply.error) {
        let kind = reply.error.parse::<ErrorType>().map(|error| error.name);
        let was_stopped = matches!(kind.as_deref(), Some("MessageAbortedError" | "aborted"));
        return Some(if was_stopped { TurnEnding::Stopped } else { TurnEnding::Failed(error) });
    }
    let is_last = !has_calls && !matches!(reply.finish.word(), "" | "tool-calls" | "unknown");
    is_last.then_some(TurnEnding::Answered(None))
}
