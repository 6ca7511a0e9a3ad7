//! The checks of a package that need no solution: of its inputs, its validators and its checker.

use std::collections::BTreeMap;
use std::io;

use super::Work;
use super::contents::input_digest;
use super::trial::Jury;
use crate::judge::{Ruling, Validator, Validity, Verdict};
use crate::package::{Probe, ProbeKind, Rules};
use crate::record::Remark;
use crate::store::blob::Blob;
use crate::support::alike;
use crate::support::path::Shown;
use crate::text::show;

const JUNK: &str = "this-is-no-answer !?\n";
/// A checker's handling of junk hardly depends on the test.
const TESTS_WITH_JUNK: usize = 3;

/// A test or a [`Probe`], by its position in a list of the tests followed by the probes.
pub type Case = usize;

/// What a checker is offered in place of a solution's output, to see how it rules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Offer {
    /// A test's answer, or a probe's own output.
    Own,
    Junk,
    Nothing,
}

#[derive(Default)]
pub struct DataChecks {
    /// By the case and the validator.
    pub validities: BTreeMap<(Case, usize), Validity>,
    pub rulings: BTreeMap<(Offer, Case), Ruling>,
}

impl<'a> Work<'a> {
    fn probe(&self, case: Case) -> Option<&'a Probe> {
        self.definition.probes.get(case.checked_sub(self.definition.tests.len())?)
    }

    /// Its rules, and the arguments of each validator.
    fn settings(&self, case: Case) -> (&'a Rules, &'a [Vec<String>]) {
        match self.probe(case) {
            Some(probe) => (&probe.rules, &probe.validator_arguments),
            None => (
                &self.definition.tests[case].rules,
                &self.definition.tests[case].validator_arguments,
            ),
        }
    }

    fn input(&self, case: Case) -> Blob {
        self.probe(case).map_or_else(|| self.contents.input(case), |probe| probe.input.clone())
    }

    /// The sets of cases that are the same to the validator at `position`.
    pub fn validations(&self, position: usize) -> io::Result<Vec<Vec<Case>>> {
        let mut inputs = self.contents.input_digests.clone();
        for probe in &self.definition.probes {
            inputs.push(input_digest(&probe.input, &probe.rules)?);
        }
        let tests = &self.engine.package.files.inputs;
        let is_there = |case: Case| tests.get(case).is_none_or(|own| own.source.fault().is_none());
        let cases =
            (0..inputs.len()).filter(|&case| is_there(case) && !self.settings(case).1.is_empty());
        Ok(alike(cases, |case| (inputs[case], &self.settings(case).1[position])))
    }

    pub fn validate(
        &self,
        validator: &Validator,
        position: usize,
        case: Case,
    ) -> io::Result<Validity> {
        let (rules, arguments) = self.settings(case);
        validator.check(
            &*self.engine.context.executor,
            &self.input(case),
            rules,
            &arguments[position],
        )
    }

    /// What to show the checker, each for a set of cases that are the same to it.
    pub fn offers(&self) -> Vec<(Offer, Vec<Case>)> {
        let (judging, count) = (&self.definition.judging, self.definition.tests.len());
        let mut offers = Vec::new();
        if judging.is_dialogue() {
            return offers;
        }
        let key = |test| {
            (
                self.contents.input_digests[test],
                self.contents.answer_digests[test],
                &self.settings(test).0.checker_arguments,
            )
        };
        // A built-in comparison needs no checking.
        let sets = if judging.checker.is_some() { alike(0..count, key) } else { Vec::new() };
        for (number, tests) in sets.into_iter().enumerate() {
            if number < TESTS_WITH_JUNK {
                offers.extend([Offer::Junk, Offer::Nothing].map(|offer| (offer, vec![tests[0]])));
            }
            offers.push((Offer::Own, tests));
        }
        let probes = self.definition.probes.iter().zip(count..);
        let with_output =
            probes.filter(|(probe, _)| matches!(probe.kind, ProbeKind::Output { .. }));
        offers.into_iter().chain(with_output.map(|(_, case)| (Offer::Own, vec![case]))).collect()
    }

    pub fn check(&self, jury: &Jury, offer: Offer, case: Case) -> io::Result<Ruling> {
        let rules = self.settings(case).0;
        let (own, answer) = match self.probe(case).map(|probe| &probe.kind) {
            Some(ProbeKind::Output { output, answer, .. }) => (output.clone(), answer.clone()),
            _ => (self.contents.answer(case), self.contents.answer(case)),
        };
        let output = match offer {
            Offer::Own => own,
            Offer::Junk => JUNK.into(),
            Offer::Nothing => Blob::default(),
        };
        jury.judge.compare(rules, || Ok(self.input(case)), &output, &answer)
    }

    fn input_path(&self, case: Case) -> String {
        match self.probe(case) {
            // The path of a probe of the checker is that of its output.
            Some(probe) if matches!(probe.kind, ProbeKind::Output { .. }) => {
                probe.path.with_extension("in").shown().into_owned()
            }
            Some(probe) => probe.path.shown().into_owned(),
            None => self.engine.package.files.inputs[case].source.name().into(),
        }
    }

    fn answer_path(&self, test: usize) -> String {
        self.engine.package.files.inputs[test]
            .expected()
            .map(|own| own.name().into())
            .unwrap_or_default()
    }
}

impl DataChecks {
    /// What the validators say of a case, taken together. `None` if none has been run on it.
    pub fn validity(&self, case: Case) -> Option<&Validity> {
        let all = self.validities.range((case, 0)..(case + 1, 0)).map(|(_, validity)| validity);
        all.min_by_key(|validity| match validity {
            Validity::Invalid(_) => 0,
            Validity::Unknown(_) => 1,
            Validity::Valid => 2,
        })
    }

