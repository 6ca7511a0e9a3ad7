//! A package that has been written to a folder and read back, and how it would judge.

use std::collections::BTreeSet;
use std::fs;
use std::io::read_to_string;
use std::path::Path;

use super::Files;
use crate::exec::Languages;
use crate::judge::grading::walk;
use crate::judge::{Ruling, Verdict};
use crate::package::convert::Conversion;
use crate::package::{Definition, Location, Worth, Zips};

pub struct Written {
    pub definition: Definition,
    /// The number in the input of each test.
    pub numbers: Vec<usize>,
}

impl Written {
    pub fn new(folder: &Path, files: &Files, languages: &Languages) -> Written {
        for (name, text) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let package = Location::find(folder, Zips::Skipped).unwrap()[0].read(languages).unwrap();
        let texts =
            package.files.inputs.iter().map(|own| read_to_string(own.source.open().unwrap()));
        let numbers = texts.map(|text| text.unwrap().parse().unwrap()).collect();
        Written { definition: package.definition.unwrap(), numbers }
    }

    pub fn files_of(&self, conversion: &Conversion) -> Files {
        let others = conversion.files.iter();
        let mut files: Files = others
            .map(|(name, own)| (name.clone(), read_to_string(own.reader()).unwrap()))
            .collect();
        for (places, number) in conversion.places.iter().zip(&self.numbers) {
            files.extend(places.iter().flatten().map(|name| (name.clone(), number.to_string())));
        }
        files
    }

    /// Whether a solution with this credit on each test passes them all, and its score.
    pub fn grade(&self, credits: &[f64], rounds_down: bool) -> (bool, f64) {
        let result = |test: usize| {
            let (rules, credit) = (&self.definition.tests[test].rules, credits[self.numbers[test]]);
            let verdict = match credit {
                0.0 => Verdict::WrongAnswer,
                1.0 => Verdict::Accepted,
                _ => Verdict::Partial,
            };
            if let Some(flags) = self.flags_for_adapter(test) {
                let points = flags[0].parse::<f64>().unwrap() * credit;
                return Some(match credit == 0.0 || (credit < 1.0 && flags.len() > 1) {
                    true => (Verdict::WrongAnswer, Some(0.0)),
                    false if rounds_down && credit < 1.0 => (verdict, Some(points.floor())),
                    false => (verdict, Some(points)),
                });
            }
            let share = Some(credit).filter(|_| verdict == Verdict::Partial);
            let ruling = Ruling { score: share, ..Ruling::new(verdict, "") }.scored(rules.worth);
            Some((ruling.verdict, ruling.score))
        };
        let walk = walk(&self.definition, None, &result);
        let passes = |&test: &usize| result(test).unwrap().0 == Verdict::Accepted;
        let grade = walk.groups[0].unwrap();
        (grade.all_passed && walk.reached.iter().all(passes), grade.score)
    }

    /// In an ICPC package, the adapter of a checker works out the points from these.
    fn flags_for_adapter(&self, test: usize) -> Option<&[String]> {
        let rules = &self.definition.tests[test].rules;
        matches!(rules.worth, Worth::Points { accepted: None, .. })
            .then_some(&rules.checker_arguments)
    }

    pub fn limits(&self) -> BTreeSet<(usize, u128, u64)> {
        let tests = self.definition.tests.iter().map(|test| &test.rules).zip(&self.numbers);
        tests.map(|(own, &number)| (number, own.time_limit.as_micros(), own.memory_limit)).collect()
    }

    pub fn samples(&self) -> BTreeSet<usize> {
        let tests = self.definition.tests.iter().zip(&self.numbers);
        tests.filter(|(test, _)| test.is_sample).map(|(_, &number)| number).collect()
    }
}
