//! What the writers of all formats share: the copy so far, and the checks of what a judge can express.
//!
//! A `need_` method states what the target requires. It notes a loss if the package does not meet that.

use std::io;

use super::flatten::flatten;
use super::{Conversion, adapters};
use crate::package::loader::TESTLIB;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::{
    Code, Definition, Io, PackageFormat, Rules, Scale, Style, ValidatorDefinition,
};
use crate::store::blob::Blob;
use crate::text::compare::Comparison;
use crate::text::show;

pub struct Writer<'a> {
    pub definition: &'a Definition,
    pub target: PackageFormat,
    pub scheme: Scheme,
    /// Whether the checker may give a part of a test's points.
    pub has_partial_credit: bool,
    pub out: Conversion,
}

/// What a judge does with a checker's partial credit.
pub struct PartialCredit {
    /// Whether it rounds the score down to whole points.
    pub rounds_down: bool,
    /// Whether it has a kind of subtask in which partial credit counts for nothing.
    pub has_all_or_nothing: bool,
}

/// Whether the checker may give partial credit, as far as its source shows. If it never does, more
/// kinds of subtask score alike, and so fewer are losses.
fn gives_partial_credit(definition: &Definition) -> io::Result<bool> {
    let judging = &definition.judging;
    let signs: &[&str] = match judging.style {
        Style::Cms | Style::Lemon => return Ok(judging.checker.is_some()),
        Style::Hustoj => &[],
        Style::Kattis => &["score.txt", "score_multiplier"],
        Style::Testlib => &["quitp", "_pc", "_points", "points ", "partially correct"],
    };
    mentions(judging.checker.iter().chain(&judging.final_checker), signs)
}

