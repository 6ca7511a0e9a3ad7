//! Reads a judge-format text as batches of cases, after working out which problem it is for.

use smallvec::SmallVec;

use super::cases::Cases;
use super::registry::Kind;
use crate::support::isa::Isa;
use crate::text::clean::Text;
use crate::text::fault::{Fault, Place};
use crate::text::numbers::Numbers;

/// The numbers in one batch: enough work to be worth handing to a thread.
const BATCH_WORDS: u64 = 16_000;
/// How much of a text may fit several problems before it counts as ambiguous.
const DETECTION_BYTES: usize = 16 << 20;

/// Why a text is not a valid input.
#[derive(Debug)]
pub struct Invalid {
    pub problem: Option<&'static str>,
    pub place: Option<Place>,
    pub message: String,
}

/// How far a text has been read as one problem.
struct Reading {
    kind: Kind,
    total: Option<u64>,
    done: u64,
}

impl Reading {
    fn new(kind: Kind) -> Self {
        Reading { kind, total: (!kind.counted()).then_some(1), done: 0 }
    }

    fn is_finished(&self) -> bool {
        self.total == Some(self.done)
    }

    fn batch(&mut self, numbers: &mut Numbers, words: u64) -> Result<Box<dyn Cases>, Fault> {
        let total = match self.total {
            Some(total) => total,
            None => {
                *self.total.insert(numbers.integer(0..=i64::MAX, "the number of cases")? as u64)
            }
        };
        let mut cases = self.kind.no_cases();
        let read = cases.read(numbers, total - self.done, words);
        self.done += cases.len() as u64;
        match read {
            Err(fault) if self.kind.counted() => {
                Err(fault.within(format_args!("case {}", self.done + 1)))
            }
            Err(fault) => Err(fault),
            Ok(()) if !self.is_finished() => Ok(cases),
            Ok(()) => numbers
                .finish()
                .map(|()| cases)
                .map_err(|fault| fault.within("after the last case")),
        }
    }
}

/// An iterator over the batches of one text. It ends after the first error.
pub struct CaseReader<'a> {
    numbers: Numbers<'a>,
    reading: Reading,
    /// All the cases, if choosing the problem has read them already.
    whole: Option<Box<dyn Cases>>,
    ended: bool,
}

impl<'a> CaseReader<'a> {
    /// Takes `text` as the one of `candidates` whose format it fits exactly.
    pub fn open(text: Text<'a>, candidates: &[Kind], isa: Isa) -> Result<Self, Invalid> {
        let mut numbers = Numbers::new(text, isa);
        let (kind, whole) = match candidates {
            [only] => (*only, None),
            _ => detect(&mut numbers, candidates)?,
        };
        numbers.rewind();
        numbers.unpin();
        Ok(CaseReader { numbers, reading: Reading::new(kind), whole, ended: false })
    }

    /// A reader of cases that are at hand already, as if from their judge-format text.
    pub fn of(kind: Kind, cases: Box<dyn Cases>, hashed: bool, isa: Isa) -> Self {
        let text = if hashed {
            Text::from_lines(cases.text().as_bytes()).hashed()
        } else {
            Text::default()
        };
        CaseReader {
            numbers: Numbers::new(text, isa),
            reading: Reading::new(kind),
            whole: Some(cases),
            ended: false,
        }
    }

    pub fn kind(&self) -> Kind {
        self.reading.kind
    }

    /// The number of cases that a text of one candidate announces, once a batch has been read.
    pub(super) fn announced(&self) -> Option<u64> {
        self.reading.total.filter(|_| self.reading.kind.counted())
    }

    /// The hash of a hashed text, once the last batch has been read.
    pub fn hash(&self) -> Option<u64> {
        self.numbers.text().hash()
    }
}

impl Iterator for CaseReader<'_> {
    type Item = Result<Box<dyn Cases>, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::replace(&mut self.ended, true) {
            return None;
        }
        if let Some(cases) = self.whole.take() {
            return Some(Ok(cases));
        }
        let batch = self.reading.batch(&mut self.numbers, BATCH_WORDS);
        self.ended = batch.is_err() || self.reading.is_finished();
        Some(batch.map_err(|fault| invalid(&mut self.numbers, self.reading.kind, &fault)))
    }
}

