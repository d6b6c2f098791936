//! A pane's screen and keyboard.

use std::sync::LazyLock;

use ansi_to_tui::IntoText;
use eyre::Result;
use ratatui::text::Line;
use regex::Regex;

use super::Call;
use crate::session::Pane;

/// Hyperlinks, character-set shifts and underline styles: newer tmux versions emit them, and the
/// parser would lose the text after them.
static UNPARSED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("\x1b\\][^\x07\x1b\n]*(\x07|\x1b\\\\)|[\x0e\x0f]|\x1b\\[[0-9;]*:[0-9;:]*m").ok());

/// The pane's text. It fails if the pane's server has been replaced, whose ids mean other panes.
pub fn capture(pane: &Pane) -> Result<String> {
    capture_with(pane, "-p")
}

pub fn capture_styled(pane: &Pane) -> Result<Vec<Line<'static>>> {
    Ok(styled(&capture_with(pane, "-pe")?))
}

fn capture_with(pane: &Pane, flags: &str) -> Result<String> {
    let output = Call::to(&pane.server)
        .then(["display-message", "-p", "#{pid}"])
        .then(["capture-pane", flags, "-t", &pane.id.to_string()])
        .run()?;
    match output.split_once('\n') {
        Some((pid, screen)) if pid.parse() == Ok(pane.server.pid) => Ok(screen.to_owned()),
        _ => refuse!("the session's tmux server has ended", "このセッションの tmux サーバーは終了しています"),
    }
}

fn styled(capture: &str) -> Vec<Line<'static>> {
    let parsed = UNPARSED.as_ref().and_then(|unparsed| unparsed.replace_all(capture, "").as_bytes().into_text().ok());
    parsed.unwrap_or_default().lines
}

/// Writes to the program in a pane as if from its keyboard. Unlike `send-keys`, a paste goes past
/// copy mode and `synchronize-panes`, and takes no word for the name of a key.
pub fn type_into(pane: &Pane, input: &str) -> Result<()> {
    let buffer = format!("cts-{}-{}", std::process::id(), pane.id);
    let paste = super::quote::words(["paste-buffer", "-dr", "-b", &buffer, "-t", &pane.id.to_string()]);
    let same_server = format!("#{{==:#{{pid}},{}}}", pane.server.pid);
    let call =
        Call::to(&pane.server).then(["load-buffer", "-b", &buffer, "-"]).then(["if-shell", "-F", &same_server, &paste]);
    call.with_input(input).run().map(drop).inspect_err(|_| {
        Call::to(&pane.server).then(["delete-buffer", "-b", &buffer]).run().ok();
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_keep_their_text_and_colour_carries_over_lines() {
        let lines = styled("\x1b[31ma\n\x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\ \x1b[4:3mrest\n");
        assert_eq!(lines.iter().map(Line::to_string).collect::<Vec<_>>(), ["a", "link rest"]);
        assert_eq!(lines[1].spans[0].style.fg, Some(ratatui::style::Color::Red));
    }
}
