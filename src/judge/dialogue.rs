//! Problems whose checker takes part in the run: as an interactor, over several passes, or both.

use std::io;
use std::time::Duration;

use super::checker::{Checker, Files};
use super::program::{failure_of, is_narrow_miss};
use super::{ProgramRun, Ruling, Verdict};
use crate::exec::{
    End, Execution, Executor, Finished, Interacted, Interaction, Limits, Program, Side, Usage,
};
use crate::package::{LoadedInput, Rules, Style};
use crate::store::blob::Blob;

const FEEDBACK: &str = "feedback/";
const NEXT_PASS: &str = "feedback/nextpass.in";
/// The same number on every Unix.
const SIGPIPE: i32 = 13;

pub struct Dialogue {
    pub checker: Checker,
    pub is_interactive: bool,
    pub most_passes: u32,
    /// Whether a testlib interactor leaves an output for another checker to judge.
    pub leaves_output: bool,
}

/// One solution on one test.
pub(super) struct Session<'a> {
    pub dialogue: &'a Dialogue,
    pub executor: &'a dyn Executor,
    pub program: &'a Program,
    pub rules: &'a Rules,
    /// The solution's, with no input.
    pub execution: Execution,
    pub is_recorded: bool,
}

struct Pass {
    solution: Finished,
    /// The checker's ruling and its run, unless the solution's own failure came first.
    checked: Option<(Ruling, Finished)>,
    exchange: String,
}

