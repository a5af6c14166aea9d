//! A family's receipts: those that hooks have kept, and for a child that is still at work, what its transcript says now.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::family::note::Note;
use crate::family::receipt::{
    Flag, Receipt, ReceiptDetails, ShellCommand, Tokens, WorkPeriod, are_concurrent,
};
use crate::family::{Child, Family};
use crate::host::transcript;
use crate::host::transcript::Transcripts;
use crate::host::transcript::reader::Reader;
use crate::host::transcript::work_log::WorkLog;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::locate::Project;
use crate::store::sidecar::Sidecar;
use crate::store::sidecar::receipts::{ReceiptPart, are_on};

/// The rows that changed each file of each checkout, with the times at which they ran.
type EditorsByFile = HashMap<(String, String), Vec<(Id, Vec<WorkPeriod>)>>;

/// Reads the receipts of one family, each at most once.
pub struct Receipts {
    sidecar: Sidecar,
    /// The host that last wrote the family, for rows whose notes do not name theirs.
    last_host: Option<String>,
    read: RefCell<HashMap<Id, Option<Receipt>>>,
    among_live: OnceCell<EditorsByFile>,
    among_all: OnceCell<EditorsByFile>,
}

/// What a list shows of a receipt.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ReceiptSummary {
    pub files: Vec<String>,
    /// How many files are left out of a list for other people, since they are outside the project.
    #[serde(skip_serializing_if = "is_zero")]
    pub files_outside: usize,
    pub flags: Vec<Flag>,
}

/// A receipt in full.
#[derive(Debug, Serialize)]
pub struct FullReceipt {
    #[serde(flatten)]
    pub summary: ReceiptSummary,
    pub commands: Vec<ShellCommand>,
    pub tool_calls: u64,
    pub failed_calls: u64,
    pub tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "is_zero")]
    pub files_left_out: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub commands_left_out: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub unread_lines: u64,
}

impl FullReceipt {
    pub fn of(summary: ReceiptSummary, receipt: &Receipt, details: &ReceiptDetails) -> Self {
        Self {
            summary,
            commands: details.commands.clone(),
            tool_calls: receipt.tool_calls,
            failed_calls: receipt.failed_calls,
            tokens: receipt.tokens,
            files_left_out: receipt.files_left_out,
            commands_left_out: details.commands_left_out,
            unread_lines: receipt.unread_lines,
        }
    }
}

fn is_zero<N: Default + PartialEq>(number: &N) -> bool {
    *number == N::default()
}

/// The files of the transcript in `note` that exist, in order.
pub fn transcript_files(note: &Note) -> Vec<PathBuf> {
    note.transcripts().map(PathBuf::from).filter(|file| file.exists()).collect()
}

/// The receipt of the child that `note` is about, in the project at `top`, as its transcript is now.
///
/// It is `None` if nothing in the transcript is recognised, or if the transcript is as it was for one of the `kept` parts.
pub fn read_anew(
    reader: Reader<'_>,
    note: &Note,
    kept: &[ReceiptPart],
    top: impl FnOnce() -> PathBuf,
) -> Option<(ReceiptPart, ReceiptDetails)> {
    let host_id = note.host_id.clone()?;
    let files = transcript_files(note);
    let bytes = transcript::length(&files);
    if bytes == 0 || kept.iter().any(|part| part.host_id == host_id && part.bytes == bytes) {
        return None;
    }
    let mut reading = reader.read_all(&files).ok()?;
    let log = if reader.host.is_shared() { reading.children.remove(&host_id)? } else { reading.own };
    let (receipt, details) = log.receipt(&top())?;
    Some((ReceiptPart { host_id, bytes, receipt }, details))
}

/// Tells `family`, whose file is at `real`, which of its accepted rows have a flag that `--strict` refuses.
pub fn note_ruled_out(family: &mut Family, real: &Path) {
    let Some(receipts) = Sidecar::existing(real).map(Receipts::in_folder) else { return };
    let is_ruled_out = |child: &Child<'_>| {
        let Some(receipt) = receipts.of(*child) else { return false };
        // An overlap is never refused, so the files that other children changed are not looked up.
        let flags = receipt.flags(*child, &receipts.sidecar.note_of(*child), None);
        flags.iter().any(Flag::rules_out_success)
    };
    let accepted = family.all_rows().filter(|child| child.state() == State::Accepted);
    family.witnesses.ruled_out = accepted.filter(is_ruled_out).map(|child| child.id().clone()).collect();
}

impl Receipts {
    pub fn in_folder(sidecar: Sidecar) -> Self {
        Self {
            last_host: sidecar.about().host,
            sidecar,
            read: RefCell::default(),
            among_live: OnceCell::new(),
            among_all: OnceCell::new(),
        }
    }

