//! Making inputs with their expected outputs.

use std::io::{self, Write};
use std::path::Path;

use crate::judge::Context;
use crate::package::naming::Layout;
use crate::problem::{cases::Cases, registry::Kind};
use crate::store::atomic::{Staged, Version, cannot_write};
use crate::store::blob::Spool;
use crate::store::destination::{Destination, Mode, Prepared};
use crate::store::openness::Openness;
use crate::support::path::{TABLE_EXTENSIONS, has_extension, resolve};
use crate::support::rng::Rng;

/// The total size of the cases that one thread makes at a time.
const PIECE_SIZE: usize = 20_000;

pub enum Recipe {
    Suite,
    /// `files` files of `cases` cases each. With no `shape`, each case has the next one.
    Random {
        files: u64,
        cases: u64,
        size: usize,
        shape: Option<usize>,
    },
}

pub struct Order<'a> {
    pub kind: Kind,
    pub recipe: Recipe,
    pub seed: u64,
    pub out: &'a Path,
    pub layout: Option<Layout>,
    pub overwrite: bool,
}

/// Some consecutive cases of one file.
struct Piece {
    stem: String,
    /// How many cases of the file come before these, and how many it has in all.
    before: u64,
    total: u64,
    cases: Box<dyn Cases>,
}

impl Order<'_> {
    /// Writes everything or nothing, and returns the number of cases.
    pub fn fill(&self, context: &Context) -> io::Result<u64> {
        let (prepared, count) = if has_extension(self.out, TABLE_EXTENSIONS) {
            self.stage_table(context).map_err(|error| cannot_write(self.out, error))?
        } else {
            self.stage_files(context)?
        };
        if !self.overwrite {
            prepared.refuse_replacing()?;
        }
        prepared.commit().map(|()| count)
    }

    fn stage_files(&self, context: &Context) -> io::Result<(Prepared, u64)> {
        let mut destination = Destination::new(self.out, Mode::Write, Openness::ANY)?;
        let mut numbering = self.layout.map(Layout::numbering);
        let (mut input, mut output) = (Spool::default(), Spool::default());
        let render = |piece: &Piece| {
            let mut text = String::new();
            piece.cases.write(&mut text);
            text
        };
        let count = self.pieces(context, render, |piece, text, answers| {
            if piece.before == 0 && self.kind.counted() {
                writeln!(input, "{}", piece.total)?;
            }
            input.write_all(text.as_bytes())?;
            answers.iter().try_for_each(|answer| writeln!(output, "{answer}"))?;
            if piece.before + (piece.cases.len() as u64) < piece.total {
                return Ok(());
            }
            let [input_name, output_name] = match &mut numbering {
                Some(next) => next(piece.stem.ends_with("-sample")),
                None => ["in", "out"].map(|extension| format!("{}.{extension}", piece.stem)),
            };
            destination.add(input_name.as_ref(), &std::mem::take(&mut input).finish())?;
            destination.add(output_name.as_ref(), &std::mem::take(&mut output).finish())
        })?;
        Ok((destination.finish()?, count))
    }

    fn stage_table(&self, context: &Context) -> io::Result<(Prepared, u64)> {
        let target = resolve(self.out)?;
        let found = Version::of(&target);
        let (staged, file) = Staged::create(&target, found)?;
        let separator = if has_extension(self.out, &["tsv"]) { b'\t' } else { b',' };
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(file);
        let columns =
            Some(self.kind.columns()).filter(|columns| !columns.is_empty()).unwrap_or(&["input"]);
        table.write_record([&["id", "problem"], columns, &["expected"]].concat())?;
        let render = |piece: &Piece| {
            (0..piece.cases.len()).map(|index| piece.cases.row(index)).collect::<Vec<_>>()
        };
        let count = self.pieces(context, render, |piece, rows, answers| {
            for ((cells, answer), number) in rows.into_iter().zip(answers).zip(piece.before + 1..) {
                // An id such as 3-12 would turn into a date in a spreadsheet.
                let id = if piece.total == 1 {
                    piece.stem.clone()
                } else {
                    format!("{}_{number}", piece.stem)
                };
                table.write_record(
                    [id, self.kind.name().into()]
                        .into_iter()
                        .chain(cells)
                        .chain([answer.to_string()]),
                )?;
            }
            Ok(())
        })?;
        table.flush()?;
        Ok((Prepared::single(self.out, staged, found), count))
    }

    /// Makes, solves and renders the pieces in parallel, and emits them in order.
    fn pieces<R: Send>(
        &self,
        context: &Context,
        render: impl Fn(&Piece) -> R + Sync,
        mut emit: impl FnMut(Piece, R, Vec<i64>) -> io::Result<()> + Send,
    ) -> io::Result<u64> {
        let finish = |piece: Piece| {
            let solved = piece.cases.solve(context.reader.isa);
            let weight = solved.iter().map(|solved| 100 + 32 * solved.size as usize).sum();
            let rendered = render(&piece);
            ((piece, rendered, solved.iter().map(|solved| solved.answer).collect()), weight)
        };
        let mut count = 0;
        let emit = |(piece, rendered, answers): (Piece, R, Vec<i64>)| {
            count += answers.len() as u64;
            emit(piece, rendered, answers)
        };
        match self.recipe {
            Recipe::Suite => {
                let files = self.kind.suite(&mut Rng::new(self.seed, 0)).into_iter().zip(1..);
                let piece = |((name, cases), number): ((_, Box<dyn Cases>), u32)| Piece {
                    stem: format!("{number:02}-{name}"),
                    before: 0,
                    total: cases.len() as u64,
                    cases,
                };
                context.pool.in_order(files.map(piece), finish, emit)?;
            }
            Recipe::Random { files, cases: total, size, shape } => {
                let (step, shapes) =
                    ((PIECE_SIZE / size).clamp(1, 1000), self.kind.shapes().len() as u64);
                let starts = (0..files)
                    .flat_map(|file| (0..total).step_by(step).map(move |before| (file, before)));
                let make = |(file, before): (u64, u64)| {
                    let mut cases = self.kind.no_cases();
                    // Each case has a stream of its own, so the division of work leaves no mark.
                    for serial in
                        (before..total.min(before + step as u64)).map(|case| file * total + case)
                    {
                        cases.generate(
                            shape.unwrap_or((serial % shapes) as usize),
                            &mut Rng::new(self.seed, serial),
                            size,
                        );
                    }
                    finish(Piece { stem: (file + 1).to_string(), before, total, cases })
                };
                context.pool.in_order(starts, make, emit)?;
            }
        }
        Ok(count)
    }
}
