//! Which tests are samples. A sample gets published, so anything doubtful is secret.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};

use super::Found;
use super::folder::{Folder, Folders, full_name};
use crate::package::{Input, archive};
use crate::text::clean::decode;

/// Far more than any real `problem.xml` or `problem.conf`.
const LONGEST_MANIFEST: u64 = 16 << 20;

/// The inputs of one search that are samples.
pub struct SampleTests {
    paths: HashSet<PathBuf>,
    /// Whether the names of folders were passed over, since they would have left no secret test.
    pub ignores_folders: bool,
}

impl SampleTests {
    /// Lists the folders around the inputs again, and reads the manifests of their packages.
    pub fn new(found: &Found) -> SampleTests {
        let (mut packages, mut samples) = (Packages::default(), HashSet::new());
        let (mut zips, mut by_folder) = (HashMap::new(), HashSet::new());
        for input in found.inputs.iter().filter(|input| !input.is_table()) {
            let (path, zip) =
                (full_name(&input.source.path), input.source.archive().map(full_name));
            if let Some(zip) = &zip {
                let is_readable = zips.entry(zip.clone()).or_insert_with(|| {
                    let listing = archive::list(zip, found.encoding);
                    listing.and_then(|listing| packages.folders.mount(zip, listing)).is_ok()
                });
                if !*is_readable {
                    continue;
                }
            }
            let own = &input.source.path;
            if let Some((package, inside)) = packages.around(&path, zip.as_deref()) {
                if package.has_sample(inside) {
                    samples.insert(own.clone());
                }
            } else if !is_below_secret(&path) {
                if is_named_as_sample(own) {
                    samples.insert(own.clone());
                } else if is_in_folder_of_samples(own) {
                    by_folder.insert(own.clone());
                }
            }
        }
        // A folder that holds all the tests only happens to be called `example`.
        let is_marked = |own: &Input| {
            samples.contains(&own.source.path) || by_folder.contains(&own.source.path)
        };
        let ignores_folders = !by_folder.is_empty() && found.inputs.iter().all(is_marked);
        if !ignores_folders {
            samples.extend(by_folder);
        }
        SampleTests { paths: samples, ignores_folders }
    }

    pub fn contains(&self, input: &Input) -> bool {
        self.paths.contains(&input.source.path)
    }
}

fn is_named_as_sample(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    // The extension of `sample.in.txt` has two parts.
    is_sample_name(stem.strip_suffix(".in").unwrap_or(&stem))
}

fn is_in_folder_of_samples(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    is_sample_name(&folder.to_string_lossy().to_lowercase())
}

/// `sample` or `example`, with at most one number before or after it.
fn is_sample_name(name: &str) -> bool {
    const JOINERS: [char; 4] = ['-', '_', '.', ' '];
    match name.split_once("sample").or_else(|| name.split_once("example")) {
        Some(("", "")) => true,
        Some(("", after)) => is_number(after.strip_prefix(JOINERS).unwrap_or(after)),
        Some((before, "")) => is_number(before.strip_suffix(JOINERS).unwrap_or(before)),
        _ => false,
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_below_secret(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case("secret"))
}

/// Finds the package that a file is in, looking at each folder once.
#[derive(Default)]
struct Packages {
    folders: Folders,
    by_folder: HashMap<PathBuf, Option<Package>>,
}

impl Packages {
    /// The nearest package that holds `path`, and the path inside it. A zip stands by itself.
    fn around<'p>(&mut self, path: &'p Path, zip: Option<&Path>) -> Option<(&Package, &'p Path)> {
        let above = path.ancestors().skip(1);
        let above: Vec<&Path> =
            above.take_while(|top| zip.is_none_or(|zip| top.starts_with(zip))).collect();
        // Outermost first, since a folder behind a link in a zip is found through its parent.
        for &top in above.iter().rev() {
            if !self.by_folder.contains_key(top) {
                let package = self.folders.get(top).ok().and_then(|folder| Package::at(&folder));
                self.by_folder.insert(top.into(), package);
            }
        }
        above
            .into_iter()
            .find_map(|top| self.by_folder[top].as_ref().zip(path.strip_prefix(top).ok()))
    }
}

