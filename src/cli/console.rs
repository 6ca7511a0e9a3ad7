//! Standard output for results; standard error for progress, errors and the summary.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use terminal_size::terminal_size_of;

use super::progress;
use crate::judge::Verdict;
use crate::record::{Entry, Event};
use crate::report::terminal::{BAD, NOTE};
use crate::text::show;

const BUFFER: usize = 64 << 10;
/// For a terminal that does not tell its own.
const USUAL_WIDTH: u16 = 80;

/// The width of standard error, if it is a terminal.
pub fn error_width() -> Option<u16> {
    let width = || terminal_size_of(io::stderr()).map_or(USUAL_WIDTH, |(width, _)| width.0);
    io::stderr().is_terminal().then(width)
}

/// Writes to standard error, without colours unless they are wanted there. If that fails, there is nowhere to say so.
pub fn tell(text: &str) {
    if text.is_empty() {
        return;
    }
    let text = error_width().map_or_else(|| text.to_owned(), |width| wrap(text, width));
    let _ = progress::around(|| {
        if AutoStream::choice(&io::stderr()) == ColorChoice::Never {
            io::stderr().write_all(anstream::adapter::strip_str(&text).to_string().as_bytes())
        } else {
            anstream::stderr().write_all(text.as_bytes())
        }
    });
}

/// Breaks the lines that are too long, between words, so that a path can still be copied whole.
pub fn wrap(text: &str, width: u16) -> String {
    let options = textwrap::Options::new(width.into())
        .subsequent_indent("  ")
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let fit = |line: &str| {
        if textwrap::core::display_width(line) > width.into() {
            textwrap::fill(line, &options)
        } else {
            line.into()
        }
    };
    text.split('\n').map(fit).collect::<Vec<_>>().join("\n")
}

/// `text` in `style`, if colours are wanted on standard output.
pub fn paint(style: Style, text: &str) -> String {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => text.to_owned(),
        _ => format!("{style}{text}{style:#}"),
    }
}

/// Says what is being compiled.
pub fn announce(event: Event) {
    if let Event::Compiling { program, language } = event {
        tell(&format!("Compiling {} ({language})\n", show::plain(program)));
    }
}

/// Prints the error of a test that has failed. That of a bad input starts with its place already.
#[cold]
pub fn complain(entry: &Entry) {
    match entry.verdict() {
        Verdict::InvalidInput => error(&format!("{} [invalid-input]", entry.message())),
        _ => error(&format!("{}: {} [{}]", entry.test.name(), entry.message(), entry.status())),
    }
}

pub fn error(message: &str) {
    tell(&format!("{BAD}error{BAD:#}: {}\n", show::plain(message)));
}

pub fn error_lines(message: &str) {
    tell(&format!("{BAD}error{BAD:#}: {}", plain_lines(message)));
}

pub fn warning(message: &str) {
    tell(&format!("{NOTE}warning{NOTE:#}: {}\n", show::plain(message)));
}

/// `text` with its line breaks, and no other control characters.
pub fn plain_lines(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", show::plain(&line.replace('\t', "    ")))).collect()
}

/// Buffered standard output that goes quiet when its reader has left.
pub struct Out {
    buffer: Vec<u8>,
    /// `None` unless it is a terminal.
    pub width: Option<u16>,
    pub is_closed: bool,
}

impl Out {
    pub fn new() -> Out {
        let width = || terminal_size_of(io::stdout()).map_or(USUAL_WIDTH, |(width, _)| width.0);
        Out { buffer: Vec::new(), width: io::stdout().is_terminal().then(width), is_closed: false }
    }

    #[inline]
    pub fn is_terminal(&self) -> bool {
        self.width.is_some()
    }

    pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
        let mut out = Out::new();
        out.write_all(text.as_ref()).and_then(|()| out.flush())
    }

    /// What [`Out::line`] writes. For a terminal it is spaced and wrapped to be read.
    #[cold]
    pub fn formatted<'a>(&self, fields: impl Iterator<Item = &'a str>) -> String {
        let fields: Vec<_> = fields.map(show::plain).collect();
        match self.width {
            Some(width) => wrap(fields.join("  ").trim_end(), width) + "\n",
            None => fields.join("\t") + "\n",
        }
    }

    /// Writes `fields` as one line with tabs between them, and with no control characters within.
    #[inline]
    pub fn line<'a>(&mut self, fields: impl Iterator<Item = &'a str>) -> io::Result<()> {
        if self.is_terminal() {
            return self.write_all(self.formatted(fields).as_bytes());
        }
        for field in fields {
            if is_printable_ascii(field.as_bytes()) {
                self.buffer.extend_from_slice(field.as_bytes());
            } else {
                self.buffer.extend_from_slice(show::plain(field).as_bytes());
            }
            self.buffer.push(b'\t');
        }
        self.buffer.pop();
        self.write_all(b"\n")
    }
}

/// A path is looked at in blocks, the last of which may overlap, so that the loop is vector code.
#[inline(always)]
fn is_printable_ascii(text: &[u8]) -> bool {
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    let is_clean = |block: &[u8; 16]| block.iter().fold(true, |all, byte| all & is_printable(byte));
    match text.last_chunk() {
        Some(last) => text.as_chunks().0.iter().all(is_clean) && is_clean(last),
        None => text.iter().all(is_printable),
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
        if self.buffer.len() >= BUFFER && (!self.is_terminal() || self.buffer.ends_with(b"\n")) {
            self.flush()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn flush(&mut self) -> io::Result<()> {
        let write = || io::stdout().write_all(&self.buffer).and_then(|()| io::stdout().flush());
        let written = match (self.is_closed, self.is_terminal()) {
            (true, _) => Ok(()),
            (_, true) => progress::around(write),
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
