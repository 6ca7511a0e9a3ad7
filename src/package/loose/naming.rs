//! How judges name inputs and expected outputs.

use std::ffi::OsString;
use std::str::FromStr;

use crate::package::PackageFormat;

use smallvec::SmallVec;

/// Each input pattern with its outputs, of which the first that exists is the answer and the last
/// is used for a new file. The first convention that fits a file is the one that holds.
const CONVENTIONS: &[(&str, &[&str])] = &[
    ("in/*.in", &["*.ans", "*.out", "out/*.ans", "out/*.out"]),
    ("*.in", &["*.ans", "*.out"]),
    ("*.in.txt", &["*.ans.txt", "*.out.txt"]),
    ("*.in#", &["*.ans#", "*.ou#", "*.out#"]),
    ("input/*input#.txt", &["*output#.txt", "output/*output#.txt"]),
    ("input/input.#", &["output.#", "output/output.#"]),
    ("*input#.txt", &["*answer#.txt", "*output#.txt"]),
    ("input.#", &["output.#"]),
    ("tests/#", &["#.a"]),
];

/// A bare number is an input outside `tests` too, but only in a folder that has such pairs.
const UNSURE_CONVENTION: (&str, &[&str]) = ("#", &["#.a"]);

/// What a wildcard matched, in the order of the wildcards.
pub type Captures<'a> = SmallVec<[&'a [u8]; 2]>;

/// A file name in which `*` is any text and `#` a number, perhaps in a named folder.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub folder: Option<String>,
    name: String,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (folder, name) =
            text.split_once('/').map_or((None, text), |(folder, name)| (Some(folder), name));
        let pattern = Pattern { folder: folder.map(str::to_owned), name: name.to_owned() };
        if name.contains('/')
            || folder.is_some_and(|folder| {
                folder.contains(['*', '#']) || folder.trim_matches('.').is_empty()
            })
        {
            return Err("a pattern is a file name, after at most one plain folder name".into());
        }
        match pattern.wildcards().len() {
            1..=3 => Ok(pattern),
            _ => {
                Err("a pattern needs one to three wildcards: * for any text, # for a number".into())
            }
        }
    }
}

impl Pattern {
    fn wildcards(&self) -> String {
        self.name.matches(['*', '#']).collect()
    }

    /// What the wildcards match in `name`. Letter case is ignored.
    pub fn capture<'a>(&self, name: &'a [u8]) -> Option<Captures<'a>> {
        let mut captures = Captures::new();
        capture(self.name.as_bytes(), name, &mut captures).then_some(captures)
    }

    /// The name with `captures` for the wildcards, and the rest in the given letter case.
    pub fn fill(&self, captures: &Captures, casing: Casing, name: &mut Vec<u8>) {
        name.clear();
        let mut captures = captures.iter();
        for (at, byte) in self.name.bytes().enumerate() {
            match (byte, casing) {
                (b'*' | b'#', _) => name.extend_from_slice(captures.next().unwrap_or(&&[][..])),
                (_, Casing::Upper) => name.push(byte.to_ascii_uppercase()),
                (_, Casing::Title) if at <= 1 && name.is_empty() => {
                    name.push(byte.to_ascii_uppercase())
                }
                _ => name.push(byte),
            }
        }
    }
}

/// Matches from the end, where names differ most. Captures are pushed first to last.
fn capture<'a>(pattern: &[u8], name: &'a [u8], captures: &mut Captures<'a>) -> bool {
    let Some((&last, pattern)) = pattern.split_last() else { return name.is_empty() };
    let longest = match last {
        b'*' => name.len(),
        b'#' => name
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit() || b"-_".contains(byte))
            .count(),
        _ => {
            let split = name.split_last();
            return split.is_some_and(|(own, name)| {
                own.eq_ignore_ascii_case(&last) && capture(pattern, name, captures)
            });
        }
    };
    let start = (name.len() - longest..=name.len())
        .find(|&start| capture(pattern, &name[..start], captures));
    captures.extend(start.map(|start| &name[start..]));
    start.is_some()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Casing {
    AsWritten,
    Upper,
    Title,
}

impl Casing {
    pub const ALL: [Casing; 3] = [Casing::AsWritten, Casing::Upper, Casing::Title];
}

/// One way to name inputs, with the names that their answers may have.
#[derive(Clone, Debug)]
pub struct Convention {
    pub input: Pattern,
    pub outputs: Vec<Pattern>,
    /// If not, the convention holds only in a folder where some input has its output.
    pub sure: bool,
}

impl Convention {
    fn known((input, outputs): (&str, &[&str]), sure: bool) -> Convention {
        let pattern = |text: &str| text.parse().expect("the built-in patterns are valid");
        Convention {
            input: pattern(input),
            outputs: outputs.iter().copied().map(pattern).collect(),
            sure,
        }
    }

