//! Building a program that has a script called `build`, or at least a program called `run`.

use std::io;
use std::path::PathBuf;

use super::{BuildError, Built, Bundle, Effort, Job};
use crate::exec::caching::{Dependencies, Purpose};
use crate::exec::program::Installed;
use crate::exec::{End, Execution, Limits, Program, Reuse, Word};
use crate::store::blob::Blob;

/// A script that names its own folder is no longer than this.
const MOST_TEXT: u64 = 64 << 10;

impl Job<'_> {
    pub(super) fn run_scripts(&self, bundle: &Bundle) -> io::Result<Option<Built>> {
        // A script may call any of them, by its stand-in too.
        let mut tools = self.builder.languages.installed_tools();
        let real = |tool: &PathBuf| self.builder.workshop.real_tool(self.executor, tool.clone());
        tools.extend(tools.iter().map(real).collect::<Vec<_>>());

        let has = |files: &[(String, Blob)], wanted| files.iter().any(|(name, _)| name == wanted);
        let mut files = bundle.files.clone();
        if has(&files, "build") {
            let reads = self.builder.workshop.records(&tools);
            let execution = Execution {
                words: vec![Word::Private("build".into())],
                files,
                collect: vec!["/".into()],
                confinement: self.confinement(&tools, &[]),
                reuse: Some(Reuse::new(Purpose::Build(Dependencies::Known), reads)),
                ..Execution::new("build", [], Limits::COMPILER)
            };
            let run = match self.executor.recall(&execution)? {
                Some(run) => run,
                None if self.effort == Effort::Recall => return Ok(None),
                None => self.executor.run(&execution)?,
            };
            if run.end != End::Exited(0) {
                let said =
                    run.stderr.clone() + &String::from_utf8_lossy(&run.stdout.head(1 << 16)?);
                return BuildError::of(&run, said, "build".into(), None).map(|own| Some(Err(own)));
            }
            files = run.collected;
            for (_, contents) in files.iter_mut().filter(|(_, own)| own.len() <= MOST_TEXT) {
                if let Ok(text) = String::from_utf8(contents.head(MOST_TEXT)?) {
                    *contents = relocated(&text).into_bytes().into();
                }
            }
        }
        if !has(&files, "run") {
            let said = "error: it made no executable file called run".into();
            return Ok(Some(Err(BuildError::Rejected { tool: "build".into(), said })));
        }

        let installed = Installed::new(&files)?;
        let mut program = self.program();
        // A validator's script may count on finding its own files in the folder that it runs in.
        for entry in installed.path().read_dir()? {
            let entry = entry?;
            program.arguments.links.push((entry.file_name().display().to_string(), entry.path()));
        }
        program.arguments.links.sort();
        (program.start, program.fingerprint) =
            (vec![installed.path().join("run").into()], Some(installed.digest));
        Ok(Some(Ok(self.ready(Program { build: Some(installed), ..program }, &tools, &[]))))
    }
}

/// `build` may write down the folder that it ran in. Each run has links to the same files in its own.
fn relocated(text: &str) -> String {
    let temporary = regex_lite::escape(&std::env::temp_dir().join("").to_string_lossy());
    let private_folder = regex_lite::Regex::new(&format!(r"{temporary}dpbatch-\w+/run-\d+"));
    private_folder.expect("it is escaped").replace_all(text, ".").into_owned()
}
