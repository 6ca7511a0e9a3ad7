//! Checker programs, for problems with more than one right answer.

use std::io::{self, Read};
use std::sync::OnceLock;

use crate::exec::{End, Finished, Limits, Program, Runner, Station};
use crate::record::Verdict;
use crate::text::{clean::Bytes, show};

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    /// `input output answer`; exit 0 is right, 1 or 2 is wrong.
    Testlib,
    /// `input answer feedback_dir`, with the output on standard input; exit 42 is right, 43 is wrong.
    Kattis,
}

pub struct Checker {
    pub program: Program,
    /// Found out from the checker's first verdict, unless it is given.
    pub protocol: OnceLock<Protocol>,
}

impl Checker {
    /// The verdict, with what the checker said.
    pub fn judge(
        &self,
        input: Bytes,
        output: Bytes,
        answer: Bytes,
    ) -> io::Result<(Verdict, String)> {
        Runner::shared().with_station(|station| {
            let files = [
                station.put("input", input)?,
                station.put("output", output)?,
                station.put("answer", answer)?,
            ];
            let known = self.protocol.get().copied();
            // A testlib checker never gives a Kattis exit code, whereas any crash looks like testlib's 1.
            let first = known.unwrap_or(Protocol::Kattis);
            let mut result = (first, self.ask(station, first, &files)?);
            if known.is_none() && result.1.0 == Verdict::CheckerFailed {
                result = (Protocol::Testlib, self.ask(station, Protocol::Testlib, &files)?);
            }
            let (protocol, judged) = result;
            if judged.0 == Verdict::Accepted {
                let _ = self.protocol.set(protocol);
            }
            Ok(judged)
        })
    }

    fn ask(
        &self,
        station: &mut Station,
        protocol: Protocol,
        files: &[std::path::PathBuf; 3],
    ) -> io::Result<(Verdict, String)> {
        let [input, _, answer] = files.clone();
        let feedback = station.work_folder()?;
        let arguments = match protocol {
            Protocol::Testlib => files.clone(),
            Protocol::Kattis => [input, answer, feedback.join("")],
        };
        let Finished { end, usage, errors, output } =
            station.run(&self.program, &arguments, "output", &Limits::DEFAULT)?;
        let mut said = errors.into_bytes();
        if let Ok(message) = std::fs::File::open(feedback.join("judgemessage.txt")) {
            message.take(1000).read_to_end(&mut said)?;
        }
        if let Some(output) = output.filter(|_| said.is_empty()) {
            output.reader()?.take(1000).read_to_end(&mut said)?;
        }
        let said = show::clip(String::from_utf8_lossy(&said).trim(), 600).into_owned();
        // Python exits with 1 when it crashes, which testlib takes for a wrong answer.
        let crashed = said.contains("Traceback (most recent call last)");
        Ok(match (protocol, end) {
            _ if crashed && end == End::Exited(1) => {
                (Verdict::CheckerFailed, format!("the checker crashed: {said}"))
            }
            (Protocol::Testlib, End::Exited(0)) | (Protocol::Kattis, End::Exited(42)) => {
                (Verdict::Accepted, String::new())
            }
            (Protocol::Testlib, End::Exited(1 | 2)) | (Protocol::Kattis, End::Exited(43))
                if said.is_empty() =>
            {
                (Verdict::WrongAnswer, "the checker rejects the output".into())
            }
            (Protocol::Testlib, End::Exited(1 | 2)) | (Protocol::Kattis, End::Exited(43)) => {
                (Verdict::WrongAnswer, said)
            }
            _ => {
                let cause = format!(
                    "the checker failed: {}; {said}",
                    end.describe(&Limits::DEFAULT, &usage)
                );
                (Verdict::CheckerFailed, cause.trim_end_matches("; ").into())
            }
        })
    }
}
