//! `cts sidebar`

use eyre::Result;

use super::Caller;
use crate::sidebar::{self, windows};
use crate::tmux;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Switch {
    /// Open it; if it is open, focus it; from inside it, close it
    #[default]
    Toggle,
    On,
    Off,
    /// Bring every window into line
    #[value(hide = true)]
    Arrange,
    /// Be the sidebar of this pane
    #[value(hide = true)]
    Pane,
}

pub fn run(caller: &Caller, switch: Switch) -> Result<()> {
    let Some(server) = tmux::nearest() else {
        refuse!("no tmux server is running", "tmux サーバーが動いていません")
    };
    match switch {
        Switch::Toggle => windows::toggle(&server, caller.client().ok().flatten().as_ref()),
        Switch::On => windows::turn(&server, true),
        Switch::Off => windows::turn(&server, false),
        Switch::Arrange => windows::arrange(&server),
        Switch::Pane => {
            // A pane that ended would be opened again at once, and its last words never read.
            std::panic::set_hook(Box::new(|panic| stay(&panic.to_string())));
            sidebar::run().inspect_err(|error| stay(&format!("{error:#}")))
        }
    }
}

fn stay(last_words: &str) {
    eprintln!("cts: {last_words}");
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
}
