//! Reading a package's YAML files, as people write them.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::str::FromStr;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, UserMessageFormatter};

use super::config::{Parsed, quoted_line};
use super::tree::{Node, fault};
use crate::text::show;

/// Keys, values, and the starts and ends of lists and maps, with every alias written out.
const MOST_ITEMS: usize = 1_000_000;
const MOST_DEPTH: usize = 64;

/// An empty document is the default.
pub fn parse<T: DeserializeOwned + Default>(file: &Node, text: &str) -> io::Result<Parsed<T>> {
    let parsed = within_limits::<Option<Parsed<T>>>(text).map_err(|error| {
        let line = error.location().map_or(0, |place| place.line() as usize);
        let cause = match passed_limit(&error) {
            Some(limit) => format!("{limit}, and it passes that at line {line}"),
            None => error.without_snippet().render_with_formatter(&UserMessageFormatter),
        };
        fault(&file.path, format_args!("{cause}{}", quoted_line(text, line)))
    })?;
    Ok(parsed.unwrap_or_default())
}

fn within_limits<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    // One anchor for the limits of hundreds of tests is ordinary, and the count of items bounds it.
    let budget = serde_saphyr::budget! {
        max_events: MOST_ITEMS,
        max_depth: MOST_DEPTH,
        max_aliases: MOST_ITEMS,
        max_anchors: MOST_ITEMS,
        max_merge_keys: MOST_ITEMS,
        enforce_alias_anchor_ratio: false,
    };
    serde_saphyr::from_str_with_options(text, serde_saphyr::options! { budget: budget })
}

fn passed_limit(error: &Error) -> Option<String> {
    match error.without_snippet() {
        Error::AliasError { error, .. } => passed_limit(error),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            Some(format!("YAML may be nested at most {MOST_DEPTH} deep"))
        }
        Error::Budget { breach: BudgetBreach::Events { .. }, .. } => {
            let most = show::grouped(MOST_ITEMS as u64);
            Some(format!("YAML may have at most {most} items with its aliases written out"))
        }
        _ => None,
    }
}

/// The keys at the top of a document. If it cannot be parsed, those that its lines start with.
pub fn top_keys(text: &str) -> Vec<String> {
    match within_limits::<BTreeMap<String, IgnoredAny>>(text) {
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
#[derive(Clone, Copy)]
pub struct Number<T>(pub T);

impl<'de, T: FromStr> Deserialize<'de> for Number<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.trim().parse().map(Number).map_err(|_| {
            let found = show::word(text.as_bytes());
            let is_fraction = text.trim().parse::<f64>().is_ok();
            let expected = if is_fraction { "a whole number in range" } else { "a number" };
            serde::de::Error::custom(format!("found {found}, expected {expected}"))
        })
    }
}

/// For a field that holds a [`Number`] or nothing.
pub fn number<'de, D: Deserializer<'de>, T: FromStr>(field: D) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(field)?.map(|Number(number)| number))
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
