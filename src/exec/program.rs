//! From a command as the user typed it to something that can be started.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use crate::support::interrupt::Cleanup;

struct Compiler {
    extensions: &'static [&'static str],
    usual: &'static str,
    flags: &'static [&'static str],
    /// The environment variables that name another compiler, and that add flags.
    variables: [&'static str; 2],
}

const COMPILERS: [Compiler; 3] = [
    Compiler {
        extensions: &["cpp", "cc", "cxx"],
        usual: "g++",
        flags: &["-O2"],
        variables: ["CXX", "CXXFLAGS"],
    },
    Compiler {
        extensions: &["c"],
        usual: "gcc",
        flags: &["-O2", "-lm"],
        variables: ["CC", "CFLAGS"],
    },
    Compiler {
        extensions: &["rs"],
        usual: "rustc",
        flags: &["-O", "--edition=2021", "--crate-name=solution"],
        variables: ["RUSTC", "RUSTFLAGS"],
    },
];

pub struct Program {
    /// As typed.
    pub command: String,
    pub words: Vec<OsString>,
    _build: Option<Cleanup>,
}

impl Program {
    /// Splits `command` as a shell would, and compiles it if it names a source file.
    pub fn prepare(command: &str) -> io::Result<Program> {
        let failed = |cause: &dyn std::fmt::Display| {
            io::Error::other(format!("cannot start {command}: {cause}"))
        };
        let words = match Path::new(command).is_file() {
            true => Some(vec![command.to_owned()]),
            // A backslash in a Windows path escapes nothing.
            false if cfg!(windows) => shlex::split(&command.replace('\\', "/")),
            false => shlex::split(command),
        };
        let words = words.ok_or_else(|| failed(&"a quote is not closed"))?;
        let (first, arguments) =
            words.split_first().ok_or_else(|| failed(&"the command is empty"))?;
        let (mut start, build) = start(Path::new(first)).map_err(|error| failed(&error))?;
        start.extend(arguments.iter().map(OsString::from));
        Ok(Program { command: command.to_owned(), words: start, _build: build })
    }

    /// The words for a run in another folder, with those that name files made absolute.
    pub fn words_from_elsewhere(&self) -> Vec<OsString> {
        let anchored = |word: &OsString| path::absolute(word).ok().filter(|path| path.is_file());
        let arguments = self.words[1..]
            .iter()
            .map(|word| anchored(word).map_or_else(|| word.clone(), OsString::from));
        self.words[..1].iter().cloned().chain(arguments).collect()
    }
}

fn start(first: &Path) -> io::Result<(Vec<OsString>, Option<Cleanup>)> {
    let extension = first.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if let Some(compiler) =
        COMPILERS.iter().find(|compiler| compiler.extensions.contains(&&*extension))
    {
        fs::metadata(first)?;
        let (folder, build) = scratch_folder()?;
        let binary = folder.join("solution").with_extension(env::consts::EXE_EXTENSION);
        compiler.compile(first, &binary)?;
        return Ok((vec![binary.into()], Some(build)));
    }
    if extension == "py" {
        fs::metadata(first)?;
        let python = env::var_os("PYTHON")
            .unwrap_or(if cfg!(windows) { "python" } else { "python3" }.into());
        return Ok((vec![locate(Path::new(&python))?.into(), path::absolute(first)?.into()], None));
    }
    Ok((vec![locate(first)?.into()], None))
}

impl Compiler {
    fn compile(&self, source: &Path, binary: &Path) -> io::Result<()> {
        let words = |variable| env::var(variable).ok().and_then(|words| shlex::split(&words));
        let [chosen, more_flags] = self.variables.map(|name| words(name).unwrap_or_default());
        let name = chosen.first().map_or(self.usual, String::as_str);
        let mut command = Command::new(name);
        // The leading dot keeps a file name from passing as a flag.
        command.args(chosen.iter().skip(1)).arg(Path::new(".").join(source));
        command.args(self.flags).args(more_flags).arg("-o").arg(binary).stdin(Stdio::null());
        let output =
            command.output().map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(io::Error::other(format!("{name} failed:\n{}", said.trim_end())))
    }
}

/// The absolute path of a program. A bare name is looked for on the PATH, then in this folder.
fn locate(program: &Path) -> io::Result<PathBuf> {
    let bare = program.components().count() == 1;
    let search = env::var_os("PATH").filter(|_| bare).unwrap_or_default();
    let folders = env::split_paths(&search).chain([PathBuf::new()]);
    let mut candidates = folders.flat_map(|folder| {
        ["", env::consts::EXE_SUFFIX]
            .map(|suffix| folder.join([program.as_os_str(), suffix.as_ref()].join("".as_ref())))
    });
    path::absolute(
        candidates
            .find(|path| path.is_file())
            .ok_or_else(|| io::Error::other("no such program"))?,
    )
}

/// A private temporary folder, which goes when its [`Cleanup`] does.
pub fn scratch_folder() -> io::Result<(PathBuf, Cleanup)> {
    Cleanup::guard(|| {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("dpbatch-").tempdir()?;
        Ok((path::absolute(folder.path())?, move || drop(folder)))
    })
}