/// What a judge's package says of its samples.
enum Package {
    Icpc,
    LibraryChecker,
    Polygon {
        samples: HashSet<PathBuf>,
    },
    /// The samples are the first `count` extra tests: `ex_`, `prefix` and a number from 1.
    Uoj {
        count: u64,
        prefix: Option<String>,
    },
}

impl Package {
    fn at(folder: &Folder) -> Option<Package> {
        if folder.has_file("problem.yaml") && folder.has_folder("data") {
            Some(Package::Icpc)
        } else if folder.has_file("problem.xml") {
            let samples = read_text(folder, "problem.xml").and_then(|xml| polygon_samples(&xml));
            Some(Package::Polygon { samples: samples.unwrap_or_default() })
        } else if folder.has_file("problem.conf") {
            let conf = read_text(folder, "problem.conf").unwrap_or_default();
            let count = uoj_setting(&conf, "n_sample_tests").and_then(|count| count.parse().ok());
            let prefix = uoj_setting(&conf, "input_pre").map(str::to_owned);
            Some(Package::Uoj { count: count.unwrap_or(0), prefix })
        } else if folder.has_file("info.toml") || folder.has_file("hash.json") {
            Some(Package::LibraryChecker)
        } else {
            None
        }
    }

    /// `path` is from the top of the package.
    fn has_sample(&self, path: &Path) -> bool {
        let stem = path.file_stem().and_then(OsStr::to_str).unwrap_or_default();
        match self {
            Package::Icpc => path.starts_with("data/sample"),
            Package::LibraryChecker => stem.strip_prefix("example_").is_some_and(is_number),
            Package::Polygon { samples } => samples.contains(path),
            Package::Uoj { count, prefix } => {
                let Some(name) = stem.strip_prefix("ex_") else { return false };
                let number = match prefix {
                    Some(prefix) => name.strip_prefix(prefix).unwrap_or_default(),
                    None => name.trim_start_matches(|c: char| !c.is_ascii_digit()),
                };
                path.iter().count() == 1
                    && number.parse().is_ok_and(|number| (1..=*count).contains(&number))
            }
        }
    }
}

fn read_text(folder: &Folder, name: &str) -> Option<String> {
    let source = folder.source(folder.named(name.as_bytes()).next()?);
    let mut bytes = Vec::new();
    decode(source.open().ok()?, None).take(LONGEST_MANIFEST).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Each line is a key and a value, and the last line with a key holds.
fn uoj_setting<'c>(conf: &'c str, key: &str) -> Option<&'c str> {
    conf.lines().rev().find_map(|line| {
        let (own, value) = line.trim().split_once(char::is_whitespace)?;
        (own == key).then(|| value.trim())
    })
}

/// The paths of the tests that are marked `sample="true"`, or `None` if the XML is broken.
fn polygon_samples(xml: &str) -> Option<HashSet<PathBuf>> {
    let (mut reader, mut samples) = (quick_xml::Reader::from_str(xml), HashSet::new());
    // For the test set that is being read: where its inputs are, and whether each is a sample.
    let (mut pattern, mut tests) = (String::new(), Vec::new());
    let mut last_text = String::new();
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if tag.name().into_inner() == "testset" => {
                pattern = format!("{}/%02d", attribute(&tag, "name").unwrap_or_default());
                tests.clear();
            }
            Event::Start(tag) | Event::Empty(tag) if tag.name().into_inner() == "test" => {
                tests.push(attribute(&tag, "sample").is_some_and(|value| value == "true"));
            }
            Event::Text(text) => last_text = text.into_inner().into_owned(),
            Event::End(tag) if tag.name().into_inner() == "input-path-pattern" => {
                pattern = last_text.trim().to_owned();
            }
            Event::End(tag) if tag.name().into_inner() == "testset" => {
                for (number, _) in (1..).zip(&tests).filter(|(_, is_sample)| **is_sample) {
                    samples.extend(numbered_path(&pattern, number));
                }
            }
            Event::Eof => return Some(samples),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// Fills in a pattern in the manner of `printf`, such as `tests/%02d`.
fn numbered_path(pattern: &str, number: usize) -> Option<PathBuf> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
    Some(format!("{before}{number:0width$}{after}").into())
}
