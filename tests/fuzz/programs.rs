//! What is read of programs: their sources, and what they print.

use std::time::SystemTime;

use super::saved;
use crate::exec::fuzzing::{outline, prerequisites, standard_headers, unlisted_names};
use crate::exec::{End, Finished, Languages, Limits, Usage};
use crate::judge::Verdict;
use crate::package::{Scale, Style};
use crate::text::compare::{Comparison, Tolerance};
use crate::text::pieces::Spacing;

/// The first byte is the exit code. A score is finite, and partial credit is less than all.
pub fn checker(bytes: &[u8]) {
    let Some((&code, said)) = bytes.split_first() else { return };
    let said = String::from_utf8_lossy(said);
    let files = ["score", "feedback/score.txt", "feedback/score_multiplier.txt", "message"];
    let written = files.iter().zip(said.split('|')).filter(|(_, text)| !text.is_empty());
    let run = Finished {
        end: End::Exited(code.into()),
        usage: Usage::default(),
        stdout: (&*said).into(),
        stderr: said.to_string(),
        collected: written.map(|(name, text)| (name.to_string(), text.into())).collect(),
        made: Vec::new(),
        ended_at: SystemTime::UNIX_EPOCH,
        is_reused: false,
    };
    for (_, style) in Style::ALL {
        for scale in [Scale::ShareOrPercent, Scale::Percent, Scale::RoundedShare, Scale::Points] {
            let ruling = style.ruling(&run, &Limits::JURY, scale).unwrap();
            assert!(ruling.score.is_none_or(f64::is_finite));
            if ruling.verdict == Verdict::Partial {
                assert!((0.0..1.0).contains(&ruling.score.unwrap()));
            }
        }
    }
}

/// The two outputs have `|` between them. Each way to compare agrees with a plain one.
pub fn comparison(bytes: &[u8]) {
    let Some(middle) = bytes.iter().position(|&byte| byte == b'|') else { return };
    let (one, other) = (&bytes[..middle], &bytes[middle + 1..]);
    let tokens = |text: &[u8]| -> Vec<Vec<u8>> {
        let words = text.split(|byte| b" \t\n\x0b\x0c\r".contains(byte));
        words.filter(|word| !word.is_empty()).map(Vec::from).collect()
    };
    let agree = |by: Comparison, found: &[u8], expected: &[u8]| {
        by.first_difference(|| found, || expected).unwrap().is_none()
    };
    use Spacing::*;
    let from_strictest = [Exact, LineEnds, WholeLines, Lines, TokensByLine, Tokens];
    let agreed = from_strictest.map(|spacing| {
        let plain = Comparison { spacing, ..Comparison::default() };
        let tolerance = Some(Tolerance { absolute: 1e-3, relative: 1e-3 });
        let lenient = Comparison { spacing, ignores_case: true, tolerance };
        let is_same = agree(plain, one, other);
        assert_eq!(is_same, agree(plain, other, one));
        assert!(agree(lenient, one, other) || !is_same);
        is_same
    });
    assert!(agreed.is_sorted(), "{agreed:?}");
    assert_eq!([agreed[0], agreed[5]], [one == other, tokens(one) == tokens(other)]);
}

/// A header or a class that is found is named in the source.
pub fn source(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let headers = standard_headers(bytes, &|_| Some(bytes[bytes.len() / 2..].into()));
    let names = headers.into_iter().chain(outline(&text).public_class);
    assert!(names.into_iter().all(|name| text.contains(&name)));
    unlisted_names(bytes);
}

/// Any bytes may be read as rules for `make`, and a name that is escaped as gcc does comes back.
pub fn dependencies(bytes: &[u8]) {
    let name = String::from_utf8_lossy(bytes);
    prerequisites(&name);
    if !name.is_empty() && !name.contains(|c: char| c.is_control() || c == '\\') {
        let escaped = name.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ");
        let paths = prerequisites(&format!("p: a.c \\\n {escaped}\n")).unwrap();
        assert_eq!(paths, ["a.c", &name].map(std::path::PathBuf::from));
    }
}

/// Every language of a table that loads has a command to run.
pub fn languages(bytes: &[u8]) {
    if let Ok(mut languages) = Languages::load(Some(&saved("languages.toml", bytes))) {
        assert!(languages.iter_mut().all(|language| !language.run.0.is_empty()));
    }
}