/// Whether one of the `signs` is in the programs' own text.
fn mentions<'c>(programs: impl IntoIterator<Item = &'c Code>, signs: &[&str]) -> io::Result<bool> {
    let files = programs.into_iter().flat_map(|code| &code.bundle.files);
    for (_, contents) in files.filter(|(name, _)| name != TESTLIB) {
        let text = String::from_utf8_lossy(&contents.head(u64::MAX)?).into_owned();
        if signs.iter().any(|sign| text.contains(sign)) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl<'a> Writer<'a> {
    pub fn new(definition: &'a Definition, target: PackageFormat) -> io::Result<Self> {
        let (scheme, losses) = flatten(definition);
        let out = Conversion {
            places: vec![Vec::new(); definition.tests.len()],
            losses,
            ..Conversion::default()
        };
        let has_partial_credit = scheme.is_scored && gives_partial_credit(definition)?;
        let mut writer = Writer { definition, target, scheme, has_partial_credit, out };
        writer.find_common_losses();
        let judging = &definition.judging;
        let is_on_uoj = target == PackageFormat::Uoj;
        if has_partial_credit
            && is_on_uoj != (judging.scale == Scale::RoundedShare)
            && mentions(&judging.checker, &["_pc(", "partially correct"])?
        {
            writer.lose("what _pc means, since it gives partial credit everywhere but on UOJ");
        }
        Ok(writer)
    }

    /// Says that the target has no way to express `what`.
    pub fn lose(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.out.losses.contains(&what) {
            self.out.losses.push(what);
        }
    }

    pub fn add(&mut self, name: impl Into<String>, contents: impl Into<Blob>) {
        let name = name.into();
        // Several programs may bring the same header.
        if self.out.files.iter().all(|(own, _)| *own != name) {
            self.out.files.push((name, contents.into()));
        }
    }

    pub fn add_text(&mut self, name: impl Into<String>, lines: &[String]) {
        self.add(name, format!("{}\n", lines.join("\n")).into_bytes());
    }

    pub fn add_files(&mut self, folder: &str, files: &[(String, Blob)]) {
        files
            .iter()
            .for_each(|(name, contents)| self.add(format!("{folder}{name}"), contents.clone()));
    }

    pub fn rules(&self, test: usize) -> &'a Rules {
        &self.definition.tests[test].rules
    }

    pub fn all_rules(&self) -> impl Iterator<Item = &'a Rules> + Clone + use<'a> {
        self.definition.tests.iter().map(|test| &test.rules)
    }

    pub fn samples(&self) -> Vec<usize> {
        (0..self.definition.tests.len())
            .filter(|&test| self.definition.tests[test].is_sample)
            .collect()
    }

    fn find_common_losses(&mut self) {
        let (judging, first) = (&self.definition.judging, self.rules(0));
        if judging.most_passes > 1 {
            self.lose("several passes of a solution");
        }
        if self.all_rules().any(|rules| !rules.arguments.is_empty() || !rules.files.is_empty()) {
            self.lose("the arguments and the extra files that tests give to a solution");
        }
        if judging.checker.is_some()
            && self.all_rules().any(|rules| !rules.checker_arguments.is_empty())
        {
            self.lose("the flags of the checker");
        }
        if judging.checker.is_none()
            && self.all_rules().any(|rules| rules.comparison != first.comparison)
        {
            self.lose("a comparison that differs from test to test");
        }
        if self.has_partial_credit
            && (judging.scale == Scale::Points || judging.style == Style::Kattis)
        {
            self.lose("points that the checker gives by itself, and not as a share of the test's");
        }
        for position in 0..self.scheme.subtasks.len() {
            let subtask = &mut self.scheme.subtasks[position];
            if let Points::Penalty(points) = subtask.points {
                (subtask.points, subtask.requires) = (Points::AllOrNothing(0.0), Vec::new());
                self.lose(format!("the {points} points that a failed extra test takes away"));
            }
        }
        if let Some(perfect) = self.scheme.perfect_score.filter(|&own| own != self.scheme.total()) {
            self.lose(format!(
                "{perfect} points for passing all tests, whose sum is {}",
                self.scheme.total()
            ));
        }
    }

    /// The greatest time limit in seconds and memory limit in MiB, for a judge that has one for all tests.
    pub fn common_limits(&mut self) -> (f64, u64) {
        let time = self.all_rules().map(|rules| rules.time_limit).max().unwrap_or_default();
        let memory = self.all_rules().map(|rules| rules.memory_limit).max().unwrap_or_default();
        if self.all_rules().any(|rules| (rules.time_limit, rules.memory_limit) != (time, memory)) {
            self.lose("limits that differ from test to test");
        }
        (time.as_secs_f64(), self.mebibytes(memory))
    }

    pub fn mebibytes(&mut self, bytes: u64) -> u64 {
        if !bytes.is_multiple_of(1 << 20) {
            self.lose("a memory limit that is not a whole number of MiB");
        }
        bytes.div_ceil(1 << 20)
    }

    pub fn need_standard_io(&mut self) {
        let Io { input, output } = &self.rules(0).io;
        if let Some(files) =
            input.iter().chain(output).cloned().reduce(|one, other| format!("{one} and {other}"))
        {
            self.lose(format!("file I/O through {files}"));
        }
    }

    /// For a judge that has no subtask that takes its best test.
    pub fn need_no_best(&mut self) {
        for position in 0..self.scheme.subtasks.len() {
            let subtask = &mut self.scheme.subtasks[position];
            if let Points::Best(points) = &subtask.points {
                let (name, is_single) = (subtask.name.clone(), points.len() == 1);
                subtask.points = Points::Least(subtask.points.most());
                if !is_single {
                    self.lose(format!("the subtask {name}, which scores by its best test"));
                }
            }
        }
    }

    /// Notes the losses where `target` treats partial credit otherwise than the original's judge.
    pub fn need_same_partial_credit(&mut self, target: PartialCredit) {
        let PartialCredit { rounds_down, has_all_or_nothing } = target;
        if !self.has_partial_credit {
            return;
        }
        if rounds_down != self.scheme.rounds_down {
            self.lose(if rounds_down {
                "partial credit in fractions of a point"
            } else {
                "partial credit that is rounded down"
            });
        }
        let is_all_or_nothing =
            |points: &Points| matches!(points, Points::AllOrNothing(points) if *points > 0.0);
        if !has_all_or_nothing
            && self.scheme.subtasks.iter().any(|own| is_all_or_nothing(&own.points))
        {
            self.lose("subtasks in which partial credit counts for nothing");
        }
    }

    /// For a judge that does not supply testlib, as the original's may have.
    pub fn need_testlib(&mut self, code: &Code) -> io::Result<()> {
        let has_it = code.bundle.files.iter().any(|(name, _)| name == TESTLIB);
        if !has_it && mentions([code], &["\"testlib.h\"", "<testlib.h>"])? {
            self.lose(format!(
                "the {TESTLIB} that {} includes, unless CXXFLAGS=-IFOLDER says where one is",
                code.name
            ));
        }
        Ok(())
    }

    /// For a judge that has only whole points.
    pub fn whole(&mut self, points: f64) -> u64 {
        if (points - points.round()).abs() > 1e-6 {
            self.lose("points that are not whole numbers");
        }
        points.round() as u64
    }

    /// The files that the package adds to C++ solutions, for a judge that has them for no other.
    pub fn cpp_additions(&mut self) -> &'a [(String, Blob)] {
        let additions = &self.definition.additions;
        if additions.by_language.keys().any(|key| key != "cpp") {
            self.lose("the graders for languages other than C++");
        }
        additions.by_language.get("cpp").unwrap_or(&additions.for_others)
    }

    /// The checker and the interactor, as far as they are written for testlib.
    /// A comparison that the target lacks becomes a checker, which rejects with `rejection_code`.
    pub fn testlib_checker(
        &mut self,
        has_comparison: impl Fn(Comparison) -> bool,
        rejection_code: i32,
    ) -> Option<Code> {
        let judging = &self.definition.judging;
        if judging.final_checker.is_some() {
            self.lose("a checker that judges what the interactor leaves");
        }
        let Some(checker) = &judging.checker else {
            let comparison = self.rules(0).comparison;
            return (!has_comparison(comparison))
                .then(|| adapters::comparing(comparison, rejection_code, self.definition));
        };
        if judging.style != Style::Testlib {
            self.lose(format!(
                "{}, which is called in the style of {}",
                checker.name,
                judging.style.name()
            ));
            return None;
        }
        Some(checker.clone())
    }

    /// For a judge that takes each program as one C++ file, and has testlib.
    pub fn single_cpp(&self, code: &Code) -> Option<Blob> {
        let own = self.definition.additions.without(code);
        let mut files = own.iter().filter(|(name, _)| name != TESTLIB);
        let (_, source) = files.next().filter(|_| files.next().is_none())?;
        (code.language()?.key == "cpp").then(|| source.clone())
    }

    pub fn add_single_cpp(&mut self, name: &str, checker: &Code) {
        match self.single_cpp(checker) {
            Some(source) => self.add(name, source),
            None => self.lose(format!("{}, which is not one C++ file", checker.name)),
        }
    }

    /// The first validator that reads standard input, and exits with 0 if that is valid.
    pub fn testlib_validator(&self) -> Option<&'a Code> {
        let is_testlib =
            |own: &&ValidatorDefinition| own.valid_codes == [0] && own.input_file.is_none();
        self.definition.validators.iter().find(is_testlib).map(|validator| &validator.code)
    }

    /// Tells of the validators and the solutions that are not among the `written`.
    pub fn note_left_out(&mut self, written: &[&Code]) {
        let definition = self.definition;
        let all = definition
            .validators
            .iter()
            .map(|own| &own.code)
            .chain(definition.solutions.iter().map(|own| &own.code));
        let left = all.filter(|code| written.iter().all(|own| own.name != code.name));
        let names: Vec<String> = left.map(|code| code.name.clone()).collect();
        if let Some(listed) = show::listing("program", names.into_iter()) {
            self.out
                .notes
                .push(format!("The {} package has no place for {listed}.", self.target.name()));
        }
    }
}

/// The tests and the points of the subtasks that `subtask` becomes, for a judge whose subtasks do not
/// add up their tests. Where tests are scored one by one, each becomes a subtask.
pub fn unsummed(subtask: &Subtask) -> Vec<(&[usize], f64)> {
    match &subtask.points {
        Points::Each(points) => subtask.tests.chunks(1).zip(points.iter().copied()).collect(),
        other => vec![(&subtask.tests, other.most())],
    }
}

/// As a YAML scalar. JSON's quoting is also YAML's.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `points` without the rounding errors of floating point, for printing.
pub fn number(points: f64) -> f64 {
    (points * 1e9).round() / 1e9
}
