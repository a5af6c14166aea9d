//! Owns the terminal while the dashboard is up, and leaves it as it was found.

use std::io;
use std::io::{BufWriter, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::view::Dashboard;
use crate::command::live::LiveOverview;
use crate::store::watch::rest_after;

use crossterm::event::{self, Event, KeyEventKind};
use crossterm::{cursor, execute, terminal};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

/// Whether the terminal is in raw mode and on the alternate screen.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Holds the terminal for as long as it lives.
struct Screen;

impl Screen {
    fn take() -> io::Result<Self> {
        // Unwinding would restore the terminal too late, after the message has gone to the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        let screen = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::Clear(terminal::ClearType::All))?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Gives the terminal back, if the dashboard still has it. It is safe to call twice.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // If the terminal has gone, there is nothing to restore.
        let _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// A flag that is set by any signal which asks the program to end.
fn ending_signals() -> io::Result<Arc<AtomicBool>> {
    let is_ended = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(*signal, Arc::clone(&is_ended))?;
    }
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&is_ended))?;
    Ok(is_ended)
}

/// Events are read on a thread of their own, because a read from a terminal that has hung up may never return.
fn events() -> Receiver<io::Result<Event>> {
    let (sender, receiver) = mpsc::sync_channel(64);
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    receiver
}

/// Shows the dashboard until a key or a signal ends it.
pub fn show(live: LiveOverview) -> io::Result<()> {
    /// How soon a signal is noticed.
    const LONGEST_WAIT: Duration = Duration::from_millis(200);
    let is_ended = ending_signals()?;
    let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut view = Dashboard::new(live, has_colour);
    let _screen = Screen::take()?;
    // Its own drop would only show the cursor, as the screen's does, and would panic if the terminal has gone.
    let mut terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?);
    let events = events();
    let mut refresh_at = Instant::now();
    let mut draw_at = Instant::now();
    while !is_ended.load(Ordering::Relaxed) && !view.has_quit() {
        let began = Instant::now();
        let is_refreshing = began >= refresh_at;
        let has_changed = is_refreshing && view.refresh();
        if has_changed || began >= draw_at {
            terminal.draw(|frame| view.draw(frame))?;
            // Ages move on by themselves.
            draw_at = began + Duration::from_secs(1);
        }
        if is_refreshing {
            if view.has_news() {
                io::stdout().write_all(b"\x07")?;
                io::stdout().flush()?;
            }
            refresh_at =
                Instant::now() + rest_after(if has_changed { Duration::ZERO } else { began.elapsed() });
        }
        let wait = refresh_at.saturating_duration_since(Instant::now()).min(LONGEST_WAIT);
        for event in events.recv_timeout(wait).into_iter().chain(events.try_iter()) {
            if let Event::Key(key) = event?
                && key.kind != KeyEventKind::Release
            {
                view.press(key);
            }
            draw_at = began;
        }
    }
    Ok(())
}
