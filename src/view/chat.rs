//! A conversation as a chat, or as Markdown.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tui_markdown::{Options, StyleSheet};

use super::Theme;
use crate::session::Message;
use crate::text::{self, Fit};

/// Markdown in the theme's colours, which suit any background.
#[derive(Clone)]
struct Sheet(Theme);

impl StyleSheet for Sheet {
    fn heading(&self, _level: u8) -> Style {
        Style::new().bold().underlined()
    }

    fn heading_marker(&self, _level: u8) -> &str {
        ""
    }

    fn code(&self) -> Style {
        self.0.accent
    }

    fn code_block_fence(&self) -> &str {
        ""
    }

    fn link(&self) -> Style {
        Style::new().underlined()
    }

    fn blockquote(&self) -> Style {
        Style::new().italic()
    }

    fn table_header(&self) -> Style {
        Style::new().bold()
    }

    fn table_border(&self) -> Style {
        self.0.muted
    }

    fn list_marker(&self) -> Style {
        Style::new()
    }
}

/// A message's lines. `matches` says which bytes of a line to highlight.
pub fn lines(
    message: &Message,
    width: usize,
    theme: &Theme,
    matches: &dyn Fn(&str) -> Vec<Range<usize>>,
) -> Vec<Line<'static>> {
    let width = width.saturating_sub(2);
    let (mark, body) = match message {
        Message::Call(call) => {
            let call = Fit::start(&text::one_line(call), width.saturating_sub(2)).to_string();
            return vec![Line::styled(format!("  ⎿ {call}"), theme.muted)];
        }
        Message::User(said) => (
            Span::styled("❯ ", theme.accent),
            text::lines(said).map(|line| vec![Span::styled(line, Style::new().bold())]).collect(),
        ),
        Message::Assistant(said) => (Span::raw("● "), rendered(said, width, theme)),
    };
    let mut mark = Some(mark);
    let wrapped = body.iter().flat_map(|spans| wrap(spans, width, matches));
    let lines = wrapped.map(|spans| [mark.take().unwrap_or(Span::raw("  "))].into_iter().chain(spans).collect());
    [Line::default()].into_iter().chain(lines).collect()
}

fn rendered(markdown: &str, width: usize, theme: &Theme) -> Vec<Vec<Span<'static>>> {
    let source = text::lines(markdown).collect::<Vec<_>>().join("\n");
    let options = Options::new(Sheet(*theme)).table_width(u16::try_from(width).unwrap_or(u16::MAX));
    let own = |line: &Line| {
        // Markdown's entities can spell control characters too.
        let span =
            |span: &Span| Span::styled(text::defused(&span.content), theme.tone_down(line.style.patch(span.style)));
        line.spans.iter().map(span).collect()
    };
    tui_markdown::from_str_with_options(&source, &options).lines.iter().map(own).collect()
}

/// Breaks a styled line between words.
fn wrap(spans: &[Span], width: usize, matches: &dyn Fn(&str) -> Vec<Range<usize>>) -> Vec<Vec<Span<'static>>> {
    let plain: String = spans.iter().map(|span| span.content.as_ref()).collect();
    let mut styles: Vec<_> =
        spans.iter().flat_map(|span| std::iter::repeat_n(span.style, span.content.len())).collect();
    // Reversed, the accent colour is unreadable on a light background.
    matches(&plain).into_iter().flatten().for_each(|at| styles[at] = Style::new().reversed());
    let mut at = 0;
    let restyle = |piece: String| {
        // Wrapping drops only the spaces at a break.
        at += plain[at..].find(&piece).unwrap_or(0);
        let runs = styles[at..at + piece.len()].chunk_by(|a, b| a == b);
        runs.map(|run| {
            at += run.len();
            Span::styled(plain[at - run.len()..at].to_owned(), run[0])
        })
        .collect()
    };
    text::wrap(&plain, width).into_iter().map(restyle).collect()
}

/// A message as Markdown. A heading opens each change of speaker.
pub fn markdown(message: &Message, previous: Option<&Message>) -> String {
    let by_user = |message: &Message| matches!(message, Message::User(_));
    let heading = match (previous.map(by_user), by_user(message)) {
        (Some(before), now) if before == now => String::new(),
        (_, true) => tr!("\n## You\n", "\n## あなた\n"),
        (_, false) => "\n## Claude\n".to_owned(),
    };
    match message {
        Message::Call(call) => {
            let gap = if matches!(previous, Some(Message::Call(_))) { "" } else { "\n" };
            format!("{heading}{gap}- `{}`", Fit::start(&text::one_line(call).replace('`', "'"), 160))
        }
        Message::User(said) | Message::Assistant(said) => {
            let keeping_tabs = |line: &str| line.split('\t').map(text::defused).collect::<Vec<_>>().join("\t");
            format!("{heading}\n{}", said.lines().map(keeping_tabs).collect::<Vec<_>>().join("\n"))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_chat_fits_and_holds_nothing_active(
            said in r"(word |請求書|\*\*|`|\n|\n\n|# |- |> |\|a\|b\|\n\|-\|-\|\n|&#27;|\x1b\[2J|\t|é|\[a\]\(b\)){0,30}",
            width in 10..80usize,
        ) {
            for line in lines(&Message::Assistant(said), width, &Theme::default(), &|_| Vec::new()) {
                prop_assert!(line.width() <= width && !line.to_string().contains(text::is_active), "{line}");
            }
        }
    }
}
