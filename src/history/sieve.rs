//! A Bloom filter of the four-byte runs in a text. With it, a search for a rare word reads few texts.

use bstr::BString;
use serde::{Deserialize, Serialize};

/// Every sieve is in memory during a search. At this size, a word that is absent from English prose
/// gets through about one in four.
const TRANSCRIPT_BYTES_PER_BYTE: u64 = 512;
const MIN_BYTES: usize = 64;
const HASHES: usize = 1 << u16::BITS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sieve {
    bits: BString,
    /// Were it the same in all, a word whose runs collide with common ones would get through them all.
    salt: u16,
}

/// Runs on their way into a sieve. Setting a byte for each is twice as fast as setting its bit.
pub struct Runs {
    present: [bool; HASHES],
    hashes: Vec<u16>,
    salt: u16,
}

impl Sieve {
    pub fn new(transcript_bytes: u64, salt: u16) -> Self {
        Self { bits: vec![0; length_for(transcript_bytes)].into(), salt }
    }

    /// False once the transcript has outgrown it.
    pub fn suits(&self, transcript_bytes: u64) -> bool {
        self.bits.len() == length_for(transcript_bytes)
    }

    pub fn runs(&self) -> Runs {
        Runs { present: [false; HASHES], hashes: Vec::new(), salt: self.salt }
    }

    pub fn take(&mut self, runs: &Runs) {
        let mut slots = vec![false; self.bits.len() * 8];
        for lap in runs.present.chunks(slots.len()) {
            slots.iter_mut().zip(lap).for_each(|(slot, present)| *slot |= present);
        }
        for (byte, eight) in self.bits.iter_mut().zip(slots.as_chunks::<8>().0) {
            *byte |= eight.iter().rfold(0, |bits, present| bits << 1 | u8::from(*present));
        }
    }

    /// False only if the word is not in the text, in any ASCII case.
    pub fn may_hold(&self, word: &[u8]) -> bool {
        hashes(word, self.salt).all(|hash| self.bits[usize::from(hash / 8) % self.bits.len()] >> (hash % 8) & 1 == 1)
    }
}

impl Runs {
    pub fn add(&mut self, text: &[u8]) {
        // In a loop of its own, the hashing is vectorised.
        self.hashes.clear();
        self.hashes.extend(hashes(text, self.salt));
        self.hashes.iter().for_each(|hash| self.present[usize::from(*hash)] = true);
    }
}

fn length_for(transcript_bytes: u64) -> usize {
    let wanted = usize::try_from(transcript_bytes / TRANSCRIPT_BYTES_PER_BYTE).unwrap_or(HASHES);
    wanted.clamp(MIN_BYTES, HASHES / 8).next_power_of_two()
}

/// No word of a query has a space in it, so the runs that do, which are most, share one hash.
fn hashes(text: &[u8], salt: u16) -> impl Iterator<Item = u16> {
    let from = |skip| text.get(skip..).unwrap_or_default().iter().copied();
    from(0).zip(from(1)).zip(from(2).zip(from(3))).map(move |((a, b), (c, d))| {
        let lower = |pair| u16::from_le_bytes(pair) | 0x2020;
        let mix = |bits: u16| bits.wrapping_mul(40503).swap_bytes();
        if a.min(b).min(c.min(d)) > b' ' { mix(mix(lower([a, b]) ^ salt) ^ lower([c, d])) } else { 0 }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn add(sieve: &mut Sieve, text: &str) {
        let mut runs = sieve.runs();
        runs.add(text.as_bytes());
        sieve.take(&runs);
    }

    #[test]
    fn an_absent_word_is_held_back() {
        let mut sieve = Sieve::new(100_000, 7);
        add(&mut sieve, "Round the invoice down. 請求書を直す");
        assert!(!sieve.may_hold(b"rounding") && !sieve.may_hold("端数".as_bytes()));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_part_of_every_text_gets_through_in_any_ascii_case(
            texts in prop::collection::vec("[a-zA-Z0-9@` \\[\x01é請求書]{0,40}", 1..4),
            size in 0..10_000_000u64,
            salt: u16,
            length in 1..12usize,
        ) {
            let mut sieve = Sieve::new(size, salt);
            texts.iter().for_each(|text| add(&mut sieve, text));
            for part in texts.iter().flat_map(|text| text.as_bytes().windows(length)) {
                prop_assert!(sieve.may_hold(part) && sieve.may_hold(&part.to_ascii_lowercase()));
            }
        }
    }
}
