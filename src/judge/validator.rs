//! Programs that tell whether an input keeps to the problem's statement.

use std::io;
use std::time::Duration;

use crate::exec::{End, Executor, Limits, Program};
use crate::package::{self, Rules};
use crate::store::blob::Blob;
use crate::text::show;

/// A validator in Python may take long over a large input.
const LIMITS: Limits =
    Limits { cpu: Duration::from_secs(120), wall: Duration::from_secs(360), ..Limits::JURY };

pub struct Validator {
    pub program: Program,
    valid_codes: &'static [i32],
    input_file: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Validity {
    Valid,
    Invalid(String),
    /// The validator gave no answer, and so has not rejected the input.
    Unknown(String),
}

impl Validator {
    /// testlib exits with 0, and a validator for Kattis with 42.
    pub fn in_any_style(program: Program) -> Validator {
        Validator { program, valid_codes: &[0, 42], input_file: None }
    }

    /// `program` is that of the package's validator `own`.
    pub fn of(program: Program, own: &package::ValidatorDefinition) -> Validator {
        Validator { program, valid_codes: own.valid_codes, input_file: own.input_file }
    }

    /// `input` must be the test's own bytes.
    pub fn check(
        &self,
        executor: &dyn Executor,
        input: &Blob,
        rules: &Rules,
        arguments: &[String],
    ) -> io::Result<Validity> {
        let mut execution = self.program.execution(LIMITS);
        execution.stdin = input.clone();
        if let Some(name) = self.input_file {
            execution.files.push((name.into(), input.clone()));
            execution.add_arguments(&[name.into()]);
        }
        execution.add_arguments(arguments);
        execution.variables = rules.validator_variables.clone();
        execution.files.extend(rules.files.iter().cloned());
        let run = executor.run(&execution)?;

        // The end of a traceback says more than its start.
        let printed = String::from_utf8_lossy(&run.stdout.head(1 << 16)?).into_owned();
        let said = if run.stderr.trim().is_empty() { printed } else { run.stderr.clone() };
        let lines: Vec<&str> =
            said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let said = lines[lines.len().saturating_sub(3)..].join(" · ");
        let (name, end) = (&self.program.name, run.end.describe(&LIMITS, &run.usage));
        let cause =
            if said.is_empty() { end } else { format!("{} ({end})", show::clip_start(&said, 400)) };
        Ok(match run.end {
            End::Exited(code) if self.valid_codes.contains(&code) => Validity::Valid,
            End::Exited(0) => {
                Validity::Unknown(format!("{name} exits with 0, where the format asks for 42"))
            }
            // A shell exits so when it cannot start something.
            End::Exited(126 | 127) => Validity::Unknown(format!("{name} failed: {cause}")),
            // A failed assertion is how many validators reject.
            End::Exited(_) | End::Signalled(_) => {
                Validity::Invalid(format!("{name} rejects it: {cause}"))
            }
            _ => Validity::Unknown(format!("{name} failed: {cause}")),
        })
    }
}
