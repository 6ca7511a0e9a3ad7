//! Answers and names as reports keep them.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::clean::{Bytes, Text};
use super::show;

/// The bytes of an output that are kept.
const PREVIEW_BYTES: usize = 256;

/// An answer, or the name of a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, BorshSerialize, BorshDeserialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// An integer.
    Number(i64),
    /// Anything else.
    Text(Cow<'a, str>),
}

impl<'a> Value<'a> {
    /// A number if `text` is exactly how that number is written.
    pub(crate) fn of(text: Cow<'a, str>) -> Self {
        let number = text.parse().ok().filter(|&number| itoa::Buffer::new().format(number) == text);
        number.map_or(Value::Text(text), Value::Number)
    }

    #[inline]
    pub(crate) fn as_str<'b>(&'b self, digits: &'b mut itoa::Buffer) -> &'b str {
        match self {
            Value::Number(number) => digits.format(*number),
            Value::Text(text) => text,
        }
    }

    /// An answer on one short line, or nothing.
    pub(crate) fn brief(value: Option<&Value>) -> String {
        let text = value.map(|value| value.to_string().replace('\n', " "));
        show::plain(&show::clip(&text.unwrap_or_default(), 60)).into_owned()
    }

    pub(crate) fn owned(&self) -> Value<'static> {
        match self {
            Value::Number(number) => Value::Number(*number),
            Value::Text(text) => Value::Text(text.to_string().into()),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str(&mut itoa::Buffer::new()))
    }
}

/// The start of an output, and whether that is all of it.
pub fn preview(output: Bytes) -> io::Result<(Value<'static>, bool)> {
    let mut head = Vec::new();
    Text::new(Box::new(output.take(4 * PREVIEW_BYTES as u64)), None)?
        .take(PREVIEW_BYTES as u64)
        .read_to_end(&mut head)?;
    let whole = head.len() < PREVIEW_BYTES;
    let text = String::from_utf8_lossy(head.trim_ascii_end());
    let shown = if whole { text.to_string() } else { format!("{text}…") };
    Ok((Value::of(shown.into()), whole && str::from_utf8(&head).is_ok()))
}
