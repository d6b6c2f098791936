//! The `@cts_*` options: their defaults, and what counts as a good value.

use std::collections::BTreeMap;

use eyre::Result;
use ratatui::style::Color;

use super::Call;
use crate::lang::Lang;
use crate::session::Server;
use crate::view::Theme;

#[derive(Clone, Copy)]
enum Kind {
    /// tmux is the judge of key names, when they are bound.
    Keys,
    Size,
    Colour,
    Lang,
    Cells,
    Switch,
    Notify,
    Text,
}

const OPTIONS: [(&str, Kind, &str); 19] = [
    ("popup_key", Kind::Keys, "B"),
    ("next_key", Kind::Keys, "C-n"),
    ("prev_key", Kind::Keys, "C-p"),
    ("back_key", Kind::Keys, "C-^"),
    ("toggle_key", Kind::Keys, "b"),
    ("width", Kind::Cells, "34"),
    ("default", Kind::Switch, "off"),
    ("help", Kind::Switch, "on"),
    ("notify", Kind::Notify, "tmux"),
    ("popup_width", Kind::Size, "90%"),
    ("popup_height", Kind::Size, "80%"),
    ("color_waiting", Kind::Colour, "magenta"),
    ("color_failed", Kind::Colour, "red"),
    ("color_done", Kind::Colour, "green"),
    ("color_running", Kind::Colour, "blue"),
    ("color_muted", Kind::Colour, ""),
    ("color_accent", Kind::Colour, "cyan"),
    ("lang", Kind::Lang, ""),
    ("claude_command", Kind::Text, "claude"),
];

impl Kind {
    /// The value in its one spelling, or else what a good value looks like.
    fn check(self, value: &str) -> Result<String, &'static str> {
        let tight = value.replace(' ', "").to_lowercase();
        let good = |good: bool, examples| if good { Ok(tight.clone()) } else { Err(examples) };
        match self {
            Self::Keys | Self::Text => Ok(value.to_owned()),
            Self::Size => {
                let (digits, most) = tight.strip_suffix('%').map_or((tight.as_str(), 9999), |digits| (digits, 100));
                good(digits.parse().is_ok_and(|n: u32| (10..=most).contains(&n)), "10% .. 100%, 120")
            }
            Self::Cells => good(tight.parse().is_ok_and(|n: u32| (10..=200).contains(&n)), "10 .. 200"),
            Self::Switch => match tight.as_str() {
                "on" | "yes" | "true" | "1" => Ok("on".into()),
                "off" | "no" | "false" | "0" => Ok("off".into()),
                _ => Err("on, off"),
            },
            Self::Notify => good(["off", "tmux", "os", "all"].contains(&tight.as_str()), "off, tmux, os, all"),
            Self::Colour => good(colour(&tight).is_some(), "red, brightblue, colour208, #ff8800"),
            Self::Lang => value.parse().map(|lang: Lang| format!("{lang:?}").to_lowercase()).map_err(|()| "en, ja"),
        }
    }
}

/// A colour as tmux spells it.
fn colour(name: &str) -> Option<Color> {
    match name {
        "default" | "terminal" => Some(Color::Reset),
        "white" => Some(Color::Gray),
        _ => name.trim_start_matches("colour").trim_start_matches("color").parse().ok(),
    }
}

/// The last background that a tmux style names.
fn background(style: &str) -> Option<Color> {
    style.rsplit([',', ' ']).filter_map(|word| colour(word.strip_prefix("bg=")?)).find(|found| *found != Color::Reset)
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    set: BTreeMap<&'static str, String>,
    /// The background of the status line.
    bar: Option<Color>,
    /// One line for each value that was refused.
    pub complaints: Vec<String>,
}

impl Options {
    pub fn read(server: &Server) -> Result<Self> {
        let format = OPTIONS.map(|(name, ..)| format!("{name}=#{{@cts_{name}}}")).join("\n");
        let format = format!("{format}\nbar=#{{status-style}},bg=#{{status-bg}}");
        let output = Call::to(server).then(["display-message", "-p", &format]).run()?;
        Ok(Self::parse(output.lines()))
    }

    /// The nearest server's options, or the defaults if none answers.
    pub fn nearest() -> Self {
        super::nearest().and_then(|server| Self::read(&server).ok()).unwrap_or_default()
    }

    /// Takes `name=value` pairs, and adopts the language that they choose.
    pub fn parse<'a>(pairs: impl IntoIterator<Item = &'a str>) -> Self {
        let given: BTreeMap<_, _> = pairs.into_iter().filter_map(|pair| pair.split_once('=')).collect();
        if let Some(lang) = given.get("lang").and_then(|lang| lang.trim().parse::<Lang>().ok()) {
            lang.adopt();
        }
        let mut options = Self { bar: given.get("bar").and_then(|style| background(style)), ..Self::default() };
        for (name, kind, _) in OPTIONS {
            let Some(value) = given.get(name).map(|value| value.trim()).filter(|value| !value.is_empty()) else {
                continue;
            };
            match kind.check(value) {
                Ok(value) => drop(options.set.insert(name, value)),
                Err(examples) => options.complaints.push(complaint(name, value, examples)),
            }
        }
        options
    }

    pub fn get(&self, name: &str) -> &str {
        self.set.get(name).map_or_else(|| Self::default_of(name), String::as_str)
    }

    pub fn default_of(name: &str) -> &'static str {
        OPTIONS.iter().find(|option| option.0 == name).map_or("", |option| option.2)
    }

    pub fn keys(&self, name: &str) -> Vec<&str> {
        let off = |key: &&str| ["off", "none"].iter().any(|off| key.eq_ignore_ascii_case(off));
        self.get(name).split_whitespace().filter(|key| !off(key)).collect()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == "on"
    }

    pub fn number(&self, name: &str) -> u32 {
        self.get(name).parse().unwrap_or_default()
    }

    pub fn theme(&self) -> Theme {
        self.theme_on(None)
    }

    /// For the status line.
    pub fn status_theme(&self) -> Theme {
        self.theme_on(self.bar)
    }

    fn theme_on(&self, background: Option<Color>) -> Theme {
        Theme::new(|role| colour(self.get(&format!("color_{role}"))), background, crate::env("NO_COLOR").is_none())
    }

    /// The pairs that decide how cts looks. A key binding carries them, which spares it a call.
    pub fn looks(&self) -> impl Iterator<Item = String> {
        let looks = self.set.iter().filter(|(name, _)| name.starts_with("color_") || **name == "lang");
        looks.map(|(name, value)| format!("{name}={value}"))
    }
}

pub fn complaint(name: &str, value: &str, examples: &str) -> String {
    tr!(
        "@cts_{name}: \"{value}\" is not valid (try {examples}); using the default",
        "@cts_{name}: \"{value}\" は無効です (例: {examples})。既定値を使います"
    )
}
