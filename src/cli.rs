//! The command line: its definition, and how each command's result reaches the user.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use eyre::Result;

use crate::action::answer::Answer;
use crate::cmd::{self, Caller};
use crate::roster::Direction;
use crate::session::PaneId;
use crate::store::LabelKind;
use crate::{text, tmux};

/// Find the Claude Code session that needs you, and go there.
///
/// An ID is a session id, a unique prefix of one, or a pane id such as %7.
#[derive(Parser)]
#[command(name = "cts", version, after_help = "Example:\n  cts            open the picker")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The tmux client to move [default: the caller's]
    #[arg(long, global = true, value_name = "NAME")]
    client: Option<String>,
    /// The pane in which a key was pressed. Marks a call from a key binding.
    #[arg(long, global = true, hide = true)]
    from: Option<PaneId>,
    /// An option that the key binding carries, as name=value
    #[arg(long, global = true, hide = true)]
    look: Vec<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Open the picker (the default)
    #[command(after_help = "Example:\n  cts pick billing")]
    Pick {
        /// Start with this query
        query: Vec<String>,
    },
    /// List the live sessions, waiting first
    #[command(after_help = "Example:\n  cts list --json | jq -r '.[] | select(.state == \"waiting\") | .id'")]
    List {
        /// Print an array of rows, for scripts
        #[arg(long)]
        json: bool,
    },
    /// Go to the session that has waited longest; again for the next
    #[command(after_help = "Example:\n  cts next")]
    Next,
    /// Walk the queue backwards
    #[command(after_help = "Example:\n  cts prev")]
    Prev,
    /// Return to the pane that cts last took you from
    #[command(after_help = "Example:\n  cts back")]
    Back,
    /// Go to a session
    #[command(after_help = "Example:\n  cts jump 3f2a")]
    Jump { id: String },
    /// Allow the request that a session is waiting on, this once
    #[command(after_help = "Example:\n  cts approve 3f2a --request 9c1d0e7b5a3f2468")]
    Approve(Answering),
    /// Refuse the request that a session is waiting on
    #[command(after_help = "Example:\n  cts deny %7")]
    Deny(Answering),
    /// Submit a prompt to a session
    #[command(after_help = "Examples:\n  cts send 3f2a 'run the tests again'\n  cts send %7 < prompt.md")]
    Send {
        id: String,
        /// The prompt [default: stdin]
        #[arg(allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// End a session, or dismiss a deferred run
    #[command(after_help = "Example:\n  cts kill 3f2a")]
    Kill { id: String },
    /// Take a finished turn out of the queue, or put it back
    #[command(after_help = "Example:\n  cts mark 3f2a unread")]
    Mark {
        id: String,
        #[arg(value_parser = ["read", "unread"])]
        mark: String,
    },
    /// Run claude -p, holding each call that needs permission until you answer it
    #[command(after_help = "Example:\n  cts run -- 'update the dependencies' --output-format json")]
    Run {
        /// Arguments for claude -p
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        claude_args: Vec<OsString>,
    },
    /// Open the picker on every conversation, past and present
    #[command(after_help = "Example:\n  cts history invoice rounding")]
    History {
        /// Start with this query
        query: Vec<String>,
    },
    /// Find the conversations in which every word occurs
    #[command(after_help = "Example:\n  cts search invoice rounding --json")]
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        /// Print an array of conversations, for scripts
        #[arg(long)]
        json: bool,
    },
    /// Print a conversation; as Markdown when piped
    #[command(after_help = "Example:\n  cts show 3f2a > chat.md")]
    Show { id: String },
    /// Go back into a conversation, starting it in a new window if it has ended
    #[command(after_help = "Example:\n  cts resume 3f2a")]
    Resume { id: String },
    /// Bring back the sessions that went down with tmux, or those of a snapshot
    #[command(after_help = "Example:\n  cts restore --dry-run")]
    Restore(cmd::restore::Args),
    /// Keep named sets of sessions, for cts restore
    #[command(subcommand, after_help = "Example:\n  cts snapshot save friday")]
    Snapshot(Snapshot),
    /// Give a conversation a name of your own
    #[command(after_help = "Example:\n  cts name %7 'release 4.2'")]
    Name(Labelling),
    /// Attach a note to a conversation
    #[command(after_help = "Example:\n  cts note 3f2a 'waiting for the API key'")]
    Note(Labelling),
    /// Show the sessions at the left of every window
    #[command(after_help = "Example:\n  cts sidebar on")]
    Sidebar { switch: Option<cmd::sidebar::Switch> },
    /// Print how many sessions are in each state, for a status line or a prompt
    #[command(after_help = "Example:\n  cts status --plain")]
    Status {
        /// Without tmux's colour codes
        #[arg(long)]
        plain: bool,
    },
    /// Install the binary, the Claude Code plugin and the tmux keys
    #[command(after_help = "Example:\n  cts setup --yes")]
    Setup {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
        /// Leave tmux alone, because a plugin manager loads cts
        #[arg(long)]
        no_tmux_config: bool,
    },
    /// Undo cts setup, keeping your names, notes and snapshots
    #[command(after_help = "Example:\n  cts uninstall --purge")]
    Uninstall {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
        /// Remove the names, notes and snapshots too
        #[arg(long)]
        purge: bool,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  cts completions fish > ~/.config/fish/completions/cts.fish")]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(after_help = "Example:\n  cts man > ~/.local/share/man/man1/cts.1")]
    Man,
    /// Check the installation, or explain one session's state
    #[command(after_help = "Example:\n  cts doctor %7")]
    Doctor { id: Option<String> },
    /// Record a Claude Code hook event, given as JSON on stdin
    #[command(after_help = "Example:\n  cts hook < event.json")]
    Hook,
    /// Hold a call of cts run until it is answered
    #[command(hide = true)]
    Gate,
    /// Say what a checkout lacks, for plugin.tmux
    #[command(hide = true)]
    Lacks { checkout: PathBuf },
    /// Bind the keys in the running tmux server
    #[command(hide = true)]
    Init,
    /// Bring tmux up to date after a change
    #[command(hide = true)]
    Sync {
        /// Panes that have just come into view
        seen: Vec<PaneId>,
        /// This is the status line's regular check
        #[arg(long)]
        check: bool,
    },
}

