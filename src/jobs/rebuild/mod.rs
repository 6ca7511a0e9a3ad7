//! Making a package's tests with its own generators and its main solution.
//!
//! What is made lies in the scratch space, and takes the place of the test's file for this run.
//! Only `regen` then saves it. A file that cannot be made is marked with the reason, which is
//! that test's failure wherever it is used.

mod answers;
mod generators;
mod hashes;
mod inputs;
mod repeats;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub use self::answers::allow_for_slow_machine;
use self::answers::make_answers;
pub use self::generators::Generators;
pub use self::hashes::{mismatch, published_mismatches};
use self::inputs::validate_inputs;
pub use self::inputs::{Inputs, make_inputs};
pub use self::repeats::{Repeat, repeats};
use crate::engine::{Arrival, Engine};
use crate::package::{Access, Made};
use crate::record::{Event, Listener};
use crate::store::blob::Blob;
use crate::store::scratch::{self, ScratchFolder};
use crate::support::slots;

/// Makes whatever a package lacks, so that solutions can be judged on it.
pub fn make_missing(engine: &mut Engine, mut listener: impl Listener) -> io::Result<Generators> {
    let mut generators = Generators::default();
    make_inputs(engine, &mut generators, Inputs::Missing, &mut listener)?;
    make_answers(engine, &mut listener)?;
    Ok(generators)
}

/// Makes inputs that are to be saved, and so holds all the inputs to the validators.
pub fn make_valid_inputs(
    engine: &mut Engine,
    which: Inputs,
    allows_empty: bool,
    mut listener: impl Listener,
) -> io::Result<()> {
    let Some(definition) = engine.package.definition.as_ref().filter(|own| own.format.is_built())
    else {
        return Ok(());
    };
    let (mut generators, validators) =
        (Generators::default(), definition.validators.iter().map(|own| &own.code));
    let validators = generators.build(
        engine,
        &which.of(engine),
        &validators.collect::<Vec<_>>(),
        &mut listener,
    )?;
    make_inputs(engine, &mut generators, which, &mut listener)?;
    validate_inputs(engine, validators, allows_empty, &mut listener)
}

/// The folder of one step's files.
struct Shelf(Arc<ScratchFolder>);

impl Shelf {
    fn new() -> io::Result<Shelf> {
        Ok(Shelf(Arc::new(ScratchFolder::new()?)))
    }

    /// `difference` is from the file that the package has, if it has one.
    fn keep(&self, test: usize, contents: &Blob, difference: Option<String>) -> io::Result<Access> {
        let file: PathBuf = self.0.path().join(test.to_string());
        File::create(&file)
            .and_then(|mut out| contents.write_to(&mut out))
            .map_err(scratch::failure)?;
        Ok(Access::Made(Box::new(Made { file, difference, _folder: self.0.clone() })))
    }
}

/// Does `work` on each of `jobs`, one to a slot, and gives the results in order.
fn in_slots<J: Sync, R: Send>(
    engine: &Engine,
    jobs: &[J],
    listener: &mut impl Listener,
    work: impl Fn(&J) -> io::Result<R> + Sync,
) -> io::Result<Vec<R>> {
    let (context, mut results) = (&engine.context, Vec::new());
    slots::in_order(
        context.pool.threads(),
        jobs.iter(),
        |job| (work(job), 0),
        |arrival| {
            let Arrival::InTurn(result) = arrival else { return Ok(()) };
            results.push(result?);
            listener(Event::Progress { done: results.len() as u64, total: jobs.len() as u64 })?;
            io::Result::Ok(context.cancellation.check()?)
        },
    )?;
    Ok(results)
}