    /// How to read the transcripts of the host whose child `note` is about.
    pub fn host_of(&self, note: &Note) -> Option<&'static dyn Transcripts> {
        crate::host::named(note.host.as_ref().or(self.last_host.as_ref())?)?.transcripts()
    }

    /// The kept parts of the row's receipt. The last is read anew if the child is at work and its transcript has grown.
    fn parts(&self, child: Child<'_>) -> (Vec<ReceiptPart>, Option<ReceiptDetails>) {
        let note = self.sidecar.note_of(child);
        let mut parts =
            if note.conversation.is_some() { self.sidecar.receipt_parts(child.id()) } else { Vec::new() };
        let read = || {
            let reader = Reader { host: self.host_of(&note)?, bookmarks: Some(&self.sidecar) };
            read_anew(reader, &note, &parts, || Project::around(self.sidecar.family()).top)
        };
        let is_at_work = matches!(child.state(), State::Running | State::Indeterminate);
        let Some((latest, details)) = (is_at_work && are_on()).then(read).flatten() else {
            return (parts, None);
        };
        parts.retain(|part| part.host_id != latest.host_id);
        parts.push(latest);
        (parts, Some(details))
    }

    /// The receipt of `child` over all its attempts, if it has one.
    pub fn of(&self, child: Child<'_>) -> Option<Receipt> {
        let read = || self.parts(child).0.into_iter().map(|part| part.receipt).reduce(Receipt::and);
        self.read.borrow_mut().entry(child.id().clone()).or_insert_with(read).clone()
    }

    /// The same with its commands, prompt and last words, which are read anew each time.
    pub fn with_details(&self, child: Child<'_>) -> Option<(Receipt, ReceiptDetails)> {
        let (parts, latest) = self.parts(child);
        let replaced = latest.as_ref().and(parts.last()).map(|part| part.host_id.clone());
        let kept = self.sidecar.receipt_details(child.id()).into_iter();
        let kept =
            kept.filter(|(part, _)| Some(&part.host_id) != replaced.as_ref()).map(|(_, details)| details);
        let details = kept.chain(latest).reduce(ReceiptDetails::and).unwrap_or_default();
        Some((parts.into_iter().map(|part| part.receipt).reduce(Receipt::and)?, details))
    }

    /// The files and the flags of `child`. A folded row is looked at for an overlap only `with_folded`.
    pub fn summary(&self, child: Child<'_>, receipt: &Receipt, with_folded: bool) -> ReceiptSummary {
        let family = child.family;
        let changers = || match with_folded {
            true => self.among_all.get_or_init(|| self.changers(family.all_rows())),
            false => self.among_live.get_or_init(|| self.changers(family.rows())),
        };
        let is_rival = |(id, runs): &(Id, Vec<WorkPeriod>)| {
            let is_apart =
                |other: Child<'_>| other != child && !other.is_under(child) && !child.is_under(other);
            are_concurrent(&receipt.runs, runs) && family.get(id).is_some_and(is_apart)
        };
        let mut others: Vec<Id> = Vec::new();
        let mut files = Vec::new();
        for file in &receipt.files {
            let rows = changers().get(&(receipt.checkout.clone(), file.clone()));
            let rivals: Vec<&Id> =
                rows.into_iter().flatten().filter(|row| is_rival(row)).map(|(id, _)| id).collect();
            if !rivals.is_empty() {
                files.push(file.clone());
                others.extend(rivals.into_iter().cloned());
            }
        }
        others.sort();
        others.dedup();
        let overlap = (!files.is_empty()).then_some(Flag::Overlap { others, files });
        ReceiptSummary {
            files: receipt.files.clone(),
            files_outside: 0,
            flags: receipt.flags(child, &self.sidecar.note_of(child), overlap),
        }
    }

    fn changers<'a>(&self, children: impl Iterator<Item = Child<'a>>) -> EditorsByFile {
        let mut changers = EditorsByFile::new();
        for (child, receipt) in children.filter_map(|child| Some((child, self.of(child)?))) {
            for file in receipt.files {
                changers
                    .entry((receipt.checkout.clone(), file))
                    .or_default()
                    .push((child.id().clone(), receipt.runs.clone()));
            }
        }
        changers
    }

    pub fn flags(&self, child: Child<'_>, with_folded: bool) -> Vec<Flag> {
        self.of(child).map(|receipt| self.summary(child, &receipt, with_folded).flags).unwrap_or_default()
    }

    /// The tokens of `children`, which come in tree order, with no request counted twice. `None` if no row has a figure.
    pub fn total_tokens<'a>(&self, children: impl Iterator<Item = Child<'a>>) -> Option<u64> {
        let mut total = None;
        let mut counted_below = None;
        for child in children {
            // `counted_below` is the depth of an ancestor whose figure already includes this child.
            if counted_below.is_some_and(|depth| child.depth() > depth) {
                continue;
            }
            counted_below = None;
            let own =
                self.of(child).and_then(|receipt| receipt.tokens).map(Tokens::total).filter(|&own| own > 0);
            let note = self.sidecar.note_of(child);
            // Where all share one transcript, the host's own figure for a child includes those of its descendants.
            let are_figures_nested = self.host_of(&note).is_some_and(Transcripts::is_shared);
            let Some(tokens) = own.or(note.usage().tokens) else {
                continue;
            };
            total = Some(tokens.saturating_add(total.unwrap_or(0)));
            counted_below = (own.is_none() && are_figures_nested).then(|| child.depth());
        }
        total
    }

    /// What a running child is doing, in a few words.
    pub fn activity(&self, child: Child<'_>) -> Option<String> {
        let note = self.sidecar.note_of(child);
        let host = self.host_of(&note)?;
        let mut log = WorkLog::default();
        transcript::for_each_in_tail(host, transcript_files(&note).last()?, |line| {
            if !host.is_shared() || line.owner == note.host_id {
                log.take(line);
            }
        });
        log.activity
    }
}
