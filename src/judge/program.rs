//! Running a solution program on one input, as a judge does.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::dialogue::{Conversation, Dialogue};
use super::{Context, Ruling, Verdict};
use crate::exec::{End, Execution, Executor, Finished, Limits, Program, Sharing, Usage};
use crate::package::{Io, LoadedInput, Rules};
use crate::store::blob::Blob;

/// Other runs on the machine are taken to slow a program by at most this factor.
pub const CROWDING: f64 = 1.5;

/// A solution that is ready to be judged.
pub struct Submission {
    pub program: Program,
    pub dialogue: Option<Arc<Dialogue>>,
}

#[derive(Clone)]
pub struct ProgramRun {
    pub input: LoadedInput,
    pub usage: Usage,
    /// `solved`, or how it failed.
    pub verdict: Verdict,
    /// Why it failed, or a hint in case its output turns out wrong.
    pub message: String,
    /// `None` if it failed.
    pub output: Option<Blob>,
    /// The ruling of a checker that took part in the run. If there is one, `output` is not judged.
    pub ruling: Option<Ruling>,
    /// Whether it was made by an earlier run of dpbatch.
    pub is_reused: bool,
    /// Whether the other runs on the machine may be why it was too slow.
    pub(super) is_narrow_miss: bool,
}

impl ProgramRun {
    pub(super) fn of(input: LoadedInput, usage: Usage) -> ProgramRun {
        let (verdict, message) = (Verdict::Solved, String::new());
        ProgramRun {
            input,
            usage,
            verdict,
            message,
            output: None,
            ruling: None,
            is_reused: false,
            is_narrow_miss: false,
        }
    }

    /// The output, or else the verdict and the message of how the run or its dialogue failed.
    pub fn into_output(self) -> Result<Blob, (Verdict, String)> {
        let (verdict, message) = match self.ruling {
            Some(ruling) => (ruling.verdict, ruling.message),
            None => (self.verdict, self.message),
        };
        self.output.filter(|_| verdict.passed()).ok_or((verdict, message))
    }
}

impl From<Program> for Submission {
    fn from(program: Program) -> Submission {
        Submission { program, dialogue: None }
    }
}

impl Submission {
    /// Runs it beside other programs, and again alone if it narrowly misses the time limit.
    pub fn run(
        &self,
        context: &Context,
        rules: &Rules,
        input: LoadedInput,
    ) -> io::Result<ProgramRun> {
        let run = self.run_once(context, rules, input, Sharing::SideBySide)?;
        if run.is_narrow_miss && context.pool.threads() > 1 {
            return self.run_once(context, rules, run.input, Sharing::Alone);
        }
        Ok(run)
    }

    pub fn run_once(
        &self,
        context: &Context,
        rules: &Rules,
        input: LoadedInput,
        sharing: Sharing,
    ) -> io::Result<ProgramRun> {
        self.run_by(&*context.executor, rules, input, sharing)
    }

    pub fn run_by(
        &self,
        executor: &dyn Executor,
        rules: &Rules,
        input: LoadedInput,
        sharing: Sharing,
    ) -> io::Result<ProgramRun> {
        let mut execution = Execution { sharing, ..self.execution(rules) };
        if let Some(conversation) = self.conversation(executor, rules, &execution) {
            return Ok(conversation.run(input)?.0);
        }
        match &rules.io.input {
            Some(name) => execution.files.push((name.clone(), input.bytes.clone())),
            None => execution.stdin = input.bytes.clone(),
        }
        execution.collect.extend(rules.io.output.clone());
        let finished = executor.run(&execution)?;
        let mut run = ProgramRun {
            is_narrow_miss: is_narrow_miss(&finished, rules),
            is_reused: finished.is_reused,
            ..ProgramRun::of(input, finished.usage)
        };
        match (failure_of(&finished, &self.program, rules), &rules.io.output) {
            (Some(failure), _) => (run.verdict, run.message) = failure,
            (None, None) => run.output = Some(finished.stdout.clone()),
            (None, Some(output)) => match finished.file(output) {
                Some(written) => run.output = Some(written.clone()),
                None => {
                    // The judges that packages are made for call a missing file a wrong answer.
                    let is_loose = rules.membership.is_none();
                    run.verdict =
                        if is_loose { Verdict::RuntimeError } else { Verdict::WrongAnswer };
                    run.message = format!("it did not write {output}");
                }
            },
        }
        if let Some(hint) = hint(&finished, rules).filter(|_| rules.membership.is_none()) {
            run.message =
                if run.message.is_empty() { hint } else { format!("{}; {hint}", run.message) };
        }
        Ok(run)
    }