#[derive(Args)]
struct Answering {
    id: String,
    /// Refuse unless the request is still this one, from cts list --json
    #[arg(long, value_name = "TOKEN")]
    request: Option<String>,
}

#[derive(Args)]
struct Labelling {
    id: String,
    /// The new text; '' removes it, and none prints it
    #[arg(allow_hyphen_values = true)]
    text: Vec<String>,
}

#[derive(Subcommand)]
enum Snapshot {
    /// Save the live sessions under a name, replacing any snapshot of that name
    #[command(after_help = "Example:\n  cts snapshot save friday")]
    Save { name: String },
    /// List the snapshots, newest first
    #[command(after_help = "Example:\n  cts snapshot list")]
    List,
    /// Remove a snapshot; its conversations stay
    #[command(after_help = "Example:\n  cts snapshot rm friday")]
    Rm { name: String },
}

pub fn run() -> ExitCode {
    let Cli { command, client, from, look } = Cli::parse();
    let caller = Caller::new(client, from, look);
    let Err(error) = dispatch(command.unwrap_or(Command::Pick { query: Vec::new() }), &caller) else {
        return ExitCode::SUCCESS;
    };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let cause = text::one_line(&format!("{error:#}"));
    // A key has no terminal, and a popup closes. The message line stays until the next key.
    let server = tmux::here().filter(|_| caller.is_key());
    if server.is_some_and(|server| tmux::message(&server, caller.name(), &cause, 0).is_ok()) {
        return ExitCode::SUCCESS;
    }
    eprintln!("cts: {cause}");
    ExitCode::FAILURE
}

fn dispatch(command: Command, caller: &Caller) -> Result<()> {
    match command {
        Command::Pick { query } => cmd::pick::run(caller, &query.join(" "), false),
        Command::History { query } => cmd::pick::run(caller, &query.join(" "), true),
        Command::Search { query, json } => cmd::recall::search(caller, &query.join(" "), json),
        Command::Show { id } => cmd::recall::show(caller, &id),
        Command::Resume { id } => cmd::recall::resume(caller, &id),
        Command::Name(Labelling { id, text }) => cmd::recall::label(caller, &id, LabelKind::Name, &text),
        Command::Note(Labelling { id, text }) => cmd::recall::label(caller, &id, LabelKind::Note, &text),
        Command::Restore(args) => cmd::restore::restore(caller, args),
        Command::Snapshot(Snapshot::Save { name }) => cmd::restore::save(caller, &name),
        Command::Snapshot(Snapshot::List) => cmd::restore::list(caller),
        Command::Snapshot(Snapshot::Rm { name }) => cmd::restore::remove(caller, &name),
        Command::List { json } => cmd::list::run(caller, json),
        Command::Next => cmd::travel::step(caller, Direction::Next),
        Command::Prev => cmd::travel::step(caller, Direction::Previous),
        Command::Back => cmd::travel::back(caller),
        Command::Jump { id } => cmd::travel::jump(caller, &id),
        Command::Approve(Answering { id, request }) => {
            cmd::act::answer(caller, &id, request.as_deref(), Answer::Approve)
        }
        Command::Deny(Answering { id, request }) => cmd::act::answer(caller, &id, request.as_deref(), Answer::Deny),
        Command::Send { id, text } => cmd::act::send(caller, &id, &text),
        Command::Kill { id } => cmd::act::kill(caller, &id),
        Command::Mark { id, mark } => cmd::act::mark(caller, &id, mark == "read"),
        Command::Run { claude_args } => cmd::run::run(caller, &claude_args),
        Command::Gate => cmd::gate::run(),
        Command::Setup { yes, no_tmux_config } => cmd::setup::setup(caller, yes, !no_tmux_config),
        Command::Uninstall { yes, purge } => cmd::setup::uninstall(caller, yes, purge),
        Command::Lacks { checkout } => cmd::setup::lacks(&checkout),
        Command::Completions { shell } => cmd::manual::completions(&Cli::command(), shell),
        Command::Man => cmd::manual::man(&Cli::command()),
        Command::Doctor { id } => cmd::doctor::run(caller, id.as_deref()),
        Command::Hook => {
            cmd::hook::run();
            Ok(())
        }
        Command::Init => cmd::init::run(),
        Command::Sync { seen, check } => cmd::sync::run(&seen, check),
        Command::Sidebar { switch } => cmd::sidebar::run(caller, switch.unwrap_or_default()),
        Command::Status { plain } => cmd::status::run(caller, plain),
    }
}
