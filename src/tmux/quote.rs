//! Quoting, one function for each reader that would otherwise take text for syntax.

/// For tmux's argument list, where a trailing `;` ends the command.
pub fn argument(text: &str) -> String {
    text.strip_suffix(';').map_or_else(|| text.to_owned(), |rest| format!("{rest}\\;"))
}

/// For a tmux format.
pub fn format(text: &str) -> String {
    text.replace('#', "##")
}

/// For the message line, which also expands times and reads styles after expanding the format.
pub fn message(text: &str) -> String {
    // A run of `#` before `[` passes through format expansion whole, so no doubling is right for
    // every version. Parting the two is.
    format(&crate::text::one_line(text).replace("#[", "# [")).replace('%', "%%")
}

/// One word for tmux's parser, for sh and for fish. Quotes and backslashes go outside the quotes,
/// the one place where all three read them alike.
pub fn word(text: &str) -> String {
    let mut word = String::from("'");
    for c in text.chars() {
        match c {
            '\'' | '\\' => word.extend(['\'', '\\', c, '\'']),
            _ => word.push(c),
        }
    }
    word + "'"
}

pub fn words<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    words.into_iter().map(|text| word(text.as_ref())).collect::<Vec<_>>().join(" ")
}
