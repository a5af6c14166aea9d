//! The dashboard's frames, drawn on a terminal in memory.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent};
use famfile::testing::{Dashboard, Selection, WatchFamilies, Workspace, WorkspaceSettings};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use super::scene::*;
use crate::support::*;

fn workspace(project: &Project) -> Workspace {
    project.share_private_files();
    Workspace::current(WorkspaceSettings::default()).unwrap().around(&project.root).with_clock(now())
}

fn dashboard(project: &Project) -> Dashboard {
    Dashboard::new(
        workspace(project)
            .run(WatchFamilies { selection: Selection::default(), only_current: false })
            .unwrap(),
        true,
    )
}

fn press(view: &mut Dashboard, keys: &str) {
    for key in keys.chars() {
        view.press(KeyEvent::from(match key {
            '\n' => KeyCode::Enter,
            '\x1b' => KeyCode::Esc,
            letter => KeyCode::Char(letter),
        }));
    }
}

fn frame(view: &mut Dashboard, width: u16, height: u16) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| view.draw(frame)).unwrap().buffer.clone()
}

/// The lines of a frame, with each run of cells in one style as `paint` gives it.
fn painted(frame: &Buffer, paint: fn(&Cell, &str) -> String) -> String {
    let mut lines = Vec::new();
    for row in frame.content.chunks(frame.area.width.into()) {
        let mut cells = Vec::new();
        let mut at = 0;
        // A wide character covers the cell after its own.
        while let Some(cell) = row.get(at) {
            cells.push(cell);
            at += cell.symbol().width().max(1);
        }
        let runs = cells.chunk_by(|one, next| one.style() == next.style());
        let line: String =
            runs.map(|run| paint(run[0], &String::from_iter(run.iter().map(|cell| cell.symbol())))).collect();
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

fn text(view: &mut Dashboard, width: u16, height: u16) -> String {
    painted(&frame(view, width, height), |_, text| text.to_owned())
}

#[track_caller]
fn assert_shows(view: &mut Dashboard, shown: &str, hidden: &str) {
    let text = text(view, 120, 30);
    assert!(text.contains(shown) && !text.contains(hidden), "{text}");
}

#[test]
fn each_screen_looks_as_its_snapshot_does() {
    let project = busy_day();
    for (name, keys, width, height) in [
        ("running", "", 80, 24),
        ("review", "n", 80, 24),
        ("answer", "k\n", 80, 24),
        ("search", "/LINK", 80, 24),
        ("filter", "ff", 80, 24),
        ("help", "?", 80, 24),
        ("all", "aG", 140, 24),
        ("narrow", "nn", 50, 24),
    ] {
        let mut view = dashboard(&project);
        press(&mut view, keys);
        insta::assert_snapshot!(name, text(&mut view, width, height));
    }
}

#[test]
fn the_readmes_picture_is_a_real_frame() {
    let project = busy_day();
    // In a browser, wide characters do not keep to the columns.
    at(&project, "release", "09:30", &["update zh --brief 'Translate it into Chinese'"]);
    let mut view = dashboard(&project);
    press(&mut view, "k");
    let coloured = painted(&frame(&mut view, 112, 25), |cell, text| {
        let mut style = anstyle::Style::new();
        if let Color::Indexed(index) = cell.fg {
            style = anstyle::Ansi256Color(index).on_default();
        }
        for (modifier, effect) in [
            (Modifier::BOLD, anstyle::Effects::BOLD),
            (Modifier::DIM, anstyle::Effects::DIMMED),
            (Modifier::REVERSED, anstyle::Effects::INVERT),
        ] {
            if cell.modifier.contains(modifier) {
                style |= effect;
            }
        }
        format!("{style}{text}{style:#}")
    });
    // As it comes, dimmed text is too dark to read on black.
    let picture = anstyle_svg::Term::new().render_svg(&coloured).replace("opacity: 0.4", "opacity: 0.7");
    assert_generated("docs/tree.svg", &picture);
}

#[test]
fn no_key_fails_at_any_size_with_or_without_families() {
    for project in [Project::new(), busy_day()] {
        let mut view = dashboard(&project);
        for key in "jJJK G\nG gh?xnNfFFfa/长z\n\nj\x1b\x1bkg".chars() {
            press(&mut view, &key.to_string());
            for (width, height) in [(0, 0), (1, 1), (3, 40), (72, 4), (200, 5)] {
                frame(&mut view, width, height);
            }
        }
        assert!(!view.has_quit());
        press(&mut view, "q");
        assert!(view.has_quit());
    }
}

#[test]
fn the_choice_outlasts_a_change_of_order_and_the_end_of_its_family() {
    let project = Project::new();
    at(&project, "one", "09:10", &["spawn a 'First job'"]);
    let mut view = dashboard(&project);
    at(&project, "one", "09:20", &["close a 'The whole answer'"]);
    at(&project, "two", "09:30", &["spawn a 'Second job'"]);
    assert!(view.refresh());
    assert_shows(&mut view, "The whole answer", "a running\n");
    assert!(!view.refresh());
    std::fs::remove_dir_all(project.root.join(".famfile/one")).unwrap();
    assert!(view.refresh());
    assert_shows(&mut view, "Second job", "First job");
}

#[test]
fn no_filter_hides_a_doubt_and_a_queued_event_is_noticed() {
    let project = Project::new();
    at(&project, "t", "09:10", &["spawn a Work"]);
    let mut view = dashboard(&project);
    press(&mut view, "F");
    assert_shows(&mut view, "Nothing matches", "cannot tell");
    project.write(".famfile/t/subagents.kept/queue/queued-1.json", "");
    view.refresh();
    assert_shows(&mut view, "! cannot tell", "Nothing matches");
}

#[test]
fn one_family_is_waited_for_and_outlasts_an_editors_save() {
    let project = Project::new();
    let workspace = workspace(&project);
    let live = workspace.run(WatchFamilies { selection: Selection::default(), only_current: true });
    let mut view = Dashboard::new(live.unwrap(), false);
    assert_shows(&mut view, "cannot tell", "nothing open");
    for text in [family(&[open("a")]), String::new()] {
        project.write("subagents.md", text);
        view.refresh();
        assert_shows(&mut view, "Work on a", "cannot tell");
    }
    assert!(frame(&mut view, 80, 24).content.iter().all(|cell| cell.fg == Color::Reset));
    view.refresh();
    assert_shows(&mut view, "cannot tell", "Work on a");
}

#[test]
fn the_bell_rings_once_and_only_for_a_new_need_that_lasts() {
    let project = Project::new();
    at(&project, "t", "09:10", &["spawn old O", "submit old Ready", "spawn a A", "spawn b B"]);
    let mut view = dashboard(&project);
    let mut rings_after = |steps: &[&str]| {
        for step in steps {
            at(&project, "t", "09:20", &[step]);
            view.refresh();
        }
        std::thread::sleep(Duration::from_millis(1100));
        [view.has_news(), view.has_news()]
    };
    assert_eq!(rings_after(&["lost b Dropped"]), [true, false]);
    assert_eq!(rings_after(&["progress a Half", "spawn c C", "close c Done"]), [false, false]);
}
