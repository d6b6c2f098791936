//! Keeps a double press or a held key from answering a request that nobody has had time to read.

use std::time::{Duration, Instant};

/// How long a request must have been in view.
const IN_VIEW: Duration = Duration::from_millis(400);
/// How long the answer keys must have rested. A held key starts repeating within 660 ms.
const KEYS_AT_REST: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Guard {
    shown: Option<(String, Instant)>,
    pressed: Option<Instant>,
}

impl Guard {
    /// Notes the token of the request that a frame shows.
    pub fn show(&mut self, token: Option<&str>, now: Instant) {
        if self.shown.as_ref().map(|(shown, _)| shown.as_str()) != token {
            self.shown = token.map(|token| (token.to_owned(), now));
        }
    }

    /// Notes a press of an answer key, and says whether it counts for this request. One that meets no
    /// request is noted too, for a key stays held while the session works towards its next.
    pub fn press(&mut self, token: Option<&str>, now: Instant) -> bool {
        let rested = self.pressed.replace(now).is_none_or(|last| now - last >= KEYS_AT_REST);
        rested
            && self
                .shown
                .as_ref()
                .is_some_and(|(shown, since)| Some(shown.as_str()) == token && now - *since >= IN_VIEW)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_held_key_answers_one_request(delay in 50..=660u64, interval in 10..=660u64, next_shows in 0..3000u64) {
            let start = Instant::now();
            let at = |millis| start + Duration::from_millis(1000 + millis);
            let mut guard = Guard::default();
            guard.show(Some("first"), start);
            prop_assert!(guard.press(Some("first"), at(0)));
            guard.show(Some("second"), at(next_shows));
            for millis in (0..100).map(|repeat| delay + repeat * interval) {
                prop_assert!(!guard.press(Some("second").filter(|_| millis >= next_shows), at(millis)));
            }
            prop_assert!(guard.press(Some("second"), at(100_000)));
        }
    }
}
