//! A program on a pty, seen through a terminal emulator.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use avt::{Pen, Vt};
use nix::sys::signal::Signal;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use super::{signal, wait_for};

/// The bytes that keys send.
pub mod key {
    pub const ENTER: &str = "\r";
    pub const ESC: &str = "\x1b";
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";
    pub const PREFIX: &str = "\x02";
    pub const CTRL_N: &str = "\x0e";
    pub const CTRL_P: &str = "\x10";
    pub const CTRL_U: &str = "\x15";
    pub const CTRL_W: &str = "\x17";
    pub const CTRL_Y: &str = "\x19";
    pub const CTRL_CARET: &str = "\x1e";
}

/// The key hints are the last line of the picker's first frame.
pub fn has_hints(line: &str) -> bool {
    line.contains(" enter ") || line.contains(" esc ")
}

pub struct Terminal {
    /// The tty, which is also what tmux calls a client on it.
    pub name: String,
    display: Arc<Mutex<Display>>,
    keyboard: RefCell<Box<dyn Write + Send>>,
    program: RefCell<Box<dyn Child + Send + Sync>>,
    _pty: Box<dyn MasterPty + Send>,
}

struct Display {
    emulator: Vt,
    output: Vec<u8>,
    /// How much of the output the emulator has had. The rest is part of a character.
    fed: usize,
}

impl Display {
    fn receive(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        let new = &self.output[self.fed..];
        let partial = new.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        self.emulator.feed_str(&String::from_utf8_lossy(&new[..new.len() - partial]));
        self.fed = self.output.len() - partial;
    }
}

impl Terminal {
    /// Runs a sandbox's command on a terminal of (columns, rows).
    pub fn open(command: &Command, (cols, rows): (u16, u16)) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env_clear();
        command.get_envs().filter_map(|(name, value)| Some((name, value?))).for_each(|(n, v)| builder.env(n, v));
        let pty = portable_pty::native_pty_system().openpty(PtySize { cols, rows, ..PtySize::default() }).unwrap();
        let emulator = Vt::new(cols.into(), rows.into());
        let display = Arc::new(Mutex::new(Display { emulator, output: Vec::new(), fed: 0 }));
        let (shared, mut reader) = (display.clone(), pty.master.try_clone_reader().unwrap());
        let program = pty.slave.spawn_command(builder).unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                shared.lock().unwrap().receive(&buffer[..length]);
            }
        });
        Self {
            name: pty.master.tty_name().unwrap().display().to_string(),
            display,
            keyboard: pty.master.take_writer().unwrap().into(),
            program: program.into(),
            _pty: pty.master,
        }
    }

    pub fn press(&self, keys: &str) {
        self.keyboard.borrow_mut().write_all(keys.as_bytes()).unwrap();
    }

    /// Clicks on a line, counted from 0, several times in quick succession.
    pub fn click(&self, line: usize, times: usize) {
        self.press(&format!("\x1b[<0;10;{0}M\x1b[<0;10;{0}m", line + 1).repeat(times));
    }

    /// Turns the wheel over a line. Downwards is positive.
    pub fn wheel(&self, line: usize, notches: isize) {
        let button = if notches < 0 { 64 } else { 65 };
        self.press(&format!("\x1b[<{button};10;{}M", line + 1).repeat(notches.unsigned_abs()));
    }

    pub fn lines(&self) -> Vec<String> {
        self.display.lock().unwrap().emulator.view().map(|line| line.text().trim_end().to_owned()).collect()
    }

    pub fn screen(&self) -> String {
        self.lines().join("\n")
    }

    /// All the text on the screen whose style is of some kind.
    pub fn styled(&self, is_of_kind: impl Fn(&Pen) -> bool) -> String {
        let display = self.display.lock().unwrap();
        let cells = display.emulator.view().flat_map(avt::Line::cells);
        cells.filter(|cell| cell.width() > 0 && is_of_kind(cell.pen())).map(avt::Cell::char).collect()
    }

    /// The cursor's (column, line), if it is visible.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        self.display.lock().unwrap().emulator.cursor().into()
    }

    /// Every byte that the program has written.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.display.lock().unwrap().output).into_owned()
    }

    /// Waits for a text, and returns the number of the first line that has it.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> usize {
        let position = |lines: &[String]| lines.iter().position(|line| line.contains(text));
        position(&self.wait_until(&format!("{text:?}"), |lines| position(lines).is_some())).unwrap()
    }

    #[track_caller]
    pub fn wait_gone(&self, text: &str) {
        self.wait_until(&format!("{text:?} to go"), |lines| !lines.iter().any(|line| line.contains(text)));
    }

    /// Waits for the picker's cursor to be on the row that has a text.
    #[track_caller]
    pub fn wait_selected(&self, text: &str) {
        let selected = |line: &String| line.contains('▌') && line.contains(text);
        self.wait_until(&format!("{text:?} to be selected"), |lines| lines.iter().any(selected));
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, good: impl Fn(&[String]) -> bool) -> Vec<String> {
        wait_for(what, || self.lines(), |lines| good(lines))
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn wait_exit(&self) -> u32 {
        let status = || self.program.borrow_mut().try_wait().unwrap();
        wait_for("the program to end", status, Option::is_some).unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let program = self.program.get_mut();
        if let (Ok(None), Some(pid)) = (program.try_wait(), program.process_id()) {
            signal(pid.cast_signed(), Signal::SIGKILL);
            program.wait().ok();
        }
    }
}
