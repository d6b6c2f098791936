//! What the client's screen shows, other than a dialog about a request.

use ratatui::style::Modifier;
use ratatui::text::Line;

/// The question of a dialog that comes before the session starts, such as the one about trust.
pub fn startup_dialog(screen: &str) -> Option<String> {
    let mut lines = screen.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let footer = lines.by_ref().take(2).collect::<String>().to_lowercase();
    let asks = footer.contains("enter to confirm") && screen.contains('❯');
    asks.then(|| {
        if screen.contains("trust") {
            tr!("Trust this folder?", "このフォルダを信頼しますか?")
        } else {
            tr!("Start-up dialog", "起動時のダイアログ")
        }
    })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputBox {
    Empty,
    Draft(String),
}

/// The box between the last two rules on the screen, if it is the one for prompts.
pub fn input_box(screen: &[Line]) -> Option<InputBox> {
    // The upper rule may carry the session's name.
    let is_rule = |line: &Line| {
        let text = line.to_string();
        text.starts_with('─') && text.trim_end().ends_with('─')
    };
    let bottom = screen.iter().rposition(is_rule)?;
    let top = screen[..bottom].iter().rposition(is_rule)?;
    let spans = screen[top + 1..bottom].iter().flat_map(|line| &line.spans);
    let mut cells = spans.flat_map(|span| span.content.chars().map(|c| (c, span.style.add_modifier)));
    let (mark, _) = cells.next().filter(|(mark, _)| ['❯', '!'].contains(mark))?;
    let written: Vec<_> = cells.filter(|(c, _)| !c.is_whitespace()).collect();
    // A hint or a suggested prompt is dim, but for its first letter under the cursor.
    let is_faint = |at: usize, style: Modifier| {
        style.contains(Modifier::DIM) || (at == 0 && written.len() > 1 && style.contains(Modifier::REVERSED))
    };
    let is_hint = written.iter().enumerate().all(|(at, (_, style))| is_faint(at, *style));
    Some(match mark {
        '❯' if is_hint => InputBox::Empty,
        _ => InputBox::Draft(written.into_iter().map(|(c, _)| c).collect()),
    })
}

/// The bytes that paste a prompt into the box so that Enter then submits it as text.
pub fn paste(prompt: &str) -> String {
    // A leading `!` would run the rest in a shell. A trailing `\` or `:smile` would take the Enter
    // for itself; the client trims the space that prevents it.
    let guard = if prompt.starts_with('!') { " " } else { "" };
    format!("\x1b[200~{guard}{} \x1b[201~", prompt.replace('\n', "\r"))
}

/// Whether the client would quit on this prompt instead of answering it.
pub fn quits(prompt: &str) -> bool {
    ["exit", "quit", ":q", ":q!", ":wq", ":wq!"].contains(&prompt.trim())
}
