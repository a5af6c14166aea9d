//! Raises doubts about list items, lines and headings that read as open children, such as `- b: still running`.
//!
//! How little it takes depends on the section. Under a heading about children any open status is enough, and under an
//! unrelated heading only the format's own `(pending)` is.

use super::state::{Prose, Scanner};
use crate::markdown::read::id::Id;
use crate::markdown::read::item::ListItem;
use crate::markdown::read::section::{FileKind, Section, Topic, is_about_children};
use crate::markdown::read::signs;
use crate::markdown::read::status::Status;
use crate::markdown::read::summary::is_closed_bullet;
use crate::markdown::read::terms::{Term, terms};
use crate::markdown::read::{DoubtfulList, Mention};
use crate::markdown::syntax::key;
use crate::markdown::syntax::line::Line;
use crate::markdown::syntax::visible::list_item;
use crate::markdown::syntax::{html, invisible};

const MESSAGE: &str = "this line reads as an open child, but is no row of a family table";
const REMEDY: &str = "make it a row, or put `<!-- famfile: not children -->` above its list";

/// How closely a section has to do with children.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SectionScope {
    /// A family section, or one whose heading is about children.
    Children,
    /// A subsection of one of those, which may be one child's or hold notes.
    Subsection,
    /// The summary, or a section about children whose heading says that they are closed.
    Finished,
    /// A section whose heading is about open work, such as `In progress`, wherever it stands.
    OpenWork,
    /// Directly under the title, above any table.
    Top,
    Elsewhere,
}

