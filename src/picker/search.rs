//! Matches rows with skim's engines, which bring fzf's query syntax, and ranks what they find.

use std::cmp::Reverse;

use skim::MatchEngine;
use skim::prelude::{AndOrEngineFactory, ExactOrFuzzyEngineFactory, FuzzyAlgorithm, MatchEngineFactory};

use crate::view::{Cells, Field};

/// Matches of one grade are comparable, and keep the list's order, waiting first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    WholeName,
    WordStart,
    Substring,
    /// By skim's score, with a lead for rows that wait.
    Scattered(Reverse<i32>),
}

pub struct Search {
    query: String,
    fuzzy: Box<dyn MatchEngine>,
    exact: Box<dyn MatchEngine>,
}

impl Search {
    /// Nothing, for a query that every row matches.
    pub fn new(query: &str) -> Option<Self> {
        // An IME types a full-width space between words.
        let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
        let engine = |exact, query: &str| {
            let factory =
                ExactOrFuzzyEngineFactory::builder().fuzzy_algorithm(FuzzyAlgorithm::SkimV2).exact_mode(exact);
            AndOrEngineFactory::new(factory.build()).create_engine(query)
        };
        // In exact mode a leading quote asks for the opposite of what it does otherwise.
        let unquoted = query.split(' ').map(|word| word.trim_start_matches('\'')).collect::<Vec<_>>().join(" ");
        (!query.is_empty()).then(|| Self {
            fuzzy: engine(false, &query),
            exact: engine(true, &unquoted),
            query: query.to_lowercase(),
        })
    }

    /// How well a row matches, and the sorted positions of the matched characters in its haystack.
    pub fn grade(&self, row: &Cells) -> Option<(Grade, Vec<usize>)> {
        let text = format!("{} {}", row.haystack(), row.hidden);
        let Some(exact) = self.exact.match_item(&text) else {
            let text = row.haystack();
            let fuzzy = self.fuzzy.match_item(&text)?;
            let lead = if row.state.and_then(crate::session::State::reason).is_some() {
                fuzzy.rank.score.abs() / 4
            } else {
                0
            };
            return Some((Grade::Scattered(Reverse(fuzzy.rank.score + lead)), fuzzy.range_char_indices(&text)));
        };
        let matched = exact.range_char_indices(&text);
        let names = [
            row.text(Field::Project).rsplit('/').next(),
            Some(row.text(Field::Title)),
            row.text(Field::Location).split(':').next(),
        ];
        let before = matched.first().and_then(|first| text.chars().nth(first.checked_sub(1)?));
        let grade = match before {
            _ if names.into_iter().flatten().any(|name| name.to_lowercase() == self.query) => Grade::WholeName,
            Some(c) if c.is_ascii_alphanumeric() => Grade::Substring,
            _ => Grade::WordStart,
        };
        Some((grade, matched))
    }
}