    /// Runs it once more, for the last lines that it and an interactor say to each other.
    pub fn exchange(
        &self,
        context: &Context,
        rules: &Rules,
        input: LoadedInput,
    ) -> io::Result<Option<String>> {
        let conversation = self
            .conversation(&*context.executor, rules, &self.execution(rules))
            .filter(|own| own.dialogue.is_interactive);
        conversation
            .map(|conversation| {
                Ok(Conversation { is_recorded: true, ..conversation }.run(input)?.1)
            })
            .transpose()
    }

    fn execution(&self, rules: &Rules) -> Execution {
        let mut execution = self.program.execution(hard_limits(rules));
        execution.add_arguments(&rules.arguments);
        execution.files.extend(rules.files.iter().cloned());
        execution
    }

    fn conversation<'a>(
        &'a self,
        executor: &'a dyn Executor,
        rules: &'a Rules,
        execution: &Execution,
    ) -> Option<Conversation<'a>> {
        let dialogue = self.dialogue.as_deref()?;
        Some(Conversation {
            dialogue,
            executor,
            program: &self.program,
            rules,
            execution: execution.clone(),
            is_recorded: false,
        })
    }
}

/// The backstop for a program that sleeps or waits, given that it may use `overtime` times the limit.
pub fn wall_limit(time_limit: Duration, overtime: f64) -> Duration {
    time_limit.mul_f64(overtime) + time_limit / 2 + Duration::from_secs(1)
}

/// The limits at which a run is stopped, which leave it some time beyond the one that it is judged by.
fn hard_limits(rules: &Rules) -> Limits {
    let cpu = rules.time_limit.mul_f64(rules.overtime);
    let wall = wall_limit(rules.time_limit, rules.overtime);
    Limits {
        cpu,
        wall,
        idle: rules.idle_limit.unwrap_or(wall),
        memory: rules.memory_limit,
        output: rules.output_limit,
        overflow: rules.overflow,
    }
}

/// Whether the run was too slow by so little that other runs on the machine may be the cause.
pub(super) fn is_narrow_miss(run: &Finished, rules: &Rules) -> bool {
    let cpu = run.usage.cpu();
    match run.end {
        End::Exited(_) | End::Signalled(_) => {
            cpu > rules.time_limit && cpu <= rules.time_limit.mul_f64(CROWDING)
        }
        End::OverWall => run.usage.was_busy() && cpu <= rules.time_limit.mul_f64(CROWDING),
        End::OverCpu | End::OverMemory | End::OverOutput | End::OverProcesses | End::OverFiles => {
            false
        }
    }
}

/// The verdict and the message for a run that did not end properly. Limits come before crashes.
pub(super) fn failure_of(
    run: &Finished,
    program: &Program,
    rules: &Rules,
) -> Option<(Verdict, String)> {
    let limits = Limits { cpu: rules.time_limit, ..hard_limits(rules) };
    let over = |verdict, end: End| Some((verdict, end.describe(&limits, &run.usage)));
    match run.end {
        End::OverMemory => over(Verdict::MemoryLimit, run.end),
        _ if run.usage.cpu() > rules.time_limit => over(Verdict::TimeLimit, End::OverCpu),
        End::OverOutput | End::OverFiles => over(Verdict::OutputLimit, run.end),
        End::OverCpu | End::OverWall => over(Verdict::TimeLimit, run.end),
        End::Exited(0) => None,
        _ if program.ran_out_of_memory(run) => over(Verdict::MemoryLimit, End::OverMemory),
        End::Exited(_) | End::Signalled(_) | End::OverProcesses => {
            Some((Verdict::RuntimeError, run.describe(&limits)))
        }
    }
}

