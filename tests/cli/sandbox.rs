//! A temporary folder to run dpbatch in, and inputs whose answers come from the statements.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const ROADS: &str = "3\n4\n2 8 4 8\n5\n2 2 4 8 16\n8\n8 4 4 2 8 4 2 2\n";
pub const ROADS_OUT: &str = "34\n92\n116\n";
/// Its answer is 34.
pub const ROAD: &str = "1\n4\n2 8 4 8\n";
/// Its answer is 8.
pub const BOARD: &str = "5\n-2 0 0 1 -2\n0 2 0 0 0\n-4 -3 -2 -3 -7\n1 0 0 0 0\n0 -2 0 -2 0\n0\n";

pub const ALL_REPORTS: &str =
    "--report r.csv --report r.json --report r.md --report r.html --report r.xml";

/// The folder, and a cache of its own outside it.
pub struct Sandbox(tempfile::TempDir, tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The `run` of a saved run of `command`, for a test to add to.
pub fn saved_run(command: &str) -> serde_json::Value {
    serde_json::json!({
        "tool_version": "0.1.0", "command": command, "started": "2027-01-01T00:00:00Z", "cpu": "any",
        "isa": "scalar", "threads": 1, "wall_ns": 1, "files": 1, "bytes": 1, "passed_over": 0,
    })
}

/// Whether the program `name` is on the PATH. A test that gets `false` should return at once.
///
/// The skip is announced, and is a failure if `DPBATCH_NO_SKIP` is set.
#[cfg(unix)]
#[track_caller]
pub fn has_tool(name: &str) -> bool {
    if which::which(name).is_ok() {
        return true;
    }
    assert!(
        std::env::var_os("DPBATCH_NO_SKIP").is_none(),
        "{name} is not installed, and DPBATCH_NO_SKIP forbids skipping"
    );
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    // `eprintln!` would be captured, and never shown for a test that passes.
    let notice = format!("SKIPPED {test}: {name} is not installed\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    false
}

impl Sandbox {
    /// With the one test `t/1.in`, which is [`ROAD`], its answer `t/1.ans`, and `files`.
    pub fn with_road(files: &[(&str, &str)]) -> Sandbox {
        Sandbox::with(&[&[("t/1.in", ROAD), ("t/1.ans", "34\n")], files].concat())
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.1.path().join("cache")
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// A CSV report of `grade`, without its last column, which has only the checksum.
    pub fn score_table(&self, name: &str) -> String {
        let table = self.read(name);
        table.lines().map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0)).collect()
    }

    /// Every file below `folder`, hidden ones included, with its bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                files.extend(
                    self.files(&format!("{folder}/{name}"))
                        .into_iter()
                        .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
                );
            } else {
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_keys().collect()
    }

    /// A zip of stored entries, with their names exactly as given.
    pub fn zip(&self, name: &str, entries: &[(&[u8], &str)]) {
        let mut archive = rawzip::ZipArchiveWriter::new(fs::File::create(self.path(name)).unwrap());
        for &(name, text) in entries {
            let (mut entry, config) =
                archive.new_file(rawzip::path::EntryPath::verbatim(name)).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(text.as_bytes()).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        archive.finish().unwrap();
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dpbatch"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("DPBATCH_CACHE", self.cache())
            // Too small for precompiled headers, which take seconds to make.
            .env("DPBATCH_CACHE_SIZE", "256M")
            .env_remove("DPBATCH_LANGUAGES")
            .env_remove("RUSTFLAGS")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    /// With the environment variable `name` set.
    #[cfg(unix)]
    pub fn run_with(&self, (name, value): (&str, &str), arguments: &str) -> Ran {
        self.command(arguments).env(name, value).output().unwrap().into()
    }

    pub fn feed(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        command.write_stdin(input).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, out: &str) -> Ran {
        assert_eq!(self.out, out, "{}", self.err);
        self
    }

    /// Somewhere in either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(!self.out.contains(text) && !self.err.contains(text), "{text:?} in {self:#?}");
        self
    }

    /// The verdicts that `check` printed.
    #[track_caller]
    pub fn judges(self, verdicts: &[&str]) -> Ran {
        assert_eq!(self.column(2), verdicts, "{self:#?}");
        self
    }

    /// One field of each line of standard output.
    pub fn column(&self, index: usize) -> Vec<&str> {
        self.out.lines().map(|line| line.split('\t').nth(index).unwrap()).collect()
    }
}

/// Polls until `holds`, and fails if that takes absurdly long.
#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 60, "the awaited thing never happened");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[cfg(unix)]
pub fn signal(name: &str, pid: impl ToString) -> bool {
    Command::new("sh")
        .arg("-c")
        .arg(format!("kill -{name} {}", pid.to_string()))
        .output()
        .unwrap()
        .status
        .success()
}
