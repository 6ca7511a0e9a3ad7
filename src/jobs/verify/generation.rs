//! What is wrong with the way that a package's tests are made.

use std::io;

use super::data::errors;
use crate::engine::Engine;
use crate::jobs::rebuild::{Generators, Repeat, published_mismatches, repeats};
use crate::package::Input;
use crate::record::{Listener, Remark};
use crate::text::show;

/// The files that could not be made.
pub fn unmade(engine: &Engine) -> Vec<Remark> {
    let sources = engine.package.files.inputs.iter().flat_map(Input::sources);
    let faults = sources.filter_map(|own| Some(format!("{}: {}", own.name(), own.fault()?)));
    errors(faults.collect(), "file", "No solution is judged until every test can be made.")
}

pub fn remarks(
    engine: &Engine,
    generators: &mut Generators,
    listener: &mut impl Listener,
) -> io::Result<Vec<Remark>> {
    engine.context.cancellation.check()?;
    let (mut failing, mut varying, mut stale) = (Vec::new(), Vec::new(), Vec::new());
    for repeat in repeats(engine, generators, listener)? {
        match repeat {
            Repeat::Fails(text) => failing.push(text),
            Repeat::Varies(text) => varying.push(text),
            Repeat::IsStale(name) => stale.push(name),
        }
    }
    let mismatches = published_mismatches(engine, listener)?;
    let mut remarks = [
        errors(failing, "input", "Mend the generator."),
        errors(varying, "input", "Seed it from its arguments alone."),
        errors(mismatches, "file", "dpbatch regen --overwrite makes it again."),
    ]
    .concat();
    remarks.extend(show::listing("input", stale.into_iter()).map(|listed| {
        Remark::note(
            format!("The package holds something else than it would make for {listed}"),
            "dpbatch regen shows where.",
        )
    }));
    Ok(remarks)
}