    /// `has_all_validators` tells whether every one of them has been run.
    pub fn remarks(&self, work: &Work, has_all_validators: bool) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let (mut invalid, mut unknown) = (Vec::new(), Vec::new());
        for case in 0..work.definition.tests.len() + work.definition.probes.len() {
            let must_be_invalid =
                work.probe(case).is_some_and(|probe| matches!(probe.kind, ProbeKind::InvalidInput));
            match (self.validity(case), must_be_invalid) {
                (Some(Validity::Invalid(cause)), false) => {
                    invalid.push(format!("{}: {cause}", work.input_path(case)))
                }
                (Some(Validity::Unknown(cause)), _) => {
                    unknown.push(format!("{}: {cause}", work.input_path(case)))
                }
                (Some(Validity::Valid) | None, true) if has_all_validators => {
                    remarks.push(Remark::error(
                        format!("{}: no validator rejects it", work.input_path(case)),
                        "Make a validator stricter, or no longer list the input as invalid.",
                    ))
                }
                _ => {}
            }
        }
        remarks.extend(errors(
            invalid,
            "input",
            "Mend the input, or the validator or its arguments.",
        ));
        remarks.extend(errors(unknown, "input", "Mend the validator."));
        remarks.extend(self.of_probes(work));
        remarks.extend(self.of_answers(work));
        remarks.extend(self.of_junk(work));
        remarks
    }

    fn offered(&self, offer: Offer) -> impl Iterator<Item = (Case, &Ruling)> + Clone {
        self.rulings
            .range((offer, 0)..=(offer, Case::MAX))
            .map(|(&(_, case), ruling)| (case, ruling))
    }

    fn of_probes(&self, work: &Work) -> Vec<Remark> {
        let fault = |(case, ruling): (Case, &Ruling)| {
            let ProbeKind::Output { is_right, .. } = work.probe(case)?.kind else { return None };
            let cause = match (ruling.verdict, is_right) {
                (Verdict::CheckerFailed, _) => ruling.message.clone(),
                (Verdict::WrongAnswer, true) => {
                    format!("it must be accepted, and is not: {}", ruling.message)
                }
                (verdict, false) if verdict.is_accepted() => {
                    "it must be rejected, and is accepted".into()
                }
                _ => return None,
            };
            Some(format!("{}: {cause}", work.probe(case)?.path.shown()))
        };
        errors(
            self.offered(Offer::Own).filter_map(fault).collect(),
            "output",
            "Mend the checker, or the file.",
        )
    }

    /// Errors for the answers that the checker rejects as outputs.
    ///
    /// An answer file may hold data for the checker, and not an output. If it rejects all the secret
    /// answers, that is taken to be so, and there is only a note.
    fn of_answers(&self, work: &Work) -> Vec<Remark> {
        let answers = self.offered(Offer::Own).filter(|(case, _)| work.probe(*case).is_none());
        let is_shown = |case: Case| work.definition.tests[case].shows_answer;
        let is_secret = |case: Case| !work.definition.tests[case].is_sample;
        let are_outputs =
            answers.clone().any(|(case, ruling)| is_secret(case) && ruling.verdict.is_accepted());
        let (mut faults, mut others) = (Vec::new(), 0);
        for (case, ruling) in answers.filter(|(_, ruling)| !ruling.verdict.is_accepted()) {
            if is_shown(case) || (are_outputs && is_secret(case)) {
                faults.push(format!(
                    "{}: the checker does not accept it: {}",
                    work.answer_path(case),
                    ruling.message
                ));
            } else if is_secret(case) {
                others += 1;
            }
        }
        let mut remarks = errors(faults, "answer", "Mend the answer or the checker.");
        if others > 0 {
            let text = "The checker accepts none of the secret answers as an output";
            remarks
                .push(Remark::note(text, "That is right only if they are meant as its own data."));
        }
        remarks
    }

    fn of_junk(&self, work: &Work) -> Option<Remark> {
        let checker = work.definition.judging.checker.as_ref()?.path.shown();
        for (offer, what) in [(Offer::Junk, "junk"), (Offer::Nothing, "an empty output")] {
            if let Some((case, ruling)) =
                self.offered(offer).find(|(_, ruling)| ruling.verdict == Verdict::CheckerFailed)
            {
                let text = format!(
                    "{checker}: given {what} on {}, {}",
                    work.test_name(case),
                    ruling.message
                );
                return Some(Remark::error(text, "Make it reject what it cannot read."));
            }
        }
        let gets_credit = |(_, ruling): (Case, &Ruling)| {
            ruling.verdict.is_accepted() && ruling.score != Some(0.0)
        };
        let mut junk = self.offered(Offer::Junk).peekable();
        let (case, _) = *junk.peek()?;
        let text = format!("{checker}: it accepts junk as the output of {}", work.test_name(case));
        junk.all(gets_credit).then(|| {
            Remark::error(text, "Make it read the output, and reject that if it is wrong.")
        })
    }
}

/// An error for each of the first few `faults`, and one for all the rest. Each starts with `PATH: `.
pub fn errors(mut faults: Vec<String>, noun: &str, advice: &str) -> Vec<Remark> {
    const SHOWN: usize = 5;
    if faults.len() > SHOWN + 1 {
        let rest = faults
            .drain(SHOWN..)
            .map(|fault| fault.split(": ").next().unwrap_or_default().to_owned());
        let listed = show::listing(&format!("more {noun}"), rest).unwrap_or_default();
        faults.push(format!("The like holds for {listed}"));
    }
    faults.into_iter().map(|fault| Remark::error(fault, advice)).collect()
}