impl Session<'_> {
    /// The run, and what was said in it if that is recorded.
    pub fn run(&self, input: LoadedInput) -> io::Result<(ProgramRun, String)> {
        let mut run = ProgramRun::of(input.clone(), Usage::default());
        let (mut pass_input, mut feedback, mut exchanges) = (input.bytes, Vec::new(), Vec::new());
        for number in 1..=self.dialogue.most_passes {
            let pass = if self.dialogue.is_interactive {
                self.interact(&pass_input, &input.answer, feedback)?
            } else {
                self.take_turns(&pass_input, &input.answer, feedback)?
            };
            exchanges.push(pass.exchange);
            run.is_reused = pass.solution.is_reused;
            // The limits hold for each pass by itself.
            let (most, own) = (run.usage, pass.solution.usage);
            run.usage = Usage {
                cpu_ns: most.cpu_ns.max(own.cpu_ns),
                wall_ns: most.wall_ns.max(own.wall_ns),
                memory_bytes: most.memory_bytes.max(own.memory_bytes),
            };
            let lead = if self.dialogue.most_passes > 1 {
                format!("pass {number}: ")
            } else {
                String::new()
            };
            let Some((mut ruling, checker)) = pass.checked else {
                let (verdict, message) =
                    failure_of(&pass.solution, self.program, self.rules).expect("it has failed");
                run.is_narrow_miss = is_narrow_miss(&pass.solution, self.rules);
                (run.verdict, run.message) = (verdict, lead + &message);
                break;
            };
            let next = checker.file(NEXT_PASS).filter(|_| self.dialogue.most_passes > 1).cloned();
            match next {
                Some(_)
                    if checker.end != End::Exited(42)
                        && ruling.verdict != Verdict::CheckerFailed =>
                {
                    ruling = Ruling::checker_failed(
                        "it asked for another pass, and did not accept this one",
                    );
                }
                Some(_)
                    if number == self.dialogue.most_passes && checker.end == End::Exited(42) =>
                {
                    ruling = Ruling::checker_failed(format_args!(
                        "it asked for more than {number} passes"
                    ));
                }
                Some(next) if checker.end == End::Exited(42) => {
                    pass_input = next;
                    feedback = checker
                        .collected
                        .into_iter()
                        .filter(|(name, _)| name != NEXT_PASS)
                        .collect();
                    continue;
                }
                _ => {}
            }
            if !ruling.verdict.passed() {
                ruling.message.insert_str(0, &lead);
            }
            run.output = Some(checker.file("output").cloned().unwrap_or_default());
            run.ruling =
                (!self.dialogue.leaves_output || !ruling.verdict.passed()).then_some(ruling);
            break;
        }
        Ok((run, exchanges.join("---\n")))
    }

    fn checker_execution(&self, files: Files, feedback: Vec<(String, Blob)>) -> Execution {
        let checker = &self.dialogue.checker;
        let mut execution = checker.execution(files, &self.rules.checker_arguments);
        if self.dialogue.most_passes > 1 {
            execution.files.extend(feedback);
            execution.collect = vec![FEEDBACK.into()];
        }
        if checker.style == Style::Testlib {
            execution.collect.push("output".into());
        }
        execution
    }

    fn take_turns(
        &self,
        input: &Blob,
        answer: &Blob,
        feedback: Vec<(String, Blob)>,
    ) -> io::Result<Pass> {
        let solution =
            self.executor.run(&Execution { stdin: input.clone(), ..self.execution.clone() })?;
        let mut checked = None;
        if failure_of(&solution, self.program, self.rules).is_none() {
            let execution =
                self.checker_execution(Files { input, output: &solution.stdout, answer }, feedback);
            let checker = self.executor.run(&execution)?;
            checked = Some((self.dialogue.checker.ruling(&checker)?, checker));
        }
        Ok(Pass { solution, checked, exchange: String::new() })
    }

    fn interact(
        &self,
        input: &Blob,
        answer: &Blob,
        feedback: Vec<(String, Blob)>,
    ) -> io::Result<Pass> {
        let interactor =
            self.checker_execution(Files { input, output: &Blob::default(), answer }, feedback);
        let Interacted { mut solution, interactor, ended_first, exchange } =
            self.with_enough_time(interactor)?;
        let mut ruling = self.dialogue.checker.ruling(&interactor)?;
        let is_cut_off =
            interactor.end == End::Signalled(SIGPIPE) || interactor.stderr.contains("Broken pipe");
        if ruling.verdict == Verdict::CheckerFailed && ended_first == Side::Solution && is_cut_off {
            ruling =
                Ruling::new(Verdict::WrongAnswer, "it ended while the interactor had more to say");
        }
        if solution.end == End::Signalled(SIGPIPE) {
            solution.end = End::Exited(0);
        }
        // What a solution does once it has been rejected does not count, but the time until then does.
        let is_rejected = !matches!(ruling.verdict, Verdict::Accepted | Verdict::Partial);
        let is_decided = is_rejected
            && ended_first == Side::Interactor
            && solution.usage.cpu() <= self.rules.time_limit;
        let counts = is_decided || failure_of(&solution, self.program, self.rules).is_none();
        Ok(Pass { solution, checked: counts.then_some((ruling, interactor)), exchange })
    }

    /// The time that a solution waits for a slow interactor is not held against it.
    fn with_enough_time(&self, interactor: Execution) -> io::Result<Interacted> {
        let acceptance =
            End::Exited(if self.dialogue.checker.style == Style::Kattis { 42 } else { 0 });
        let (own, jury) = (self.execution.limits, interactor.limits);
        let mut interaction = Interaction {
            solution: self.execution.clone(),
            interactor,
            acceptance,
            is_recorded: self.is_recorded,
        };
        let mut extra = Duration::ZERO;
        loop {
            let wall = own.wall + extra;
            interaction.solution.limits = Limits { wall, idle: own.idle + extra, ..own };
            interaction.interactor.limits =
                Limits { wall: wall + jury.wall, idle: wall + jury.idle, ..jury };
            let ended = self.executor.interact(&interaction)?;
            let waited = ended.interactor.usage.cpu();
            // On a busy machine its CPU time says too little. One that only waited would end at once.
            let lasted = Duration::from_nanos(ended.interactor.usage.wall_ns);
            let was_busy = waited > own.idle / 4
                && lasted > Duration::from_nanos(ended.solution.usage.wall_ns) + own.idle / 8;
            let was_kept_waiting = ended.solution.end == End::OverWall
                && ended.ended_first == Side::Solution
                && (was_busy || waited > extra + own.idle / 4);
            if !was_kept_waiting || extra >= jury.cpu {
                return Ok(ended);
            }
            extra = (waited * 3).max(if was_busy { lasted * 2 } else { extra }).min(jury.cpu);
        }
    }
}

