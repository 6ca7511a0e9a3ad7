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

use std::io;

pub use self::answers::allow_for_slow_machine;
use self::answers::make_answers;
pub use self::generators::Generators;
pub use self::hashes::{mismatch, published_mismatches};
use self::inputs::validate_inputs;
pub use self::inputs::{Inputs, make_inputs};
pub use self::repeats::{Repeat, repeats};
use crate::engine::Engine;
use crate::package::{Access, Made};
use crate::record::Listener;
use crate::store::blob::Blob;
use crate::store::scratch::SharedFolder;

/// Makes whatever a package lacks, so that solutions can be judged on it.
pub fn make_missing(engine: &mut Engine, mut listener: impl Listener) -> io::Result<Generators> {
    let mut generators = Generators::default();
    make_inputs(engine, &mut generators, Inputs::Missing, &mut listener)?;
    make_answers(engine, &mut listener)?;
    Ok(generators)
}

/// What `regen` asks of [`make_valid_inputs`].
#[derive(Clone, Copy)]
pub struct Rebuild {
    pub which: Inputs,
    pub allows_empty: bool,
    /// Whether the package's main solution will be run afterwards.
    pub needs_solution: bool,
}

/// Makes inputs that are to be saved, and so holds all the inputs to the validators.
pub fn make_valid_inputs(
    engine: &mut Engine,
    Rebuild { which, allows_empty, needs_solution }: Rebuild,
    mut listener: impl Listener,
) -> io::Result<()> {
    let Some(definition) = engine.package.definition.as_ref().filter(|own| own.format.is_built())
    else {
        return Ok(());
    };
    let mut others: Vec<_> = definition.validators.iter().map(|own| &own.code).collect();
    // Build the solution beside the generators. The cache then has it, and no core idles later.
    others.extend(definition.main_solution().filter(|_| needs_solution).map(|own| &own.code));
    let mut generators = Generators::default();
    let validators = generators.build(engine, &which.of(engine), &others, &mut listener)?;
    make_inputs(engine, &mut generators, which, &mut listener)?;
    validate_inputs(engine, validators, allows_empty, &mut listener)
}

/// Lets `contents` stand in for a test's file. If the package has that file, `difference` says how
/// they differ.
fn made(contents: Blob, difference: Option<String>, folder: &SharedFolder) -> io::Result<Access> {
    const MOST_IN_MEMORY: u64 = 1 << 10;
    Ok(Access::Made(Box::new(Made {
        contents: contents.set_aside(MOST_IN_MEMORY, folder)?,
        difference,
    })))
}
