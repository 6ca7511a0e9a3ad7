//! Parsers for the values of options. Each error says what was expected.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use crate::package::naming::Layout;

pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|&(_, value)| value)
            .ok_or("not a choice")
    })
}

pub fn layout() -> impl TypedValueParser<Value = Layout> {
    one_of(
        &Layout::ALL
            .iter()
            .flat_map(|layout| layout.judges.iter().map(move |&name| (name, *layout)))
            .collect::<Vec<_>>(),
    )
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let label = if label.eq_ignore_ascii_case("cp936") { "gbk" } else { label };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as utf-8, gbk, big5, shift_jis or windows-1252")
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    let sensible = Duration::from_micros(1)..Duration::from_secs(1 << 30);
    duration
        .filter(|duration| sensible.contains(duration))
        .ok_or("expected a time such as 2s or 500ms")
}

/// Judges mean 2^20 bytes by M and by MB alike.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let has_unit = text.ends_with(|c: char| c.is_ascii_alphabetic());
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes
        .filter(|&bytes| bytes > 0 && has_unit)
        .ok_or("expected a size with its unit, such as 256M")
}

pub fn tolerance(text: &str) -> Result<f64, &'static str> {
    let error = text.parse::<f64>().ok().filter(|error| error.is_finite() && *error >= 0.0);
    error.ok_or("expected a number such as 1e-6")
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    match (text.trim_end_matches('%').parse::<f64>(), text.ends_with('%')) {
        (Ok(number), false) if number > 0.0 && number < 1.0 => {
            Err("that could be a fraction or a percentage; write it as one such as 5%")
        }
        (Ok(number), _) if (0.0..=1e6).contains(&number) => Ok(number / 100.0),
        _ => Err("expected a percentage such as 5%"),
    }
}

pub fn file_stem(name: &str) -> Result<String, &'static str> {
    let plain = !name.is_empty() && !name.contains(['/', '\\']);
    plain.then(|| name.to_owned()).ok_or("expected a name without a folder, such as snake")
}
