//! JSON read on demand, so that one odd field costs only that field.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use bstr::{BString, ByteSlice, ByteVec};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// An object whose values stay unparsed until asked for. A value of the wrong type is absent.
#[derive(Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.get())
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

    /// Whether the value is this string, written without escapes.
    pub fn is(&self, key: &str, word: &str) -> bool {
        self.raw(key).and_then(|json| json.strip_prefix('"')?.strip_suffix('"')) == Some(word)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.get(key).unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_ref())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        With::<()>::deserialize(deserializer).map(|with| with.rest)
    }
}

/// A value that is parsed on the way, because skipping it first would mean reading most of the bytes twice.
pub trait Eager {
    const KEY: Option<&str>;
}

impl Eager for () {
    const KEY: Option<&str> = None;
}

/// An object with one eager value.
#[derive(Default)]
pub struct With<'a, T> {
    pub eager: T,
    pub rest: Object<'a>,
}

impl<'de: 'a, 'a, T: Eager + Default + Deserialize<'de>> Deserialize<'de> for With<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Reader::<Self>(PhantomData))
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de: 'a, 'a, T: Eager + Default + Deserialize<'de>> Visitor<'de> for Reader<With<'a, T>> {
    type Value = With<'a, T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut with = With { eager: T::default(), rest: Object(Vec::with_capacity(16)) };
        while let Some(Key(key)) = map.next_key()? {
            if Some(key.as_ref()) == T::KEY {
                with.eager = map.next_value()?;
            } else {
                with.rest.0.push((key, map.next_value()?));
            }
        }
        Ok(with)
    }
}

/// The content of a message: a string, or a list of blocks.
#[derive(Default)]
pub struct Content<'a> {
    pub text: Option<String>,
    pub blocks: Vec<Object<'a>>,
}

impl Eager for Content<'_> {
    const KEY: Option<&'static str> = Some("content");
}

impl Eager for With<'_, Content<'_>> {
    const KEY: Option<&'static str> = Some("message");
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for bytes, serde_json takes either shape, and lone surrogates too.
        deserializer.deserialize_bytes(Reader::<Self>(PhantomData))
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Reader<Content<'a>> {
    type Value = Content<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { text: Some(bytes.to_str_lossy().into_owned()), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        let blocks = Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(list))?;
        Ok(Content { text: None, blocks })
    }
}
