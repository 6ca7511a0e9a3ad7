//! Standard output for results; standard error for progress, errors and the summary.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::report::terminal::{BAD, NOTE};
use crate::support::interrupt::{self, Cleanup};
use crate::text::show;

const BUFFER: usize = 64 << 10;

static BAR: OnceLock<(ProgressBar, Cleanup)> = OnceLock::new();

/// Shows a progress bar, if standard error is a terminal. `figures` is an indicatif template.
pub fn progress(
    quiet: bool,
    length: impl FnOnce() -> Option<u64>,
    figures: &str,
) -> Option<ProgressBar> {
    let bar = ProgressBar::new((!quiet && io::stderr().is_terminal()).then(length)??);
    let style =
        ProgressStyle::with_template(&format!("{{wide_bar}} {figures}, ETA {{eta}}")).ok()?;
    bar.set_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    let clear = {
        let bar = bar.clone();
        move || bar.finish_and_clear()
    };
    let shown = Cleanup::guard(|| io::Result::Ok((bar, clear))).ok()?;
    Some(BAR.get_or_init(|| shown).0.clone())
}

pub fn clear_progress() {
    BAR.get().inspect(|(bar, _)| bar.finish_and_clear());
}

fn around_progress<R>(write: impl FnOnce() -> R) -> R {
    match BAR.get().filter(|(bar, _)| !bar.is_finished()) {
        Some((bar, _)) => bar.suspend(write),
        None => write(),
    }
}

/// Writes to standard error, without colours unless they are wanted there. Failure has no one to tell.
pub fn tell(text: &str) {
    interrupt::exit_if_interrupted();
    let coloured = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let _ = around_progress(|| match coloured {
        true => anstream::stderr().write_all(text.as_bytes()),
        false => io::stderr().write_all(anstream::adapter::strip_str(text).to_string().as_bytes()),
    });
}

pub fn error(message: &str) {
    tell(&format!("{BAD}error{BAD:#}: {}\n", show::plain(message)));
}

pub fn error_lines(message: &str) {
    tell(&format!("{BAD}error{BAD:#}: {}", plain_lines(message)));
}

pub fn warning(message: &str) {
    tell(&format!("{NOTE}warning{NOTE:#}: {message}\n"));
}

/// `text` with its line breaks, and no other control characters.
pub fn plain_lines(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", show::plain(&line.replace('\t', "    ")))).collect()
}

/// Buffered standard output that goes quiet when its reader has left.
pub struct Out {
    buffer: Vec<u8>,
    pub is_terminal: bool,
    pub is_closed: bool,
}

impl Out {
    pub fn new() -> Out {
        Out { buffer: Vec::new(), is_terminal: io::stdout().is_terminal(), is_closed: false }
    }

    pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
        let mut out = Out::new();
        out.write_all(text.as_ref()).and_then(|()| out.flush())
    }

    /// Writes `fields` as one line with tabs between them, and with no control characters within.
    #[inline]
    pub fn line<'a>(&mut self, fields: impl Iterator<Item = &'a str> + Clone) -> io::Result<()> {
        let (start, mut separators) = (self.buffer.len(), 0);
        for field in fields.clone() {
            self.buffer.extend_from_slice(field.as_bytes());
            self.buffer.push(b'\t');
            separators += 1;
        }
        // One look at the whole line is much cheaper than one at each field.
        if self.buffer[start..]
            .iter()
            .map(|byte| u32::from(!(b' '..=b'~').contains(byte)))
            .sum::<u32>()
            > separators
        {
            self.buffer.truncate(start);
            self.buffer
                .extend(fields.flat_map(|field| format!("{}\t", show::plain(field)).into_bytes()));
        }
        self.buffer.pop();
        self.write_all(b"\n")
    }
}

impl Write for Out {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER && (!self.is_terminal || self.buffer.ends_with(b"\n")) {
            self.flush()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn flush(&mut self) -> io::Result<()> {
        let write = || io::stdout().write_all(&self.buffer).and_then(|()| io::stdout().flush());
        let written = match (self.is_closed, self.is_terminal) {
            (true, _) => Ok(()),
            (_, true) => around_progress(write),
            (_, false) => write(),
        };
        self.buffer.clear();
        match written {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
            Err(error) => {
                return Err(io::Error::other(format!("cannot write to standard output: {error}")));
            }
            Ok(()) => {}
        }
        Ok(())
    }
}
