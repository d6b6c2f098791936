//! Running a command to its end.

use std::io::{Seek, Write};
use std::process::Command;

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    fn run_with(&mut self, stdin: impl AsRef<[u8]>) -> Outcome;

    fn run(&mut self) -> Outcome {
        self.run_with("")
    }
}

impl Run for Command {
    fn run_with(&mut self, stdin: impl AsRef<[u8]>) -> Outcome {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_ref()).unwrap();
        input.rewind().unwrap();
        let output = self.stdin(input).output().unwrap_or_else(|error| panic!("{:?}: {error}", self.get_program()));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Outcome {
    /// What a command that must have succeeded printed.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout.trim_end().to_owned()
    }

    /// Exit 0, and not a word.
    #[track_caller]
    pub fn assert_silent(self) {
        assert_eq!((self.code, &*self.stdout, &*self.stderr), (Some(0), "", ""));
    }

    /// Exit 1, with one line that holds the cause.
    #[track_caller]
    pub fn assert_refused(self, cause: &str) {
        assert!(self.code == Some(1) && self.stderr.lines().count() == 1 && self.stderr.contains(cause), "{self:#?}");
    }
}
