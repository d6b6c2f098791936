//! A cursor that belongs to an item and not to a line, so that a list may change under it.

use std::ops::Range;

pub struct Cursor<K> {
    keys: Vec<K>,
    place: Place,
    /// The first position in view.
    top: usize,
}

#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    On(usize),
    /// Its item has gone from this position. It stays off the neighbours, lest Enter open one.
    Lost(usize),
}

impl<K> Default for Cursor<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), place: Place::Nowhere, top: 0 }
    }
}

impl<K: PartialEq> Cursor<K> {
    /// Takes the new order of the list, and says whether the item under the cursor has gone.
    pub fn follow(&mut self, keys: Vec<K>) -> bool {
        let before = self.place;
        self.place = match before {
            Place::Nowhere if !keys.is_empty() => Place::On(0),
            Place::On(at) => keys.iter().position(|key| *key == self.keys[at]).map_or(Place::Lost(at), Place::On),
            other => other,
        };
        self.keys = keys;
        matches!((before, self.place), (Place::On(_), Place::Lost(_)))
    }

    /// Makes the next `follow` start at the top.
    pub fn reset(&mut self) {
        self.place = Place::Nowhere;
    }

    pub fn position(&self) -> Option<usize> {
        if let Place::On(at) = self.place { Some(at) } else { None }
    }

    pub fn key(&self) -> Option<&K> {
        self.keys.get(self.position()?)
    }

    pub fn select(&mut self, position: usize) -> bool {
        let exists = position < self.keys.len();
        if exists {
            self.place = Place::On(position);
        }
        exists
    }

    /// Selects the item on a line of the list as last drawn, if there is one.
    pub fn select_line(&mut self, line: usize) -> bool {
        self.select(self.top + line)
    }

    pub fn step(&mut self, down: isize) {
        let position = match self.place {
            Place::Nowhere => 0,
            Place::On(at) => at.saturating_add_signed(down),
            Place::Lost(gap) => gap.saturating_add_signed(down.min(0)),
        };
        self.select(position.min(self.keys.len().saturating_sub(1)));
    }

    /// Scrolls as little as keeps the cursor in view, and returns the positions to draw.
    pub fn scroll(&mut self, height: usize) -> Range<usize> {
        if let Some(position) = self.position() {
            self.top = self.top.max((position + 1).saturating_sub(height)).min(position);
        }
        self.top = self.top.min(self.keys.len().saturating_sub(height));
        self.top..self.keys.len().min(self.top + height)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_cursor_never_passes_to_a_neighbour(
            lists in prop::collection::vec(prop::sample::subsequence((0..8).collect::<Vec<u8>>(), 0..8).prop_shuffle(), 1..6),
            height in 1..5usize,
        ) {
            let mut cursor = Cursor::default();
            cursor.follow(vec![1, 3, 5]);
            cursor.step(1);
            for list in lists {
                cursor.follow(list);
                prop_assert!(matches!(cursor.key(), None | Some(3)));
                let visible = cursor.scroll(height);
                prop_assert!(cursor.position().is_none_or(|position| visible.contains(&position)));
            }
        }
    }
}
