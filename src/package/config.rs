//! A configuration file in any format: its text, its limits with their units, and its stray keys.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::tree::{Node, fault};
use crate::support::path::Shown;
use crate::text::clean::Text;
use crate::text::show;

/// For a file that may list every test.
const MOST_BYTES: u64 = 4 << 20;
/// For one that cannot, and that takes far more room once it is parsed or inherited.
const MOST_SHORT_BYTES: u64 = 256 << 10;
/// More would be slow to compare, and no help to name.
pub const MOST_STRAY_KEYS: usize = 1000;
const MOST_SECONDS: f64 = 1e6;
const MOST_MEBIBYTES: f64 = 1e9;

/// Each unit with its size, in seconds or in bytes.
type Units = [(&'static str, f64)];

const TIME_UNITS: &Units = &[("s", 1.0), ("ms", 1e-3), ("us", 1e-6)];
const SIZE_UNITS: &Units = &[("k", KIB), ("m", MIB), ("g", 1024.0 * MIB), ("b", 1.0)];

pub const SECONDS: f64 = 1.0;
pub const MILLISECONDS: f64 = 1e-3;
pub const BYTES: f64 = 1.0;
pub const KIB: f64 = 1024.0;
pub const MIB: f64 = 1024.0 * KIB;

pub fn text(file: &Node) -> io::Result<String> {
    text_of_at_most(file, MOST_BYTES, "4 MiB")
}

pub fn short_text(file: &Node) -> io::Result<String> {
    text_of_at_most(file, MOST_SHORT_BYTES, "256 KiB")
}

fn text_of_at_most(file: &Node, most: u64, shown: &str) -> io::Result<String> {
    let source = file.existing_source()?;
    let read = || {
        let mut bytes = Vec::new();
        Text::new(source.open()?, Some(encoding_rs::UTF_8))?
            .take(most + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > most {
            return Err(io::Error::other(format!("this file may have at most {shown}")));
        }
        String::from_utf8(bytes).map_err(io::Error::other)
    };
    read().map_err(|error| fault(&file.path, error))
}

/// The start of line `number`, counted from 1, to follow the cause of a fault.
pub fn quoted_line(text: &str, number: usize) -> String {
    let Some(line) = number.checked_sub(1).and_then(|at| text.lines().nth(at)) else {
        return String::new();
    };
    // These come with text that is pasted or typed in another script, and pass for a space or a colon.
    let hint = match line.chars().find(|c| ['\u{a0}', '\u{3000}', '：'].contains(c)) {
        Some(odd) => format!(" (it has the character U+{:04X})", u32::from(odd)),
        None => String::new(),
    };
    format!(": {}{hint}", show::clip(line.trim(), 80))
}

/// The number of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The one of `names` that `found` is, but for letter case, `.yml` for `.yaml`, an added `.txt` or
/// one typo before the extension. A plural is another file, such as a contest's `problems.yaml`.
pub fn name_meant<'n>(found: &str, names: &[&'n str]) -> Option<&'n str> {
    let found = found.to_lowercase().trim_end_matches(".txt").replace(".yml", ".yaml");
    let (stem, extension) = found.split_once('.')?;
    names.iter().copied().find(|name| {
        name.split_once('.').is_some_and(|(own_stem, own_extension)| {
            extension == (if own_extension == "yml" { "yaml" } else { own_extension })
                && strsim::osa_distance(stem, own_stem) <= 1
                && stem.strip_suffix('s') != Some(own_stem)
        })
    })
}

/// A value as it is read, with the keys that no field has taken.
#[derive(Default)]
pub struct Parsed<T> {
    pub value: T,
    pub stray_keys: BTreeSet<String>,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut stray_keys = BTreeSet::new();
        let value = serde_ignored::deserialize(deserializer, |path| {
            if let serde_ignored::Path::Map { key, .. } = path {
                stray_keys.insert(show::clip(&key, 80).into_owned());
            }
        })?;
        Ok(Parsed { value, stray_keys })
    }
}

/// The keys of a format, with spaces between them.
pub struct Keys {
    pub read: &'static str,
    /// Those that the judge knows, and that cannot change a verdict. `max_*` is any that starts so.
    pub harmless: &'static str,
}