/// Only an interactor for Kattis exits with 42 or 43, so that is looked for when it meets no one.
pub fn interactor_style(
    executor: &dyn Executor,
    program: Program,
    input: &Blob,
    answer: &Blob,
) -> io::Result<Checker> {
    let time = Duration::from_secs(3);
    let mut trial = Checker {
        limits: Limits { cpu: time, wall: time, ..Limits::JURY },
        ..Checker::new(program, Style::Kattis)
    };
    let mut style = Style::Testlib;
    // It may crash on what it cannot read, so it also gets numbers.
    for said in [String::new(), "0\n".repeat(1000), "? 0\n! 0\n".repeat(500)] {
        let run = executor
            .run(&trial.execution(Files { input, output: &said.as_str().into(), answer }, &[]))?;
        if matches!(run.end, End::Exited(42 | 43)) {
            style = Style::Kattis;
            break;
        }
    }
    (trial.style, trial.limits) = (style, Limits::JURY);
    Ok(trial)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use Verdict::{Accepted, CheckerFailed, RuntimeError, TimeLimit, WrongAnswer};

    use super::*;
    use crate::exec::stand_in::{StandIn, text};
    use crate::judge::{Context, Submission};

    fn verdict(
        dialogue: Dialogue,
        answer: impl Fn(&Execution) -> Finished + Send + Sync + 'static,
    ) -> Verdict {
        let submission =
            Submission { program: Program::stand_in("sol"), dialogue: Some(Arc::new(dialogue)) };
        let rules = Rules { time_limit: Duration::from_secs(1), ..Rules::default() };
        let run = submission
            .run(&Context::stand_in(1, StandIn::new(answer)), &rules, Blob::from("1").into())
            .unwrap();
        run.ruling.map_or(run.verdict, |ruling| ruling.verdict)
    }

    fn dialogue(is_interactive: bool, most_passes: u32) -> Dialogue {
        let checker = Checker::new(Program::stand_in("jury"), Style::Kattis);
        Dialogue { checker, is_interactive, most_passes, leaves_output: false }
    }

    #[test]
    fn of_a_solution_and_an_interactor_the_first_failure_counts() {
        let (first, second) =
            (|own: Finished| own.after_ms(1, 10), |own: Finished| own.after_ms(1, 20));
        let (exit, end) = (Finished::exited, Finished::ended);
        for (at, (solution, interactor, wanted)) in [
            (first(exit(0)), second(exit(42)), Accepted),
            (second(exit(1)), first(exit(43)), WrongAnswer),
            (first(exit(1)), second(exit(43)), RuntimeError),
            (first(exit(0)), second(end(End::Signalled(SIGPIPE))), WrongAnswer),
            (first(end(End::OverWall)), second(exit(1)), TimeLimit),
            (second(exit(1)), first(exit(42)), RuntimeError),
            (end(End::OverCpu).after_ms(1500, 1500), first(exit(42)), TimeLimit),
            (second(exit(0)), first(exit(1)), CheckerFailed),
            (first(exit(0)), exit(42).after_ms(5000, 5000), Accepted),
        ]
        .into_iter()
        .enumerate()
        {
            let answer = move |run: &Execution| {
                if run.name == "sol" { solution.clone() } else { interactor.clone() }
            };
            assert_eq!(verdict(dialogue(true, 1), answer), wanted, "case {at}");
        }
    }

    #[test]
    fn a_solution_gets_the_time_that_a_slow_interactor_takes() {
        for cpu in [3000, 800] {
            let needs_ten_seconds = move |run: &Execution| {
                let wall = run.limits.wall.as_millis() as u64;
                match &*run.name {
                    "sol" if wall < 10_000 => Finished::ended(End::OverWall).after_ms(1, wall),
                    "sol" => Finished::exited(0).after_ms(1, 10_000),
                    _ => Finished::exited(42).after_ms(cpu, 10_001),
                }
            };
            assert_eq!(verdict(dialogue(true, 1), needs_ten_seconds), Accepted);
        }
    }

    #[test]
    fn each_pass_gets_the_input_and_the_feedback_that_the_last_one_left() {
        let counts_to_three = |run: &Execution| {
            let has_notes = run.files.iter().any(|(name, _)| name == "feedback/notes");
            match (&*run.name, &*text(&run.stdin)) {
                ("sol", input) => Finished::exited(0).printing(input),
                (_, "1") => {
                    Finished::exited(42).writing(NEXT_PASS, "2").writing("feedback/notes", "")
                }
                (_, "2") if has_notes => Finished::exited(42).writing(NEXT_PASS, "3"),
                (_, said) => Finished::exited(if said == "3" { 42 } else { 43 }),
            }
        };
        assert_eq!(verdict(dialogue(false, 3), counts_to_three), Accepted);
        assert_eq!(verdict(dialogue(false, 2), counts_to_three), CheckerFailed);
    }
}
