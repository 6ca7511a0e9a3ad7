//! Asking at the terminal whether to replace what is there.

use std::sync::mpsc;
use std::{io, thread};

use crate::cli::console;
use crate::engine::Engine;
use crate::jobs::regen::Plan;
use crate::support::cancel::Cancellation;
use crate::text::show;

/// Whether the user agrees. Nothing is asked if the plan would replace nothing.
pub fn ask_to_overwrite(plan: &Plan, engine: &Engine) -> bool {
    // In a package with generators, an input may differ too.
    let has_generators =
        engine.package.definition.as_ref().is_some_and(|own| own.format.is_built());
    let differing = if has_generators { "differing file" } else { "differing output" };
    let at_stake: Vec<String> =
        [(plan.differing(), differing), (plan.in_the_way(), "existing file")]
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, noun)| show::count(count, noun))
            .collect();
    let question = format!("Overwrite {}?", at_stake.join(" and "));
    !at_stake.is_empty() && confirm(&question, &engine.context.cancellation)
}

/// Anything but a yes is a no, and so is an interrupt.
fn confirm(question: &str, cancellation: &Cancellation) -> bool {
    let (answer, answered) = mpsc::channel();
    let refusal = answer.clone();
    cancellation.on_cancel(move || {
        console::tell("\n");
        let _ = refusal.send(false);
    });
    if cancellation.is_cancelled() {
        return false;
    }
    console::tell(&format!("{question} [y/N] "));
    thread::spawn(move || {
        let reply = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        answer.send(matches!(&*reply.trim().to_lowercase(), "y" | "yes"))
    });
    answered.recv().unwrap_or(false)
}
