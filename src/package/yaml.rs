//! Reading a package's YAML files, as people write them.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::UserMessageFormatter;

use super::tree::{Node, fault};
use crate::text::clean::decode;

const MOST_BYTES: u64 = 4 << 20;

pub fn text(file: &Node) -> io::Result<String> {
    let source = file.existing_source()?;
    let read = || {
        io::read_to_string(decode(source.open()?, Some(encoding_rs::UTF_8)).take(MOST_BYTES + 1))
    };
    let text = read().map_err(|error| fault(&file.path, error))?;
    if text.len() as u64 > MOST_BYTES {
        return Err(fault(&file.path, "a configuration file may have at most 4 MiB"));
    }
    Ok(text)
}

/// An empty document is the default. serde-saphyr bounds what aliases can expand to.
pub fn parse<T: DeserializeOwned + Default>(file: &Node, text: &str) -> io::Result<T> {
    let parsed = serde_saphyr::from_str::<Option<T>>(text).map_err(|error| {
        let line = error
            .location()
            .and_then(|place| text.lines().nth((place.line() as usize).checked_sub(1)?));
        let quoted = line.map(|line| format!(": {}", crate::text::show::clip(line.trim(), 80)));
        let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
        fault(&file.path, format_args!("{cause}{}", quoted.unwrap_or_default()))
    })?;
    Ok(parsed.unwrap_or_default())
}

/// The keys at the top of a document. If it cannot be parsed, those that its lines start with.
pub fn top_keys(text: &str) -> Vec<String> {
    match serde_saphyr::from_str::<BTreeMap<String, serde::de::IgnoredAny>>(text) {
        Ok(entries) => entries.into_keys().collect(),
        Err(_) => text.lines().filter_map(|line| Some(line.split_once(':')?.0.into())).collect(),
    }
}

/// A value that may be written in several forms.
#[derive(Clone, Debug)]
pub enum Loose {
    /// A number or a truth value is taken as its text.
    Text(String),
    List(Vec<String>),
    Map(BTreeMap<String, Loose>),
}

impl Loose {
    /// The items of a list, or the words of a text. `None` for a map.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Loose::Text(text) => Some(text.split_whitespace().map(str::to_owned).collect()),
            Loose::List(words) => Some(words.clone()),
            Loose::Map(_) => None,
        }
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Loose, D::Error> {
        deserializer.deserialize_any(LooseVisitor)
    }
}

/// A text or a list, as its words.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Loose")]
pub struct Words(pub Vec<String>);

impl TryFrom<Loose> for Words {
    type Error = &'static str;

    fn try_from(value: Loose) -> Result<Words, Self::Error> {
        value.words().map(Words).ok_or("found a map, expected a string or a list")
    }
}

/// A number, which may be in quotes.
pub fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let parse = |text: String| {
        text.trim().parse().map_err(|_| {
            serde::de::Error::custom(format!("found {text}, expected a number without a unit"))
        })
    };
    Option::deserialize(deserializer)?.map(parse).transpose()
}

/// A finite number above 0.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(pub f64);

impl TryFrom<f64> for Positive {
    type Error = String;

    fn try_from(number: f64) -> Result<Positive, String> {
        if number > 0.0 && number <= 1e6 {
            return Ok(Positive(number));
        }
        Err(format!("found {number}, expected a number above 0 and at most 1,000,000"))
    }
}

struct LooseVisitor;

impl<'de> Visitor<'de> for LooseVisitor {
    type Value = Loose;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Loose, E> {
        Ok(Loose::Text(String::new()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Loose, E> {
        Ok(Loose::Text(text.into()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Loose, E> {
        Ok(Loose::Text(truth.to_string()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Loose, E> {
        Ok(Loose::Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Loose, E> {
        Ok(Loose::Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Loose, E> {
        Ok(Loose::Text(format!("{number:?}")))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Loose, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Loose::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Loose, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Loose::Map)
    }
}
