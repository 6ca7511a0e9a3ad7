//! Two launchers whose programs talk through pipes.
//!
//! Each launcher serves one run, and hands its own standard input and output to the program. It
//! holds them open until it has noted when the program ended. So neither program can see the end
//! of its input, and fail of that, before the other is known to have ended first.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStderr, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Scope};
use std::time::Duration;

use super::client::command;
use super::protocol::{Failure, REQUEST, Reply, Request, receive, send};
use super::workspace::Workspace;
use crate::exec::{Execution, Interacted, Interaction, Side, platform};
use crate::store::scratch;
use crate::support::cancel::Cancellation;
use crate::support::interrupt::Cleanup;
use crate::support::lock;
use crate::text::show;

/// What an interactor may still print once the solution has gone, such as a last "correct".
const LAST_WORDS: u64 = 64 << 10;
const KEPT_LINES: usize = 40;
const POLL: Duration = Duration::from_millis(20);

pub fn interact(interaction: &Interaction, cancellation: &Cancellation) -> io::Result<Interacted> {
    let (mut ours, mut theirs) = (Workspace::new()?, Workspace::new()?);
    let exchange = Exchange::default();
    let (solution, interactor) = thread::scope(|scope| {
        let recording = interaction.is_recorded.then_some(&exchange);
        let (from_solution, to_interactor) = channel(scope, recording, '>')?;
        let (from_interactor, to_solution) = channel(scope, recording, '<')?;
        // What is printed to a program that has ended is read here, so that no pipe breaks by chance.
        let unread = [
            from_interactor.try_clone()?.take(LAST_WORDS),
            from_solution.try_clone()?.take(u64::MAX),
        ];
        let solution =
            Connected::start(&mut ours, &interaction.solution, from_interactor, to_interactor)?;
        let interactor =
            Connected::start(&mut theirs, &interaction.interactor, from_solution, to_solution)?;

        let (sender, replies) = mpsc::channel();
        let sides = [(Side::Solution, solution.replies), (Side::Interactor, interactor.replies)];
        for ((side, replies), mut unread) in sides.into_iter().zip(unread) {
            let sender = sender.clone();
            scope.spawn(move || {
                let reply: Reply =
                    receive(BufReader::new(replies)).unwrap_or(Err(Failure::Stopped));
                let _ = sender.send((side, reply));
                drop(sender);
                io::copy(&mut unread, &mut io::sink())
            });
        }
        drop(sender);

        let mut ends = (Err(Failure::Stopped), Err(Failure::Stopped));
        loop {
            match replies.recv_timeout(POLL) {
                Ok((Side::Solution, reply)) => ends.0 = reply,
                Ok((Side::Interactor, reply)) => {
                    if !reply.as_ref().is_ok_and(|ended| ended.end == interaction.acceptance) {
                        stop(&solution.request);
                    }
                    ends.1 = reply;
                }
                Err(RecvTimeoutError::Timeout) if cancellation.is_cancelled() => {
                    [&solution.request, &interactor.request].into_iter().for_each(stop);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return io::Result::Ok(ends),
            }
        }
    })?;
    cancellation.check()?;
    let at = |reply: &Reply| reply.as_ref().ok().map(|ended| ended.at);
    let ended_first =
        if at(&interactor) < at(&solution) { Side::Interactor } else { Side::Solution };
    Ok(Interacted {
        solution: ours.conclude(&interaction.solution, solution)?,
        interactor: theirs.conclude(&interaction.interactor, interactor)?,
        ended_first,
        exchange: exchange.text(),
    })
}

struct Connected {
    /// The launcher runs its program only for as long as this file is there.
    request: PathBuf,
    replies: ChildStderr,
    _process: Cleanup,
}

impl Connected {
    fn start(
        workspace: &mut Workspace,
        execution: &Execution,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> io::Result<Connected> {
        let request = workspace.path().join(REQUEST);
        let message = Request { stdin: None, ..workspace.prepare(execution)? };
        fs::File::create(&request)
            .and_then(|file| send(file, &message))
            .map_err(scratch::failure)?;
        let (replies, _process) = Cleanup::guard(|| {
            let mut child =
                command(workspace)?.stdin(stdin).stdout(stdout).stderr(Stdio::piped()).spawn()?;
            let (replies, request) = (child.stderr.take().expect("it is piped"), request.clone());
            io::Result::Ok((replies, move || {
                stop(&request);
                let _ = child.wait();
            }))
        })?;
        Ok(Connected { request, replies, _process })
    }
}

fn stop(request: &PathBuf) {
    let _ = fs::remove_file(request);
}

/// A pipe, or two with a relay that notes what passes.
fn channel<'scope>(
    scope: &'scope Scope<'scope, '_>,
    exchange: Option<&'scope Exchange>,
    mark: char,
) -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    platform::widen_pipe(&writer);
    let Some(exchange) = exchange else { return Ok((reader, writer)) };
    let (relayed, mut onward) = io::pipe()?;
    scope.spawn(move || {
        let mut reader = BufReader::new(reader);
        while let bytes @ [_, ..] = reader.fill_buf()? {
            exchange.add(mark, bytes);
            onward.write_all(bytes)?;
            let length = bytes.len();
            reader.consume(length);
        }
        io::Result::Ok(())
    });
    Ok((relayed, writer))
}

/// The last lines, each with its mark. The very last may be unfinished.
#[derive(Default)]
struct Exchange(Mutex<VecDeque<(char, Vec<u8>)>>);

impl Exchange {
    fn add(&self, mark: char, bytes: &[u8]) {
        const KEPT_BYTES: usize = 400;
        let mut lines = lock(&self.0);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if lines.back().is_none_or(|(own, line)| *own != mark || line.ends_with(b"\n")) {
                lines.push_back((mark, Vec::new()));
            }
            let (_, line) = lines.back_mut().expect("there is a line");
            line.extend(piece.iter().take(KEPT_BYTES.saturating_sub(line.len())));
            if piece.ends_with(b"\n") && !line.ends_with(b"\n") {
                line.push(b'\n');
            }
            if lines.len() > KEPT_LINES {
                lines.pop_front();
            }
        }
    }

    fn text(&self) -> String {
        let shown = |(mark, line): &(char, Vec<u8>)| {
            format!(
                "{mark} {}\n",
                show::plain(&show::clip(&String::from_utf8_lossy(line.trim_ascii_end()), 100))
            )
        };
        lock(&self.0).iter().map(shown).collect()
    }
}
