//! Foreign text made harmless, and measured in terminal cells.

use unicode_segmentation::UnicodeSegmentation;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would obey this character instead of showing it.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces active characters with visible stand-ins, so that nothing is obeyed and nothing hidden.
pub fn defused(text: &str) -> String {
    let stand_in = |c: char| match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        _ => None,
    };
    text.chars().map(|c| if is_active(c) { stand_in(c).unwrap_or(char::REPLACEMENT_CHARACTER) } else { c }).collect()
}

/// The text as one harmless line.
pub fn one_line(text: &str) -> String {
    // Most text is one already, and this is on the way to the first frame. In UTF-8, every active
    // character is below a space or holds one of these bytes.
    let is_suspect = |byte: u8| byte < b' ' || matches!(byte, 0x7f | 0xc2 | 0xe2);
    if !text.bytes().fold(false, |found, byte| found | is_suspect(byte)) && !text.contains("  ") {
        return text.trim_ascii().to_owned();
    }
    defused(&text.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}

/// The text as harmless lines.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| defused(&line.replace('\t', "    ")))
}

/// Without any white space, for comparing text however it was wrapped.
pub fn squashed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Breaks a line at the width exactly, keeping every space.
pub fn chop(mut line: &str, width: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        // A grapheme wider than the line still has to go somewhere.
        let piece =
            Some(line.unicode_truncate(width).0).filter(|piece| !piece.is_empty()).or(line.graphemes(true).next());
        pieces.push(piece.unwrap_or(line));
        line = &line[piece.map_or(0, str::len)..];
        if line.is_empty() {
            return pieces;
        }
    }
}

/// Breaks a line between words.
pub fn wrap(line: &str, width: usize) -> Vec<String> {
    textwrap::wrap(line, width.max(2)).into_iter().map(Into::into).collect()
}

/// The start of the text, trimmed and at most `bytes` long. Blank text is absent.
pub fn excerpt(text: &str, bytes: usize) -> Option<String> {
    let text = text.trim();
    match text.len() {
        0 => None,
        length if length <= bytes => Some(text.to_owned()),
        _ => Some(format!("{}…", &text[..text.floor_char_boundary(bytes)])),
    }
}

/// What is left of a text in a given width: its head and tail, with an ellipsis between if cut.
#[derive(Debug, PartialEq, Eq)]
pub struct Fit<'a> {
    pub head: &'a str,
    pub gap: &'static str,
    pub tail: &'a str,
}

impl<'a> Fit<'a> {
    /// Keeps the start.
    pub fn start(text: &'a str, width: usize) -> Self {
        Self::new(text, width, width.saturating_sub(1))
    }

    /// Keeps both ends, favouring the last: names that share a long prefix differ there.
    pub fn ends(text: &'a str, width: usize) -> Self {
        Self::new(text, width, width / 3)
    }

    fn new(text: &'a str, width: usize, head_width: usize) -> Self {
        if text.width() <= width {
            return Self { head: text, gap: "", tail: "" };
        }
        let Some(room) = width.checked_sub(1) else {
            return Self { head: "", gap: "", tail: "" };
        };
        let (head, _) = text.unicode_truncate(head_width);
        let (tail, _) = text.unicode_truncate_start(room - head_width);
        Self { head, gap: "…", tail }
    }

    pub fn width(&self) -> usize {
        self.head.width() + self.gap.width() + self.tail.width()
    }
}

impl std::fmt::Display for Fit<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}{}", self.head, self.gap, self.tail)
    }
}

/// The numbers in a version such as `tmux 3.3a` or `2.1.358 (Claude Code)`.
pub fn numbers(version: &str) -> Vec<u32> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// A short, stable fingerprint (FNV-1a), for file names and tokens.
pub fn fingerprint(text: &str) -> String {
    use std::hash::Hasher;
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_escape_sequence_shows_as_text() {
        assert_eq!(one_line("a\x1b[31m\n\tb\u{9b}\u{202e}"), "a␛[31m b��");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_line_holds_nothing_active(text in any::<Vec<char>>()) {
            prop_assert!(!one_line(&String::from_iter(text)).contains(is_active));
        }

        #[test]
        fn a_cut_fits_and_falls_between_graphemes(text in "(a| |請|👩‍👩‍👧|é|か\u{3099}|❤️){0,20}", width in 0..30usize) {
            let edges: Vec<_> = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
            for fit in [Fit::start(&text, width), Fit::ends(&text, width)] {
                prop_assert!(fit.width() <= width);
                prop_assert!(edges.contains(&fit.head.len()));
                prop_assert!(edges.contains(&(text.len() - fit.tail.len())));
            }
        }
    }
}
