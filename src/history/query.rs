//! What a search looks for. Every word must occur: as typed in what was said, or loosely in a name,
//! note, title or path.

use std::io;
use std::ops::{ControlFlow, Range};

use bstr::ByteSlice;
use eyre::Result;
use regex::bytes::{Regex, RegexBuilder};

use super::cache::Visit;
use super::sieve::Sieve;
use crate::view::home_relative;

const MAX_CHARS: usize = 2000;
/// How many bytes of a snippet come before the match, and after it.
const BEFORE: usize = 24;
const AFTER: usize = 200;
/// In a loose match, at most this many characters lie between two of the word's.
const GAP: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Query {
    words: Vec<Word>,
}

#[derive(Clone, Debug)]
struct Word {
    exact: Regex,
    letters: Vec<char>,
    any_case: bool,
    /// What any text that has the word has too, but for ASCII case. Empty if other letters may vary.
    sure: String,
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        self.words.iter().map(|word| &word.letters).eq(other.words.iter().map(|word| &word.letters))
    }
}

impl Word {
    /// Whether the letters occur in order and close together. An unbounded fuzzy match would find
    /// almost any word in a long path.
    fn is_loosely_in(&self, text: &str) -> bool {
        // For each prefix of the word, where it was last completed.
        let mut ends: Vec<Option<usize>> = vec![None; self.letters.len()];
        let lead = self.letters[0];
        let fold = |c: char| if self.any_case { c.to_lowercase().next().unwrap_or(c) } else { c };
        let start = text.chars().map(fold).enumerate().skip_while(|(_, c)| *c != lead);
        for (at, c) in start {
            for index in (0..ends.len()).rev().filter(|index| self.letters[*index] == c) {
                if index == 0 || ends[index - 1].is_some_and(|end| at - end <= GAP + 1) {
                    ends[index] = Some(at);
                }
            }
        }
        ends.last().is_some_and(Option::is_some)
    }

    /// Nearly every path begins with the home directory, so that part counts only for a word that is a path.
    fn is_in_path(&self, path: &str) -> bool {
        match self.letters[0] {
            '/' => self.is_loosely_in(path),
            '~' => self.is_loosely_in(&home_relative(path)),
            _ => self.is_loosely_in(path) && self.is_loosely_in(&home_relative(path)),
        }
    }
}

impl Query {
    pub fn new(text: &str) -> Result<Self> {
        if text.chars().count() > MAX_CHARS {
            refuse!(
                "the query is over the limit of {MAX_CHARS} characters",
                "検索語が上限の {MAX_CHARS} 文字を超えています"
            );
        }
        let word = |word: &str| {
            let any_case = !word.chars().any(char::is_uppercase);
            let varies = any_case && word.to_uppercase() != word.to_ascii_uppercase();
            let exact = RegexBuilder::new(&regex::escape(word)).case_insensitive(any_case).unicode(varies).build()?;
            let sure = if varies { "" } else { word }.to_owned();
            Ok(Word { exact, letters: word.chars().collect(), any_case, sure })
        };
        Ok(Self { words: text.split_whitespace().map(word).collect::<Result<_>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether a conversation matches and, if it does in what was said, the snippet. `read` supplies that,
    /// unless `sieve` settles the matter. `fields` and `cwd` are for loose matches.
    pub(super) fn search<'a>(
        &self,
        fields: impl Iterator<Item = &'a str> + Clone,
        cwd: Option<&str>,
        sieve: &Sieve,
        read: impl FnOnce(Visit) -> io::Result<()>,
    ) -> io::Result<Option<Option<String>>> {
        let in_fields = |word: &&Word| {
            fields.clone().any(|field| word.is_loosely_in(field)) || cwd.is_some_and(|cwd| word.is_in_path(cwd))
        };
        let (mut missing, unsaid): (Vec<_>, Vec<_>) =
            self.words.iter().partition(|word| sieve.may_hold(word.sure.as_bytes()));
        if !unsaid.iter().all(in_fields) {
            return Ok(None);
        }
        if missing.is_empty() {
            return Ok(Some(None));
        }
        let mut snippet = None;
        read(&mut |text| {
            missing.retain(|word| {
                let hit = word.exact.find(text);
                // The rarest word says most, and is likely the last to be found.
                snippet = hit.map(|hit| snippet_of(text, hit.range())).or(snippet.take());
                hit.is_none()
            });
            if missing.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(missing.iter().all(in_fields).then_some(snippet))
    }

    /// The byte ranges in which words occur, in order.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> =
            self.words.iter().flat_map(|word| word.exact.find_iter(text.as_bytes())).map(|hit| hit.range()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    /// The byte at which a word first occurs.
    pub fn first(&self, text: &str) -> Option<usize> {
        self.words.iter().filter_map(|word| word.exact.find(text.as_bytes())).map(|hit| hit.start()).min()
    }

    /// The sorted positions of the characters that words cover.
    pub fn positions(&self, text: &str) -> Vec<usize> {
        let ranges = self.ranges(text);
        let covered =
            text.char_indices().enumerate().filter(|(_, (at, _))| ranges.iter().any(|range| range.contains(at)));
        covered.map(|(position, _)| position).collect()
    }

    /// How many of the words occur in a text, and whether that is all of them.
    pub fn coverage(&self, text: &str) -> (usize, bool) {
        let count = self.words.iter().filter(|word| word.exact.is_match(text.as_bytes())).count();
        (count, count == self.words.len())
    }
}

fn snippet_of(text: &[u8], hit: Range<usize>) -> String {
    let (from, to) = (hit.start.saturating_sub(BEFORE), text.len().min(hit.end + AFTER));
    let start = text[from..hit.start].rfind_byte(b'\n').map_or(from, |at| from + at + 1);
    let end = text[hit.end..to].find_byte(b'\n').map_or(to, |at| hit.end + at);
    let lead = if start > 0 && text[start - 1] != b'\n' { "…" } else { "" };
    let words = text[start..end].to_str_lossy().replace('\r', " ");
    format!("{lead}{}", words.trim_matches([char::REPLACEMENT_CHARACTER, ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_match_allows_short_gaps_only() {
        let matches = |word, text| Query::new(word).unwrap().words[0].is_loosely_in(text);
        assert!(matches("bllng", "/src/Billing-api") && matches("請書", "請求書"));
        assert!(!matches("hub", "/home/user/projects/billing") && !matches("Bill", "billing"));
    }
}
