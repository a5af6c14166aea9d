//! `Family`: the live file and its archive, read as one tree of children.
//!
//! This layer holds the rules: what the verdict is, which changes are allowed, and what is folded. It never touches a
//! disk or a clock, so whatever it needs from outside is passed in by `store`.
//!
//! A family is not changed in place, except by a transaction, which lays staged rows over it. The archive can be
//! large, so it is parsed only when a question needs its rows.

pub mod archive;
pub mod artifact;
pub mod authorship;
pub mod child;
pub mod claim;
pub mod claims;
pub mod copies;
pub mod cycles;
mod dismissal;
pub mod event;
pub mod fold;
pub mod inputs;
pub mod lookup;
pub mod mentions;
pub mod note;
pub mod op;
pub mod past;
pub mod receipt;
mod staged;
pub mod timeline;
mod tree;
pub mod verdict;
pub mod warning;
pub mod witness;
mod wording;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use self::archive::Archive;
use self::artifact::NoFiles;
pub use self::child::Child;
use self::lookup::Lookups;
use self::note::Notes;
use self::op::Op;
use self::staged::{Placement, StagedRows};
use self::tree::{BothFiles, Tree};
use self::verdict::Verdict;
use self::warning::Warning;
use self::witness::Witnesses;
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::base::text::{closest, shorten};
use crate::markdown::read::Document;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::summary::FoldedTotals;
use crate::markdown::read::timestamp::Timestamp;

/// What is needed to compare the paths that rows claim. The store fills it in.
#[derive(Debug, Clone, Default)]
pub(crate) struct ProjectPaths {
    /// The project's root, from which a claim's path is counted.
    pub root: Option<std::path::PathBuf>,
    /// Whether the project's paths are the same in either letter case.
    pub ignores_case: bool,
}

/// A family file as read, with its archive if it came from a [`Store`](crate::Store). Clones share the text.
#[derive(Debug, Clone)]
pub struct Family {
    pub(crate) document: Arc<Document>,
    pub(crate) archive: Arc<Archive>,
    /// The moment from which a live row's time of day takes its date.
    anchor: Option<Timestamp>,
    /// The tree of the live rows alone, which is all that most writes need. `None` if a live row has a folded parent.
    live_tree: Option<Arc<Tree>>,
    /// The tree of the live and the folded rows, built on first use.
    whole_tree: Arc<OnceLock<Tree>>,
    /// Empty except within a transaction.
    staged: StagedRows,
    lookups: Arc<Lookups>,
    pub(crate) project_paths: ProjectPaths,
    pub(crate) witnesses: Witnesses,
    pub(crate) notes: Arc<Notes>,
}

impl Family {
    /// Reads a family that has no archive. What is not understood is kept, and becomes a doubt if it could hide a child.
    ///
    /// # Errors
    ///
    /// Only past a limit, such as 64 MiB or a tree 256 deep.
    pub fn parse(text: impl Into<String>) -> Result<Self> {
        Self::without_archive(Document::parse(text.into())?)
    }

    pub(crate) fn without_archive(document: Document) -> Result<Self> {
        Self::new(document, Archive::new(archive::USUAL_NAME, None))
    }

    /// Builds a family from its two files. It is an error if the tree is too deep.
    pub(crate) fn new(document: impl Into<Arc<Document>>, archive: impl Into<Arc<Archive>>) -> Result<Self> {
        let document: Arc<Document> = document.into();
        let archive: Arc<Archive> = archive.into();
        let live_tree = Tree::build(BothFiles { live: &document, archive: None });
        let needs_archive =
            archive.exists() && live_tree.doubts.iter().any(|doubt| doubt.cause == DoubtCause::UnknownParent);
        let live_tree = (!needs_archive).then(|| Arc::new(live_tree));
        let family = Self {
            anchor: document.anchor(),
            document,
            archive,
            live_tree,
            whole_tree: Arc::default(),
            staged: StagedRows::default(),
            lookups: Arc::default(),
            project_paths: ProjectPaths::default(),
            witnesses: Witnesses::default(),
            notes: Arc::default(),
        };
        match family.live_tree().too_deep() {
            Some(at) => Err(limits::tree_too_deep().at_line(family.child(at).line())),
            None => Ok(family),
        }
    }

    /// The same family with `document` as its live file.
    pub(crate) fn with_document(&self, document: Document) -> Result<Self> {
        self.with_files(document, Arc::clone(&self.archive))
    }

    /// The same family with another live file and archive. What is known from witnesses and notes is carried over.
    pub(crate) fn with_files(&self, document: Document, archive: impl Into<Arc<Archive>>) -> Result<Self> {
        let project_paths = self.project_paths.clone();
        let witnesses = Witnesses { remains: None, ..self.witnesses.clone() };
        Ok(Self { project_paths, witnesses, notes: Arc::clone(&self.notes), ..Self::new(document, archive)? })
    }