impl Keys {
    /// What is wrong with a stray `key`, if it is a slip away from one that is read.
    pub fn slip(&self, key: &str) -> Option<String> {
        if self.harmless.split_whitespace().any(|own| own == key) {
            return None;
        }
        if self.read.split_whitespace().any(|own| own == key) {
            return Some(format!("the key {key} has no effect in that place."));
        }
        let plain = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
        let is_near = |own: &&str| strsim::osa_distance(&plain(own), &plain(key)) <= 1;
        let meant = self.read.split_whitespace().find(is_near)?;
        Some(format!("the key {key} has no effect. Is {meant} meant?"))
    }

    fn is_harmless(&self, key: &str) -> bool {
        self.harmless.split_whitespace().any(|own| match own.strip_suffix('*') {
            Some(start) => key.starts_with(start),
            None => own == key,
        })
    }
}

/// The file that is being read, and what a user should know of it.
pub struct Config {
    pub path: PathBuf,
    pub notes: Vec<String>,
    /// Whether the judge itself takes a unit after a limit.
    pub takes_units: bool,
}

impl Config {
    pub fn new(path: &Path) -> Config {
        Config { path: path.into(), notes: Vec::new(), takes_units: false }
    }

    pub fn refuse(&self, key: &str, cause: impl Display) -> io::Error {
        fault(&self.path, format_args!("{}: {cause}", show::clip(key, 80)))
    }

    pub fn note(&mut self, text: impl Display) {
        self.notes.push(format!("{}: {text}", self.path.shown()));
    }

    /// A judge passes over a key that it does not know, and so does dpbatch, but not in silence.
    pub fn note_stray_keys(&mut self, stray_keys: BTreeSet<String>, keys: &Keys) {
        let mut unknown = Vec::new();
        for key in stray_keys.into_iter().take(MOST_STRAY_KEYS) {
            match keys.slip(&key) {
                Some(slip) => self.note(slip),
                None if keys.is_harmless(&key) => {}
                None => unknown.push(key),
            }
        }
        if let Some(listed) = show::listing("unknown key", unknown.into_iter()) {
            self.note(format_args!("no use is made of {listed}."));
        }
    }

    /// `bare` is the unit of a number that has none, such as [`SECONDS`].
    pub fn time(&mut self, key: &str, text: &str, bare: f64) -> io::Result<Duration> {
        match self.amount(key, text, bare, TIME_UNITS) {
            Some(seconds) if (1e-6..=MOST_SECONDS).contains(&seconds) => {
                Ok(Duration::from_secs_f64(seconds))
            }
            _ => Err(self.refuse_value(key, text, "a time above 0 and at most 1,000,000 s")),
        }
    }

    /// In bytes. `bare` is the unit of a number that has none, such as [`MIB`].
    pub fn size(&mut self, key: &str, text: &str, bare: f64) -> io::Result<u64> {
        // Judges mean the same by `m`, `MB` and `MiB`.
        let short = ["k", "m", "g"].iter().fold(text.to_lowercase(), |text, unit| {
            text.replace(&format!("{unit}ib"), unit).replace(&format!("{unit}b"), unit)
        });
        match self.amount(key, &short, bare, SIZE_UNITS) {
            Some(bytes) if (KIB..=MOST_MEBIBYTES * MIB).contains(&bytes) => Ok(bytes as u64),
            _ => Err(self.refuse_value(key, text, "a size from 1 KiB to 1,000,000,000 MiB")),
        }
    }

    fn amount(&mut self, key: &str, text: &str, bare: f64, units: &Units) -> Option<f64> {
        let text = text.trim();
        let number = text.trim_end_matches(char::is_alphabetic);
        let (number, unit) = (number.trim().parse::<f64>().ok()?, &text[number.len()..]);
        if unit.is_empty() {
            return Some(number * bare);
        }
        let (_, size) = units.iter().find(|(own, _)| own.eq_ignore_ascii_case(unit))?;
        let note = format!("{key} is read with its unit, but the format has a bare number there.");
        if !self.takes_units && !self.notes.iter().any(|own| own.ends_with(&note)) {
            self.note(note);
        }
        Some(number * size)
    }

    fn refuse_value(&self, key: &str, text: &str, expected: &str) -> io::Error {
        self.refuse(key, format_args!("found {}, expected {expected}", show::word(text.as_bytes())))
    }
}