fn invalid(numbers: &mut Numbers, kind: Kind, fault: &Fault) -> Invalid {
    let (place, message) = numbers.describe(fault);
    Invalid { problem: Some(kind.name()), place: Some(place), message }
}

/// Tries each problem on the head of the text, and on more of it while several still fit.
fn detect(
    numbers: &mut Numbers,
    candidates: &[Kind],
) -> Result<(Kind, Option<Box<dyn Cases>>), Invalid> {
    loop {
        let mut fits = SmallVec::<[_; 2]>::new();
        numbers.is_probing = true;
        for &kind in candidates {
            match read_from_start(numbers, kind) {
                Ok(cases) => fits.push((kind, numbers.is_whole().then_some(cases))),
                Err(_) if !numbers.is_whole() && numbers.is_empty() => fits.push((kind, None)),
                Err(_) => {}
            }
        }
        numbers.is_probing = false;
        if fits.len() < 2 {
            return fits.pop().ok_or_else(|| likeliest(numbers, candidates));
        }
        let size = numbers.window_size();
        if numbers.is_whole() || size > DETECTION_BYTES {
            let names: Vec<_> = fits.iter().map(|(kind, _)| kind.name()).collect();
            let part = if numbers.is_whole() { "it" } else { "its start" };
            let message =
                format!("{part} fits both {}; choose one with --problem", names.join(" and "));
            return Err(Invalid { problem: None, place: None, message });
        }
        while !numbers.is_whole() && numbers.window_size() < 2 * size {
            numbers.widen_window();
        }
    }
}

fn read_from_start(numbers: &mut Numbers, kind: Kind) -> Result<Box<dyn Cases>, Fault> {
    numbers.rewind();
    Reading::new(kind).batch(numbers, u64::MAX)
}

/// The error of the problem that read furthest among those that the lines look like.
fn likeliest(numbers: &mut Numbers, candidates: &[Kind]) -> Invalid {
    let misfit = |&kind: &Kind| Some((kind, read_from_start(numbers, kind).err()?));
    let misfits: Vec<(Kind, Fault)> = candidates.iter().filter_map(misfit).collect();
    let lengths: Vec<usize> = numbers.line_lengths().collect();
    let first_two = [0, 1].map(|line| lengths.get(line).copied().unwrap_or(0));
    let lines = if numbers.is_whole() { lengths.len() } else { usize::MAX };
    let resembles = |kind: Kind| kind.resembles(first_two, lines);
    let likeness = |(kind, fault): &&(Kind, Fault)| (resembles(*kind), fault.position());
    let Some((kind, fault)) = misfits.iter().rev().max_by_key(likeness) else {
        let message = "no problem is registered".into();
        return Invalid { problem: None, place: None, message };
    };
    // An empty or unreadable file is no more another problem's than it is one of these.
    if resembles(*kind) || lengths.is_empty() || numbers.has_failed() {
        let problem = (fault.position() > 0).then(|| kind.name());
        return Invalid { problem, ..invalid(numbers, *kind, fault) };
    }
    let names: Vec<_> = misfits.iter().map(|(kind, _)| kind.name()).collect();
    let (place, found) = numbers.found_at(fault);
    let message = format!(
        "found {found}, so this is not an input of {}; for another problem, --exec runs your own program",
        names.join(" or ")
    );
    Invalid { problem: None, place: Some(place), message }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::registry::Problems;

    fn message(text: &str) -> String {
        let text = Text::from_lines(text.as_bytes());
        CaseReader::open(text, Problems::builtin().all(), Isa::default()).err().unwrap().message
    }

    #[test]
    fn only_another_problems_input_is_pointed_to_exec() {
        for text in ["1 2", "7", "5\n900000 1 2 3 4", "3 2\n1 2\n2 3", "2\nabc\ndef", "hello"] {
            assert!(message(text).contains("--exec"), "{text}");
        }
        for text in ["", "1\n2\n2 6", "2\n1\n2", "1\n0 0 0 0\n0", "1\n0 0 x 0 0\n0"] {
            assert!(!message(text).contains("--exec"), "{text}");
        }
        assert!(message("2\n8 2 2 2 2\n2 2 2 2 5\n2\n2 2 2 2").contains("--problem"));
    }
}
