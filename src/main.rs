//! cts: a tmux switcher for people who run many Claude Code sessions at once.

#[macro_use]
mod lang;

mod action;
mod claude;
mod cli;
mod cmd;
mod desktop;
mod follow;
mod history;
mod install;
mod live;
mod picker;
mod process;
mod roster;
mod session;
mod sidebar;
mod store;
mod terminal;
mod text;
mod tmux;
mod view;

use std::process::ExitCode;

fn main() -> ExitCode {
    lang::Lang::of_locale().adopt();
    // The hook comes before the argument parser, which exits 2 on a bad flag. To Claude Code,
    // that means "block".
    if std::env::args_os().nth(1).is_some_and(|word| word == "hook") && !cmd::hook::wants_help() {
        cmd::hook::run();
        return ExitCode::SUCCESS;
    }
    cli::run()
}

/// An environment variable. An empty one is absent.
fn env(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() }
}
