//! What each key does.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::items::Filter;
use super::state::{Dashboard, InputMode};

/// The keys and what they do, for the help.
pub const HELP: [(&str, &str); 12] = [
    ("↑ ↓  k j", "move, or scroll the details"),
    ("PgUp PgDn  ^B ^F", "the same by a page; ^U ^D by half"),
    ("Home End  g G", "go to the top or the bottom"),
    ("→ l Enter", "give the details the whole screen"),
    ("← h", "go back to the list"),
    ("K J", "scroll the details from the list"),
    ("n N", "next or previous line that needs you"),
    ("/", "search titles, ids, briefs and results"),
    ("f F", "filter by the next or previous state"),
    ("a", "add finished families and folded rows"),
    ("Esc", "go back, clear search and filter, quit"),
    ("q ^C", "quit"),
];

impl Dashboard {
    pub fn press(&mut self, key: KeyEvent) {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match self.mode {
            _ if has_control && key.code == KeyCode::Char('c') => self.mode = InputMode::Quit,
            InputMode::Quit => {}
            InputMode::Search => self.type_in_search(key.code, has_control),
            _ if key.code == KeyCode::Char('q') => self.mode = InputMode::Quit,
            InputMode::Help => self.mode = InputMode::List,
            InputMode::List | InputMode::Details => match self.distance(key.code, has_control) {
                Some(lines) if self.mode == InputMode::Details => self.scroll(lines),
                Some(lines) => self.choose(self.chosen.saturating_add_signed(lines)),
                None if has_control => {}
                None => self.command(key.code),
            },
        }
    }

    /// How many lines down `key` moves, with a negative number for up. `None` if it does not move.
    fn distance(&self, key: KeyCode, has_control: bool) -> Option<isize> {
        let page = self.page.cast_signed();
        Some(match (key, has_control) {
            (KeyCode::Up | KeyCode::Char('k'), false) => -1,
            (KeyCode::Down | KeyCode::Char('j'), false) => 1,
            (KeyCode::PageUp, _) | (KeyCode::Char('b'), true) => -page,
            (KeyCode::PageDown | KeyCode::Char(' '), _) | (KeyCode::Char('f'), true) => page,
            (KeyCode::Char('u'), true) => -page / 2,
            (KeyCode::Char('d'), true) => page / 2,
            (KeyCode::Home | KeyCode::Char('g'), false) => isize::MIN,
            (KeyCode::End | KeyCode::Char('G'), false) => isize::MAX,
            _ => return None,
        })
    }

    /// Scrolls the details by `lines`. The next drawing limits that to their length.
    fn scroll(&mut self, lines: isize) {
        self.scrolled = self.scrolled.saturating_add_signed(lines);
    }

    /// Acts on a key that does not move the selection.
    fn command(&mut self, key: KeyCode) {
        let is_narrowed = self.filter != Filter::Any || !self.search.is_empty();
        match key {
            KeyCode::Esc | KeyCode::Enter | KeyCode::Tab if self.mode == InputMode::Details => {
                self.mode = InputMode::List
            }
            KeyCode::Left | KeyCode::Char('h') => self.mode = InputMode::List,
            KeyCode::Right | KeyCode::Char('l') | KeyCode::Enter | KeyCode::Tab => {
                self.mode = InputMode::Details
            }
            KeyCode::Esc if is_narrowed => {
                self.filter = Filter::Any;
                self.search = String::new();
                self.narrow();
            }
            KeyCode::Esc => self.mode = InputMode::Quit,
            KeyCode::Char('J') => self.scroll(1),
            KeyCode::Char('K') => self.scroll(-1),
            KeyCode::Char(letter @ ('n' | 'N')) => self.choose_next_needing_action(letter == 'N'),
            KeyCode::Char(letter @ ('f' | 'F')) => {
                self.filter = self.filter.turned(if letter == 'f' { 1 } else { -1 });
                self.narrow();
            }
            KeyCode::Char('a') => {
                self.live = self.live.with_all_toggled();
                self.list_again();
            }
            KeyCode::Char('/') => self.mode = InputMode::Search,
            KeyCode::Char('?') | KeyCode::F(1) => self.mode = InputMode::Help,
            _ => {}
        }
    }

    fn type_in_search(&mut self, key: KeyCode, has_control: bool) {
        match key {
            KeyCode::Char('u') if has_control => self.search.clear(),
            KeyCode::Char(letter) if !has_control => self.search.push(letter),
            KeyCode::Backspace => drop(self.search.pop()),
            KeyCode::Esc => {
                self.mode = InputMode::List;
                self.search.clear();
            }
            KeyCode::Enter | KeyCode::Up | KeyCode::Down => self.mode = InputMode::List,
            _ => {}
        }
        self.narrow();
    }
}
