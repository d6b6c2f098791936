//! The terminal, while the picker or a sidebar has it.

use std::io::{self, Write};
use std::os::fd::AsFd;

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Position;
use ratatui::{Frame, Terminal};

pub struct Screen {
    /// Each frame is gathered here and written at once, so the cursor is never seen mid-screen,
    /// where an IME would follow it.
    terminal: Terminal<CrosstermBackend<Gathered>>,
    gathered: Gathered,
    last: Vec<u8>,
    /// Whether keys were waiting when raw mode began.
    pub typed_ahead: bool,
}

#[derive(Clone, Default)]
struct Gathered(std::rc::Rc<std::cell::RefCell<Vec<u8>>>);

impl Write for Gathered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let typed_ahead = poll(&mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO)? > 0;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        // The theme sees to NO_COLOR. crossterm's own way of doing so resets bold and dim too.
        crossterm::style::force_color_output(true);
        let mut gathered = Gathered::default();
        queue!(gathered, EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
        let terminal = Terminal::new(CrosstermBackend::new(gathered.clone()))?;
        Ok(Self { terminal, gathered, last: Vec::new(), typed_ahead })
    }

    /// `render` returns where the cursor belongs.
    pub fn draw(&mut self, render: impl FnOnce(&mut Frame) -> Option<Position>) -> io::Result<()> {
        self.terminal.draw(|frame| {
            if let Some(cursor) = render(frame) {
                frame.set_cursor_position(cursor);
            }
        })?;
        // A frame with no change still places the cursor. Writing that again would only wake tmux.
        let bytes = self.gathered.0.take();
        if bytes != self.last {
            let mut out = io::stdout().lock();
            out.write_all(&bytes).and_then(|()| out.flush())?;
            self.last = bytes;
        }
        Ok(())
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.last.clear();
        // `Terminal::clear` would ask the terminal where its cursor is, and wait.
        self.terminal.resize(self.terminal.size()?.into())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    execute!(io::stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show).ok();
    terminal::disable_raw_mode().ok();
}