    pub fn of_judges() -> Vec<Convention> {
        let sure = CONVENTIONS.iter().map(|&convention| Convention::known(convention, true));
        sure.chain([Convention::known(UNSURE_CONVENTION, false)]).collect()
    }

    /// In an ICPC package, `X.out` is something other than the answer.
    pub fn of_icpc_package() -> Convention {
        Convention::known(("*.in", &["*.ans"]), true)
    }

    /// Polygon's usual package has no answers, and a test set may have any name.
    pub fn of_polygon_test_set() -> Convention {
        Convention::known(UNSURE_CONVENTION, true)
    }

    /// For a file that was asked for by name and fits no other convention.
    pub fn for_any_file() -> Vec<Convention> {
        [("*.txt", &["*.ans", "*.out"][..]), ("*", &["*.ans", "*.a", "*.out"])]
            .map(|convention| Convention::known(convention, true))
            .into()
    }

    /// The user's own convention. A missing half is filled in with the usual extensions.
    pub fn custom(
        input: Option<Pattern>,
        output: Option<Pattern>,
    ) -> Result<Option<Convention>, String> {
        let input = match (input, &output) {
            (None, None) => return Ok(None),
            (None, Some(_)) => "*.in".parse()?,
            (Some(input), _) => input,
        };
        let outputs = match output {
            Some(output) if output.wildcards() == input.wildcards() => vec![output],
            Some(_) => {
                return Err("--input-pattern and --output-pattern need the same wildcards".into());
            }
            None => {
                let plain_end =
                    input.name.rsplit_once('.').filter(|(_, end)| !end.contains(['*', '#']));
                let stem = plain_end.map_or(&input.name[..], |(stem, _)| stem);
                ["ans", "out"]
                    .map(|end| Pattern { folder: None, name: format!("{stem}.{end}") })
                    .into()
            }
        };
        Ok(Some(Convention { input, outputs, sure: true }))
    }
}

/// A file name from bytes that were cut from file names and patterns.
pub fn file_name(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// A judge's naming, for writing a copy of the data.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The names for `--layout`.
    pub judges: &'static [&'static str],
    /// That of the judge's packages, if we read them.
    pub format: Option<PackageFormat>,
    tests: [&'static str; 2],
    samples: Option<[&'static str; 2]>,
    first: usize,
    digits: usize,
}

impl Layout {
    pub const ALL: &[Layout] = &[
        Layout {
            samples: Some(["data/sample/#.in", "data/sample/#.ans"]),
            digits: 3,
            format: Some(PackageFormat::Icpc),
            ..Layout::plain(
                &["icpc", "kattis", "domjudge"],
                "data/secret/#.in",
                "data/secret/#.ans",
            )
        },
        Layout { format: Some(PackageFormat::Luogu), ..Layout::plain(&["luogu"], "#.in", "#.out") },
        Layout { format: Some(PackageFormat::Hydro), ..Layout::plain(&["hydro"], "#.in", "#.out") },
        Layout::plain(&["loj", "hustoj", "noip", "lemon", "cena"], "#.in", "#.out"),
        Layout {
            samples: Some(["ex_input#.txt", "ex_output#.txt"]),
            format: Some(PackageFormat::Uoj),
            ..Layout::plain(&["uoj"], "input#.txt", "output#.txt")
        },
        Layout {
            digits: 2,
            format: Some(PackageFormat::Polygon),
            ..Layout::plain(&["polygon"], "tests/#", "tests/#.a")
        },
        Layout {
            first: 0,
            format: Some(PackageFormat::Cms),
            ..Layout::plain(&["cms", "task-maker"], "input/input#.txt", "output/output#.txt")
        },
        Layout {
            format: Some(PackageFormat::LibraryChecker),
            ..Layout::plain(&["library-checker"], "in/#.in", "out/#.out")
        },
    ];

    const fn plain(
        judges: &'static [&'static str],
        input: &'static str,
        output: &'static str,
    ) -> Self {
        Layout { judges, format: None, tests: [input, output], samples: None, first: 1, digits: 1 }
    }

    /// Whether the judge keeps samples apart from the other tests.
    pub fn has_samples(self) -> bool {
        self.samples.is_some()
    }

    /// Hands out the paths of one test after another, given whether each is a sample.
    pub fn numbering(self) -> impl FnMut(bool) -> [String; 2] {
        let mut counts = [self.first; 2];
        move |is_sample| {
            let samples = self.samples.filter(|_| is_sample);
            let count = &mut counts[usize::from(samples.is_some())];
            let number = format!("{count:00$}", self.digits);
            *count += 1;
            samples.unwrap_or(self.tests).map(|path| path.replace('#', &number))
        }
    }
}
