//! `cts status`

use eyre::Result;

use super::{Caller, print};
use crate::live::Live;
use crate::{tmux, view};

pub fn run(caller: &Caller, plain: bool) -> Result<()> {
    let rows = Live::roster(tmux::nearest())?.rows;
    let line = view::status(&rows, &if plain { view::Theme::default() } else { caller.options().status_theme() });
    print((!rows.is_empty()).then(|| if plain { line.to_string() } else { view::print::tmux(&line) }))
}
