//! The language of the interface, and `tr!`, which keeps both wordings of a text side by side.

use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

static JAPANESE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lang {
    En,
    Ja,
}

impl Lang {
    pub fn of_locale() -> Self {
        ["LC_ALL", "LC_MESSAGES", "LANG"]
            .into_iter()
            .find_map(crate::env)
            .and_then(|locale| locale.parse().ok())
            .unwrap_or(Self::En)
    }

    pub fn current() -> Self {
        if JAPANESE.load(Ordering::Relaxed) { Self::Ja } else { Self::En }
    }

    /// Makes this the language of every later `tr!`.
    pub fn adopt(self) {
        JAPANESE.store(self == Self::Ja, Ordering::Relaxed);
    }
}

impl FromStr for Lang {
    type Err = ();

    /// Takes `ja` as well as a whole locale such as `ja_JP.UTF-8`.
    fn from_str(text: &str) -> Result<Self, ()> {
        match text.to_lowercase().split(['_', '-', '.']).next() {
            Some("en") => Ok(Self::En),
            Some("ja") => Ok(Self::Ja),
            _ => Err(()),
        }
    }
}

/// Formats the English or the Japanese wording.
macro_rules! tr {
    ($en:literal, $ja:literal $(, $($arg:tt)*)?) => {
        match $crate::lang::Lang::current() {
            $crate::lang::Lang::En => format!($en $(, $($arg)*)?),
            $crate::lang::Lang::Ja => format!($ja $(, $($arg)*)?),
        }
    };
}

/// A translated error.
macro_rules! refusal {
    ($($wording:tt)*) => {
        eyre::Report::msg(tr!($($wording)*))
    };
}

/// Returns a translated error.
macro_rules! refuse {
    ($($wording:tt)*) => {
        return Err(refusal!($($wording)*))
    };
}