    /// The file's text, byte for byte.
    pub fn text(&self) -> &str {
        self.document.text()
    }

    /// The title, after `Sub-agent family —`.
    pub fn title(&self) -> Option<Cow<'_, str>> {
        self.document.name()
    }

    /// The `Parent (you)` field.
    pub fn thread(&self) -> Option<Cow<'_, str>> {
        self.document.field(FieldLabel::Parent)
    }

    /// The live rows: each parent before its children, and siblings in file order.
    pub fn rows(&self) -> impl Iterator<Item = Child<'_>> {
        self.walk(self.live_tree(), None).filter(|child| !child.is_archived())
    }

    /// The live and the folded rows, each parent before its children.
    pub fn all_rows(&self) -> impl Iterator<Item = Child<'_>> {
        self.walk(self.whole_tree(), None)
    }

    /// The child with this id, live or folded.
    pub fn get(&self, id: &Id) -> Option<Child<'_>> {
        let folded = || self.archive.may_hold(id).then(|| self.whole_tree().by_id.get(id)).flatten();
        let at =
            self.staged.new_row(id).or_else(|| self.live_tree().by_id.get(id).or_else(folded).copied())?;
        if self.staged.is_removed(at) { None } else { Some(self.child(at)) }
    }

    /// The gate, over every row.
    pub fn verdict(&self) -> Verdict<'_> {
        Verdict { unlisted_failures: self.unlisted().failed, ..verdict::over(self, self.all_rows()) }
    }

    /// Whether a live row alone keeps the answer from being "closed". No witness need be asked then.
    pub(crate) fn holds_the_gate(&self) -> bool {
        self.rows().any(|child| !child.status().is_closed() && !child.is_detached())
    }

    /// The gate, over the descendants of one row. A doubt anywhere counts, since it could hide one of them.
    pub fn verdict_under(&self, id: &Id) -> Result<Verdict<'_>> {
        Ok(verdict::over(self, self.require(id)?.descendants()))
    }

    /// The family after `op`, in memory and not folded. Only the rows concerned and `Last updated` differ.
    ///
    /// # Errors
    ///
    /// If the family's state forbids the change, or a doubt stands in its way. It opens no file, so a step
    /// that depends on an artifact is refused: [`Store::update`](crate::Store::update) can take it.
    pub fn apply(&self, op: &Op, now: Timestamp) -> Result<Self> {
        let context = op::OpContext { now, name: "untitled", files: &NoFiles };
        Ok(op::apply_all(self, std::slice::from_ref(op), &context)?.family)
    }

    /// The child with this `id`, or an error that suggests a similar id.
    pub(crate) fn require(&self, id: &Id) -> Result<Child<'_>> {
        self.get(id).ok_or_else(|| {
            let hint = match (
                closest(id.as_str(), self.all_rows().map(|child| child.id().as_str())),
                self.archive.error(),
            ) {
                (Some(guess), _) => Advice::words(format!("did you mean `{guess}`?")),
                (None, Some(error)) => Advice::words(format!("it may be in the archive, but {error}")),
                (None, None) => Advice::from(Call::new("list", "--all")).and(" shows the ids"),
            };
            Error::new(
                ErrorKind::UnknownId,
                format!("no child has the id `{}`", shorten(id.as_str(), limits::ID_CHARS)),
            )
            .advise(hint)
        })
    }

    /// The row with the index `at`, including any staged change to it.
    pub(crate) fn child(&self, at: RowIndex) -> Child<'_> {
        if let Some(staged) = self.staged.get(at)
            && let Some(row) = staged.document.rows.first()
        {
            return Child { family: self, at, document: &staged.document, row };
        }
        self.parsed_child(at)
    }

    /// The row `at` as it is in the text, without any staged change.
    fn parsed_child(&self, at: RowIndex) -> Child<'_> {
        let archive = if at < self.document.rows.next_key() { None } else { self.archive.document() };
        let (document, row) = BothFiles { live: &self.document, archive }.get(at);
        Child { family: self, at, document, row }
    }

    /// The descendants of `top`, or all rows if that is `None`, each parent before its children. Folded rows are
    /// included if `tree` has them.
    fn walk<'a>(&'a self, tree: &'a Tree, top: Option<RowIndex>) -> impl Iterator<Item = Child<'a>> {
        // Only one of these is filled. The tree's own order holds unless a transaction has added, moved or removed rows.
        let mut parsed: &[RowIndex] = &[];
        let mut reshaped = Vec::new();
        if self.staged.has_reshaped() {
            let children = |parent: Option<RowIndex>| {
                let is_parsed = parent.is_none_or(|parent| parent < tree.nodes.next_key());
                self.staged.children(parent, is_parsed.then(|| tree.children(parent)).into_iter().flatten())
            };
            let mut stack: Vec<RowIndex> = children(top).into_iter().rev().collect();
            while let Some(at) = stack.pop() {
                reshaped.push(at);
                stack.extend(children(Some(at)).into_iter().rev());
            }
        } else {
            parsed = top.map_or(&tree.order, |top| tree.descendants(top));
        }
        parsed.iter().copied().chain(reshaped).map(|at| self.child(at))
    }

    /// Stages `record` as the new value of the row `at`, or as a new row if that is `None`. The text is not changed.
    /// It is an error if the tree would become too deep.
    pub(crate) fn stage(&mut self, at: Option<RowIndex>, record: Record) -> Result<()> {
        let old = at.map(|at| self.child(at));
        let is_moved = old.is_none_or(|old| old.record().parent != record.parent);
        let parent = match old {
            Some(old) if !is_moved => old.parent(),
            _ => record.parent.as_ref().and_then(|parent| self.get(parent)),
        };
        if is_moved {
            let height = old.and_then(|old| old.descendants().map(|row| row.depth() - old.depth()).max());
            if parent.map_or(0, Child::depth) + 1 + height.unwrap_or(0) > limits::DEPTH {
                return Err(limits::tree_too_deep());
            }
        }
        let needs_a_place = is_moved || old.is_some_and(Child::is_archived);
        let place = needs_a_place.then(|| Placement { parent: parent.map(|parent| parent.at) });
        let at = at.unwrap_or_else(|| self.staged.next_new());
        self.staged.put(at, record, place)?;
        let mut lookups = std::mem::take(&mut self.lookups);
        Arc::make_mut(&mut lookups).note(self.child(at));
        self.lookups = lookups;
        Ok(())
    }

    /// The smallest tree that has every live row.
    fn live_tree(&self) -> &Tree {
        self.live_tree.as_deref().unwrap_or_else(|| self.whole_tree())
    }

    fn whole_tree(&self) -> &Tree {
        match &self.live_tree {
            Some(live_tree) if !self.archive.exists() => live_tree,
            _ => self.whole_tree.get_or_init(|| {
                Tree::build(BothFiles { live: &self.document, archive: self.archive.document() })
            }),
        }
    }

    /// The doubts in the family file itself, by line.
    pub(crate) fn live_doubts(&self) -> Vec<Doubt> {
        let of_tree = self.live_tree().doubts.iter().filter(|doubt| !doubt.in_archive);
        let mut doubts: Vec<Doubt> = self.document.doubts.iter().chain(of_tree).cloned().collect();
        doubts.extend(mentions::doubts(self, &self.document.mentions));
        doubts.sort_by_key(Doubt::line);
        doubts
    }

    /// The doubts in both files, and those that the witnesses raise.
    pub(crate) fn doubts(&self) -> Vec<Doubt> {
        // A missing file is read as a blank one, whose lack of a table says less than the witnesses do.
        let mut doubts = if self.witnesses.remains.is_some() { Vec::new() } else { self.live_doubts() };
        if let Some(error) = self.archive.error() {
            let doubt =
                Doubt::of_file(DoubtCause::UnreadableRow, format!("the archive cannot be read ({error})"));
            doubts.push(doubt.with_remedy("restore it as a regular UTF-8 file"));
        }
        doubts.extend(witness::doubts(self));
        if let Some(archive) = self.archive.document() {
            let of_lines = archive.doubts.iter().cloned().chain(mentions::doubts(self, &archive.mentions));
            doubts.extend(of_lines.map(|doubt| Doubt { in_archive: true, ..doubt }));
        }
        doubts.extend(self.whole_tree().doubts.iter().filter(|doubt| doubt.in_archive).cloned());
        doubts
    }

    /// Folded rows whose id another child has too, through a merge or a hand edit.
    pub(crate) fn namesakes(&self) -> impl Iterator<Item = Child<'_>> {
        self.whole_tree().namesakes.iter().map(|&at| self.child(at))
    }

    /// The totals of folded rows that cannot be listed, because their archive went missing.
    pub(crate) fn unlisted(&self) -> FoldedTotals {
        match (self.archive.document(), &self.document.summary) {
            (Some(archive), _) => archive.carried,
            (None, Some(summary)) => summary.totals,
            (None, None) => FoldedTotals::default(),
        }
    }

    /// A warning if the archive has rows of which the file does not tell, as when a new file stands where an old one did.
    pub(crate) fn unlinked_archive(&self) -> Option<Warning> {
        if self.document.summary.is_some() || !self.archive.exists() {
            return None;
        }
        let rows = self.folded_count();
        (rows > 0).then(|| Warning::UnlinkedArchive { name: self.archive.name.clone(), rows })
    }

    /// How many rows have been folded, including those of a missing archive.
    pub(crate) fn folded_count(&self) -> usize {
        self.whole_tree().order.len() - self.document.rows.len() + self.unlisted().sum()
    }
}

/// `brief` in lower case and without white space, for comparing.
pub fn brief_key(brief: &str) -> String {
    if brief.is_ascii() {
        let mut key = brief.to_ascii_lowercase();
        key.retain(|c| !c.is_whitespace());
        return key;
    }
    brief.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
