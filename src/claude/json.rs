//! JSON read on demand, so that one odd field costs only that field.

use std::collections::BTreeMap;

use bstr::{BString, ByteVec};
use serde::Deserialize;
use serde_json::value::RawValue;

/// An object whose values stay unparsed until asked for. A value of the wrong type is absent.
#[derive(Default, Deserialize)]
pub struct Object<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|value| value.get())
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    /// A string, read as bytes because JavaScript writes lone surrogates and `String` refuses them.
    pub fn text(&self, key: &str) -> Option<String> {
        let json = self.raw(key).filter(|json| json.starts_with('"'))?;
        let bytes: BString = serde_json::from_str(json).ok()?;
        Some(Vec::from(bytes).into_string_lossy())
    }

    pub fn excerpt(&self, key: &str) -> Option<String> {
        crate::text::excerpt(&self.text(key)?, super::TEXT_BYTES)
    }

    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get::<&str>(key) == Some(word)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Some(true)
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.get(key).unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
