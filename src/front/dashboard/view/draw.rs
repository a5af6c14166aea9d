//! Lays the view out: a line of counts, the list beside the details, and a line of keys.

use anstyle::{AnsiColor, Effects};

use super::items::Filter;
use super::keys::HELP;
use super::panes::{child_pane, family_line, family_pane, paragraph, record_pane, row_line, spread};
use super::state::{Dashboard, InputMode};
use crate::render::family::tally_line;
use crate::render::style::{BAD, BOLD, DIM, PLAIN, Styled, pad};

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, Padding, Paragraph};

/// The narrowest screen on which the details stand beside the list, and not below it.
const SIDE_BY_SIDE: u16 = 72;

impl Dashboard {
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let line = Constraint::Length(1);
        let [header, body, footer] = Layout::vertical([line, Constraint::Fill(1), line]).areas(frame.area());
        let body = ruled(frame, body, Borders::TOP | Borders::BOTTOM, Padding::ZERO);
        if self.items.is_empty() {
            self.print(frame, body, &paragraph(DIM, self.why_empty(), body.width.into()));
        } else if self.mode == InputMode::Details {
            self.page = body.height.into();
            self.draw_details(frame, body);
        } else {
            let shares = [Constraint::Percentage(54), Constraint::Fill(1)];
            let (layout, rule, padding) = if body.width >= SIDE_BY_SIDE {
                (Layout::horizontal(shares).spacing(1), Borders::LEFT, Padding::left(1))
            } else {
                (Layout::vertical(shares), Borders::TOP, Padding::ZERO)
            };
            let [list, details] = layout.areas(body);
            self.draw_list(frame, list);
            let details = ruled(frame, details, rule, padding);
            self.draw_details(frame, details);
        }
        self.print(frame, header, &[self.header(header.width.into())]);
        self.print(frame, footer, &[self.footer(footer.width.into())]);
        match self.mode {
            InputMode::Help => self.draw_help(frame),
            InputMode::Search => {
                let typed = u16::try_from(self.prompt().width()).unwrap_or(u16::MAX);
                frame.set_cursor_position((typed.min(footer.width.saturating_sub(1)), footer.y));
            }
            _ => {}
        }
    }

    fn why_empty(&self) -> &'static str {
        if !self.live.families.is_empty() {
            "Nothing matches. Esc clears the search and the filter."
        } else if self.live.selection().all {
            "There is no family to show. One appears when a child is started, or with `famfile import`."
        } else {
            "A family appears here when a child is started. Press a to see the finished ones."
        }
    }

    fn header(&self, width: usize) -> Styled {
        let counts = tally_line(self.live.tally(), self.live.selection().is_filtered());
        let mut place = Styled::default();
        if self.live.selection().all {
            place = place.and(DIM, "all · ");
        }
        let place = place.and(DIM, format!("{}/{}", self.items.len().min(self.chosen + 1), self.items.len()));
        spread(counts, place, width)
    }

    fn prompt(&self) -> Styled {
        Styled::default().and(BOLD, format!("/{}", self.search))
    }

    fn footer(&self, width: usize) -> Styled {
        let mut narrowing = Styled::default();
        if self.mode == InputMode::Search || !self.search.is_empty() {
            narrowing = self.prompt().and(PLAIN, "  ");
        }
        if self.filter != Filter::Any {
            narrowing = narrowing.and(DIM, "filter: ").and(BOLD, self.filter.name()).and(PLAIN, "  ");
        }
        let keys: &[(&str, &str)] = match self.mode {
            InputMode::Search => &[("Enter", "keep"), ("Esc", "clear")],
            InputMode::Details => &[("↑↓", "scroll"), ("←", "back"), ("?", "help"), ("q", "quit")],
            _ if narrowing.width() > 0 => &[("Esc", "clear"), ("?", "help"), ("q", "quit")],
            _ => &[
                ("q", "quit"),
                ("?", "help"),
                ("↑↓", "move"),
                ("→", "read"),
                ("n", "needs you"),
                ("/", "search"),
                ("f", "filter"),
                ("a", "all"),
            ],
        };
        let mut line = narrowing;
        for (key, words) in keys {
            line = line.and(BOLD, key).and(DIM, format!(" {words}  "));
        }
        line.cut(Some(width))
    }

    fn draw_list(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let width = usize::from(area.width);
        self.page = usize::from(area.height).max(1);
        // Where there is room, the line above the chosen one shows too, since it may be its family's.
        let highest = self.chosen.saturating_sub(usize::from(self.page > 1));
        self.top = self.top.min(self.items.len().saturating_sub(self.page));
        self.top = self.top.min(highest).max((self.chosen + 1).saturating_sub(self.page));
        for ((at, item), row) in self.items.iter().enumerate().skip(self.top).zip(area.rows()) {
            let line = match self.child(item) {
                Some(child) => row_line(child, &item.branch, width),
                None => family_line(&self.watched(item).family, width),
            };
            self.print(frame, row, &[line]);
            if at == self.chosen {
                // The terminal's own two colours, swapped, are legible whatever its theme.
                let bar = Style::new().fg(Color::Reset).remove_modifier(Modifier::DIM);
                frame.buffer_mut().set_style(row, bar.add_modifier(Modifier::REVERSED));
            }
        }
    }

    fn draw_details(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let width = usize::from(area.width);
        let height = usize::from(area.height);
        let Some(item) = self.items.get(self.chosen) else { return };
        let watched = &self.live.families[item.family];
        let upper = match item.row.and_then(|row| watched.family.children.get(row)) {
            None => family_pane(&watched.family, width),
            Some(child) => {
                if self.record.as_ref().is_none_or(|(wrapped_to, _)| *wrapped_to != width) {
                    let lines = match self.live.show(watched, &child.row.id) {
                        Ok(shown) => record_pane(&shown, width),
                        Err(error) => paragraph(BAD, &error.to_string(), width),
                    };
                    self.record = Some((width, lines));
                }
                child_pane(child, width)
            }
        };
        let lower = self.record.as_ref().map_or(&[][..], |(_, lines)| lines);
        let length = upper.len() + lower.len();
        self.scrolled = self.scrolled.min(length.saturating_sub(height));
        let mut lines: Vec<Styled> =
            upper.iter().chain(lower).skip(self.scrolled).take(height).cloned().collect();
        let below = length - self.scrolled - lines.len();
        if below > 0
            && height > 1
            && let Some(last) = lines.last_mut()
        {
            *last = Styled::default().and(DIM, format!("↓ {} more lines", below + 1));
        }
        self.print(frame, area, &lines);
    }

    fn draw_help(&self, frame: &mut Frame<'_>) {
        let line =
            |(keys, words): &(&str, &str)| Styled::default().and(BOLD, pad(keys, 18)).and(PLAIN, words);
        let mut lines: Vec<Styled> = HELP.iter().map(line).collect();
        lines.push(Styled::default());
        lines.push(Styled::default().and(DIM, "The bell rings when something comes to need you."));
        let height = u16::try_from(lines.len() + 2).unwrap_or(u16::MAX);
        let area = frame.area().centered(Constraint::Length(62), Constraint::Length(height));
        let border = Block::bordered().title(" Keys ").padding(Padding::horizontal(1));
        frame.render_widget(Clear, area);
        frame.render_widget(&border, area);
        self.print(frame, border.inner(area), &lines);
    }

    /// Draws `lines` in `area`.
    fn print(&self, frame: &mut Frame<'_>, area: Rect, lines: &[Styled]) {
        let lines = lines.iter().map(|line| {
            Line::from_iter(line.parts().map(|(style, text)| Span::styled(text, self.style(style))))
        });
        frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), area);
    }

    /// `style` in ratatui's terms, without its colour if colours are off.
    fn style(&self, style: anstyle::Style) -> Style {
        let mut converted = Style::new();
        for (effect, modifier) in [(Effects::BOLD, Modifier::BOLD), (Effects::DIMMED, Modifier::DIM)] {
            if style.get_effects().contains(effect) {
                converted = converted.add_modifier(modifier);
            }
        }
        match style.get_fg_color() {
            Some(anstyle::Color::Ansi(colour)) if self.has_colour => converted.fg(mid_tone(colour)),
            _ => converted,
        }
    }
}

/// Draws faint rules at the `sides` of `area`, and gives what is within them.
fn ruled(frame: &mut Frame<'_>, area: Rect, sides: Borders, padding: Padding) -> Rect {
    let block = Block::new().borders(sides).border_style(Modifier::DIM).padding(padding);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// The shade to draw `colour` in. It has a contrast of about 4 to 1 on both white and black, where a theme's own yellow
/// or cyan can vanish.
fn mid_tone(colour: AnsiColor) -> Color {
    match colour {
        AnsiColor::Red => Color::Indexed(196),
        AnsiColor::Green => Color::Indexed(28),
        AnsiColor::Yellow => Color::Indexed(130),
        AnsiColor::Magenta => Color::Indexed(164),
        AnsiColor::Cyan => Color::Indexed(31),
        _ => Color::Reset,
    }
}