impl Scanner<'_> {
    /// Judges every heading, and every line of prose that the scan has put aside.
    pub(super) fn doubt_lists(&mut self) {
        let scopes = self.scopes();
        for (at, &scope) in scopes.iter().enumerate() {
            let section = &self.document.sections[at];
            let Some(heading) = section.heading else { continue };
            if scope == SectionScope::Top {
                continue;
            }
            let words = heading.words.of(self.text);
            let is_entry = scope == SectionScope::Subsection && ListItem::read(words).is_open_entry();
            if is_entry || signs::has_pending_marker(words) {
                self.unreadable(heading.line, MESSAGE, "make it a row");
            }
        }
        let prose = std::mem::take(&mut self.prose);
        for lines in prose.chunk_by(|one, next| one.section == next.section) {
            self.doubt_section(lines, scopes[lines[0].section]);
        }
    }

    /// The scope of each section, in order.
    fn scopes(&self) -> Vec<SectionScope> {
        // The level of the outermost heading about children that is still in force.
        let mut enclosing: Option<usize> = None;
        let mut scopes = Vec::with_capacity(self.document.sections.len());
        for (at, section) in self.document.sections.iter().enumerate() {
            let heading = if self.is_title(at, section) { None } else { section.heading };
            let Some(heading) = heading else {
                enclosing = None;
                scopes.push(SectionScope::Top);
                continue;
            };
            enclosing = enclosing.filter(|&level| level < heading.level);
            let words = heading.words.of(self.text);
            if section.topic != Topic::Other || section.has_table || is_about_children(words) {
                enclosing.get_or_insert(heading.level);
                let is_finished =
                    section.topic == Topic::Summary || (section.topic == Topic::Other && names_closed(words));
                scopes.push(if is_finished { SectionScope::Finished } else { SectionScope::Children });
            } else if names_open_work(words) {
                scopes.push(SectionScope::OpenWork);
            } else if names_closed(words) {
                scopes.push(SectionScope::Elsewhere);
            } else {
                scopes.push(if enclosing.is_some() {
                    SectionScope::Subsection
                } else {
                    SectionScope::Elsewhere
                });
            }
        }
        scopes
    }

    fn is_title(&self, at: usize, section: &Section) -> bool {
        let Some(heading) = section.heading else { return false };
        self.document.title.is_some_and(|title| title.heading.line == heading.line)
            || (at == 1 && heading.level == 1 && section.topic == Topic::Other)
    }

    /// Judges `lines`, which are consecutive lines of prose in one section with this `scope`.
    fn doubt_section(&mut self, lines: &[Prose], scope: SectionScope) {
        let section = lines[0].section;
        let has_generated_bullets = self.document.sections[section].topic == Topic::Summary
            || self.document.kind() == FileKind::Archive;
        let first_table = self.document.tables.first().map(|table| table.first.number);
        let is_below_table = |line: Line| first_table.is_some_and(|table| table < line.number);
        let mut list = DoubtfulList { section, items: Vec::new() };
        let mut is_led_in = false;
        for &Prose { line, .. } in lines {
            let shown = invisible::stripped(line.span.of(self.text))
                .or_else(|| html::as_markdown(line.trimmed(self.text)));
            let content = shown.as_deref().unwrap_or(line.trimmed(self.text)).trim_start_matches(['>', ' ']);
            let item = list_item(content);
            let is_in_list = item.is_some() || (!list.items.is_empty() && line.indent(self.text) > 0);
            if is_in_list {
                list.items.push(line);
            } else {
                self.keep_if_doubtful(&mut list);
                is_led_in = leads_into_children(content);
            }
            let scope = if is_led_in || (scope == SectionScope::Top && is_below_table(line)) {
                SectionScope::Children
            } else {
                scope
            };
            let words = &*signs::without_quoted_pipes(item.unwrap_or(content));
            let is_pending =
                !has_generated_bullets && signs::has_pending_marker(words) && !explains_the_marker(words);
            let is_about_nothing =
                (has_generated_bullets && is_closed_bullet(words)) || signs::is_totals(words);
            if is_pending
                || (!is_about_nothing && self.judge(line, &words.replace("(pending)", ""), is_in_list, scope))
            {
                self.unreadable(line, MESSAGE, REMEDY);
                self.sections_in_doubt.insert(section);
            }
        }
        self.keep_if_doubtful(&mut list);
    }

    /// Returns whether `words`, the text of `line`, say that a child is open. If they only name what may be a child,
    /// the line is recorded as a mention and the result is false.
    fn judge(&mut self, line: Line, words: &str, is_in_list: bool, scope: SectionScope) -> bool {
        if scope == SectionScope::Elsewhere || (scope == SectionScope::Top && !is_in_list) {
            return false;
        }
        let unmarked = words.trim_end().strip_suffix(Mention::MARK);
        let item = ListItem::read(unmarked.map_or(words, str::trim_end));
        let is_among_children = matches!(scope, SectionScope::Children | SectionScope::Finished);
        let mut mention = |id: Option<Id>, is_called_open: bool| {
            self.document.mentions.extend(id.map(|id| Mention {
                line,
                id,
                is_certainly_an_id: unmarked.is_some(),
                is_called_open,
            }));
        };
        if is_among_children && let Some(named) = item.after_open_label() {
            mention(named.id(), true);
            return item.says_children_are_still_open();
        }
        let is_open_entry = item.is_open_entry();
        let is_labelled_open = match item.labelled_status() {
            Some(Status::Unknown) => is_in_list || scope == SectionScope::Subsection,
            status => status == Some(Status::Open),
        };
        let says_open = match scope {
            SectionScope::Children | SectionScope::Finished => {
                let has_open_field =
                    if is_in_list { item.says_open() } else { item.has_open_mark() || is_open_entry };
                has_open_field || is_labelled_open || item.says_children_are_still_open()
            }
            SectionScope::OpenWork | SectionScope::Subsection => is_labelled_open,
            SectionScope::Top | SectionScope::Elsewhere => is_open_entry,
        };
        let may_be_an_entry = is_in_list
            && matches!(scope, SectionScope::Children | SectionScope::OpenWork | SectionScope::Subsection);
        if !says_open && may_be_an_entry && !item.says_closed() {
            mention(item.id(), item.says_open());
        }
        says_open
    }

    /// Ends `list`. If one of its lines has raised a doubt it is saved in the document, so that `lint --fix` can make
    /// rows of it.
    fn keep_if_doubtful(&mut self, list: &mut DoubtfulList) {
        let items = std::mem::take(&mut list.items);
        let latest = self.document.doubts.last().filter(|doubt| doubt.message == MESSAGE);
        if latest.is_some_and(|doubt| items.iter().any(|line| line.number == doubt.line)) {
            self.document.lists.push(DoubtfulList { section: list.section, items });
        }
    }
}

/// Whether a heading is an open status, alone or with a word for work, as `Still running` and `Pending tasks` are.
fn names_open_work(heading: &str) -> bool {
    let is_work = |word: &Term<'_>| ["work", "tasks", "jobs"].contains(&key(word.text).as_str());
    let words = terms(heading);
    words.iter().any(Term::says_open)
        && words
            .iter()
            .all(|word| word.meaning.is_some() || word.is_mark || word.is_number() || is_work(word))
}

fn names_closed(heading: &str) -> bool {
    terms(heading).first().and_then(Term::state).is_some_and(|state| state.status().is_closed())
}

/// Whether `words` are a legend that explains `(pending)`, as in `(pending) = still running`.
fn explains_the_marker(words: &str) -> bool {
    let (before, after) = words.split_once("(pending)").unwrap_or_default();
    let is_first = before.trim_matches(['*', '_', ' ']).is_empty();
    after.trim_start().starts_with('=')
        || (is_first && after.trim_start_matches(['*', '_', ' ']).starts_with([':', '—', '–']))
}

/// Whether `content` introduces a list of children as a heading would, like `**Sub-agents**` or `Workers:`.
fn leads_into_children(content: &str) -> bool {
    let is_label = content.trim_end_matches('*').ends_with([':', '：'])
        || (content.starts_with("**") && content.ends_with("**"));
    is_label && content.split_whitespace().count() <= 4 && is_about_children(content)
}
