//! Problems whose checker takes part in the run: as an interactor, over several passes, or both.

use std::io;
use std::time::Duration;

use super::checker::{Checker, Files, SILENT_REJECTION};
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

/// The exit codes of a checker for Kattis.
const KATTIS_ACCEPTS: End = End::Exited(42);
const KATTIS_REJECTS: End = End::Exited(43);

/// How a checker takes part in each run of a solution.
pub struct Dialogue {
    pub checker: Checker,
    pub is_interactive: bool,
    pub most_passes: u32,
    /// Whether a testlib interactor leaves an output for another checker to judge.
    pub leaves_output: bool,
}

/// The dialogue of one solution on one test.
pub(super) struct Conversation<'a> {
    pub dialogue: &'a Dialogue,
    pub executor: &'a dyn Executor,
    pub program: &'a Program,
    pub rules: &'a Rules,
    /// How to run the solution. Each pass adds its input.
    pub execution: Execution,
    /// Whether to keep what the solution and the interactor say to each other.
    pub is_recorded: bool,
}

struct Pass {
    solution: Finished,
    /// The checker's ruling and its run. `None` if the solution's own failure is the verdict.
    checked: Option<(Ruling, Finished)>,
    exchange: String,
}

impl Conversation<'_> {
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
            run.usage = greatest(run.usage, pass.solution.usage);
            let Some((mut ruling, checker)) = pass.checked else {
                let (verdict, message) =
                    failure_of(&pass.solution, self.program, self.rules).expect("it has failed");
                run.is_narrow_miss = is_narrow_miss(&pass.solution, self.rules);
                (run.verdict, run.message) = (verdict, self.in_pass(number, message));
                break;
            };
            match self.next_input(&checker, &ruling, number) {
                Ok(Some(next)) => {
                    pass_input = next;
                    feedback = checker.collected;
                    feedback.retain(|(name, _)| name != NEXT_PASS);
                    continue;
                }
                Ok(None) => {}
                Err(cause) => ruling = Ruling::checker_failed(cause),
            }
            run.output = Some(checker.file("output").cloned().unwrap_or_default());
            if !ruling.verdict.passed() {
                run.ruling =
                    Some(Ruling { message: self.in_pass(number, ruling.message), ..ruling });
            } else if !self.dialogue.leaves_output {
                run.ruling = Some(ruling);
            }
            break;
        }
        Ok((run, exchanges.join("---\n")))
    }

    /// The input of the pass after `number`, if the checker asks for one. The error is why it may not.
    fn next_input(
        &self,
        checker: &Finished,
        ruling: &Ruling,
        number: u32,
    ) -> Result<Option<Blob>, String> {
        let most_passes = self.dialogue.most_passes;
        let Some(next) = checker.file(NEXT_PASS).filter(|_| most_passes > 1) else {
            return Ok(None);
        };
        if checker.end != KATTIS_ACCEPTS {
            // A checker that has failed already keeps the reason for that.
            if ruling.verdict == Verdict::CheckerFailed {
                return Ok(None);
            }
            return Err("it asked for another pass, and did not accept this one".into());
        }
        if number == most_passes {
            return Err(format!("it asked for more than {number} passes"));
        }
        Ok(Some(next.clone()))
    }

    /// `message` after the number of its pass, if there may be several.
    fn in_pass(&self, number: u32, message: String) -> String {
        if self.dialogue.most_passes > 1 { format!("pass {number}: {message}") } else { message }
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

    /// A pass with no interaction: the solution runs, and then the checker reads its output.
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
        if ruling.message == SILENT_REJECTION {
            ruling.message = "the interactor rejects the solution".into();
        }
        let is_cut_off =
            interactor.end == End::Signalled(SIGPIPE) || interactor.stderr.contains("Broken pipe");
        if ruling.verdict == Verdict::CheckerFailed && ended_first == Side::Solution && is_cut_off {
            ruling =
                Ruling::new(Verdict::WrongAnswer, "it ended while the interactor had more to say");
        }
        // Writing to an interactor that has ended is no crash, so the interactor's ruling stands.
        if solution.end == End::Signalled(SIGPIPE) {
            solution.end = End::Exited(0);
        }
        // If the interactor rejects it first, the solution's crash afterwards does not count. Having
        // gone over the time limit still does.
        let is_rejected = !matches!(ruling.verdict, Verdict::Accepted | Verdict::Partial);
        let was_rejected_first = is_rejected
            && ended_first == Side::Interactor
            && solution.usage.cpu() <= self.rules.time_limit;
        let ruling_stands =
            was_rejected_first || failure_of(&solution, self.program, self.rules).is_none();
        Ok(Pass { solution, checked: ruling_stands.then_some((ruling, interactor)), exchange })
    }

    /// Runs the interaction, and repeats it with more wall time while the solution runs out of that
    /// only by waiting for a slow interactor. The extra time is at most the interactor's CPU limit.
    fn with_enough_time(&self, interactor: Execution) -> io::Result<Interacted> {
        let acceptance = if self.dialogue.checker.style == Style::Kattis {
            KATTIS_ACCEPTS
        } else {
            End::Exited(0)
        };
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
            let jury_cpu = ended.interactor.usage.cpu();
            let jury_wall = Duration::from_nanos(ended.interactor.usage.wall_ns);
            let solution_wall = Duration::from_nanos(ended.solution.usage.wall_ns);
            // There are two signs of a slow interactor. It may have used more CPU time than has been
            // allowed for. On a busy machine it gets little of that, but it then works on after the
            // solution is stopped, where one that was waiting to read would end at once.
            let used_more = jury_cpu > extra + own.idle / 4;
            let worked_on = jury_cpu > own.idle / 4 && jury_wall > solution_wall + own.idle / 8;
            let was_kept_waiting = ended.solution.end == End::OverWall
                && ended.ended_first == Side::Solution
                && (used_more || worked_on);
            if !was_kept_waiting || extra >= jury.cpu {
                return Ok(ended);
            }
            let at_least = if worked_on { jury_wall * 2 } else { extra };
            extra = (jury_cpu * 3).max(at_least).min(jury.cpu);
        }
    }
}

fn greatest(one: Usage, other: Usage) -> Usage {
    Usage {
        cpu_ns: one.cpu_ns.max(other.cpu_ns),
        wall_ns: one.wall_ns.max(other.wall_ns),
        memory_bytes: one.memory_bytes.max(other.memory_bytes),
    }
}

/// Finds out how to call an interactor, by running it with canned text in place of a solution.
///
/// Only one for Kattis exits with 42 or 43. Any other is taken to be for testlib.
pub fn interactor_style(
    executor: &dyn Executor,
    program: Program,
    input: &Blob,
    answer: &Blob,
) -> io::Result<Checker> {
    let time = Duration::from_secs(3);
    let limits = Limits { cpu: time, wall: time, ..Limits::JURY };
    let as_kattis = Checker { limits, ..Checker::new(program, Style::Kattis) };
    // It may crash on what it cannot read, so it also gets numbers.
    for said in [String::new(), "0\n".repeat(1000), "? 0\n! 0\n".repeat(500)] {
        let files = Files { input, output: &said.as_str().into(), answer };
        let run = executor.run(&as_kattis.execution(files, &[]))?;
        if matches!(run.end, KATTIS_ACCEPTS | KATTIS_REJECTS) {
            return Ok(Checker::new(as_kattis.program, Style::Kattis));
        }
    }
    Ok(Checker::new(as_kattis.program, Style::Testlib))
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