/// What to try, if the program seems to expect another way of being run.
fn hint(run: &Finished, rules: &Rules) -> Option<String> {
    const NOT_FOUND: [&str; 4] =
        ["No such file", ": not found", "Could not find or load main class", "No module named"];
    if rules.io != Io::default() {
        return None;
    }
    let left = run.made.iter().find(|name| name.ends_with(".out")).or(run.made.first());
    if let Some(file) = left.filter(|_| run.stdout.len() == 0) {
        let stem = Path::new(file).file_stem().unwrap_or_default().display();
        return Some(format!(
            "it printed nothing but wrote {file}; does it need --file-io {stem}?"
        ));
    }
    let lacks_a_file = NOT_FOUND.iter().any(|said| run.stderr.contains(said));
    (run.end != End::Exited(0) && lacks_a_file)
        .then(|| "each run has an empty folder, unless --workdir names another".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::stand_in::{StandIn, text};

    fn rules() -> Rules {
        Rules { time_limit: Duration::from_secs(1), ..Rules::default() }
    }

    /// The run, and each execution that it took.
    fn run_with(
        threads: usize,
        rules: &Rules,
        answer: impl Fn(&Execution) -> Finished + Send + Sync + 'static,
    ) -> (ProgramRun, Vec<Execution>) {
        let executor = StandIn::new(answer);
        let (seen, context) = (executor.seen.clone(), Context::stand_in(threads, executor));
        let submission = Submission::from(Program::stand_in("sol"));
        let run = submission.run(&context, rules, Blob::from("7\n").into()).unwrap();
        (run, seen.lock().unwrap().clone())
    }

    #[test]
    fn a_limit_counts_before_the_crash_that_followed_it() {
        for (finished, verdict) in [
            (Finished::exited(0).after_ms(1000, 1000), Verdict::Solved),
            (Finished::exited(0).after_ms(1001, 1001), Verdict::TimeLimit),
            (Finished::ended(End::Signalled(11)).after_ms(1200, 1200), Verdict::TimeLimit),
            (Finished::ended(End::Signalled(11)), Verdict::RuntimeError),
            (Finished::exited(1).printing("7"), Verdict::RuntimeError),
            (Finished::ended(End::OverWall), Verdict::TimeLimit),
            (Finished::ended(End::OverMemory).after_ms(1200, 1200), Verdict::MemoryLimit),
            (Finished::ended(End::OverOutput), Verdict::OutputLimit),
        ] {
            let (run, _) = run_with(1, &rules(), move |_| finished.clone());
            assert_eq!((run.verdict, run.output.is_some()), (verdict, verdict.passed()));
        }
    }

    #[test]
    fn only_a_narrow_miss_among_other_runs_is_run_again_alone() {
        let narrow = Finished::exited(0).after_ms(1200, 1200);
        for (threads, crowded, verdict, runs) in [
            (2, narrow.clone(), Verdict::Solved, 2),
            (2, Finished::ended(End::OverWall).after_ms(700, 3000), Verdict::Solved, 2),
            (1, narrow, Verdict::TimeLimit, 1),
            (2, Finished::ended(End::OverCpu).after_ms(1500, 1500), Verdict::TimeLimit, 1),
            (2, Finished::ended(End::OverWall).after_ms(1, 3000), Verdict::TimeLimit, 1),
        ] {
            let (run, seen) =
                run_with(threads, &rules(), move |execution| match execution.sharing {
                    Sharing::SideBySide => crowded.clone(),
                    Sharing::Alone => Finished::exited(0).after_ms(900, 900),
                });
            assert_eq!((run.verdict, seen.len()), (verdict, runs));
        }
    }

    #[test]
    fn with_files_nothing_comes_on_standard_input_and_printing_does_not_count() {
        let io = Io { input: Some("a.in".into()), output: Some("a.out".into()) };
        let rules = Rules { io, ..rules() };
        let (run, seen) = run_with(1, &rules, |_| Finished::exited(0).printing("8"));
        assert_eq!((seen[0].stdin.len(), &*text(&seen[0].files[0].1)), (0, "7\n"));
        assert_eq!(run.message, "it did not write a.out");
        let (run, _) = run_with(1, &rules, |_| Finished::exited(0).writing("a.out", "9"));
        assert_eq!(text(&run.output.unwrap()), "9");
    }

    #[test]
    fn a_file_in_place_of_any_output_gets_a_hint() {
        let (run, _) = run_with(1, &rules(), |_| Finished::exited(0).writing("sum.out", "9"));
        assert!(run.message.ends_with("--file-io sum?"), "{}", run.message);
        let (run, _) =
            run_with(1, &rules(), |_| Finished::exited(0).printing("9").writing("tmp", ""));
        assert_eq!(run.message, "");
    }
}
