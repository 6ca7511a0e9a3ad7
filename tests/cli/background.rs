//! Runs that go on while the test acts, and a program that waits wherever the test wants it to.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use crate::sandbox::*;

/// The options for a program that copies its input, a number, but not while that test is held.
pub const GATED: &str = "--exec 'sh gated.sh' --workdir . --time-limit 1h";
const GATED_SCRIPT: &str = r#"read test
touch "started-$test"
while [ -e "hold-$test" ]; do sleep 0.01; done
echo "$test""#;

impl Sandbox {
    /// With the inputs `t/1.in` and onwards for [`GATED`], and no answers.
    pub fn with_gated_tests(count: u32) -> Sandbox {
        let sandbox = Sandbox::with(&[("gated.sh", GATED_SCRIPT)]);
        (1..=count).for_each(|test| sandbox.write(format!("t/{test}.in"), format!("{test}\n")));
        sandbox
    }

    /// The same, with the right answers.
    pub fn with_answered_gated_tests(count: u32) -> Sandbox {
        let sandbox = Sandbox::with_gated_tests(count);
        (1..=count).for_each(|test| sandbox.write(format!("t/{test}.out"), format!("{test}\n")));
        sandbox
    }

    pub fn hold(&self, test: u32) {
        self.write(format!("hold-{test}"), "");
    }

    pub fn release(&self, test: u32) {
        self.remove(&format!("hold-{test}"));
    }

    pub fn wait_for_start(&self, test: u32) {
        wait_until(|| self.path(format!("started-{test}")).exists());
    }

    /// The files below `folder` that dpbatch has staged and not yet put in place.
    pub fn staged(&self, folder: &str) -> Vec<String> {
        self.names(folder).into_iter().filter(|name| name.contains(".dpbatch-")).collect()
    }

    /// Its temporary folder is `tmp`.
    pub fn start(&self, arguments: &str) -> Background {
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = self.command(arguments);
        command.env("TMPDIR", self.path("tmp"));
        Background::spawn(
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()),
        )
    }

    #[track_caller]
    pub fn assert_nothing_left_behind(&self) {
        let temporary: Vec<_> = self.path("tmp").read_dir().unwrap().collect();
        assert!(temporary.is_empty(), "{temporary:?}");
        assert_eq!(self.staged("."), [""; 0]);
    }
}

/// A run of dpbatch that ends with the test, at the latest.
pub struct Background(Option<Child>);

impl Background {
    pub fn spawn(command: &mut Command) -> Background {
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            // If the tests run under `nohup`, dpbatch would rightly go on ignoring a hang-up.
            command.pre_exec(|| {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        Background(Some(command.spawn().unwrap()))
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    /// Sends the signal called `name`, and waits for the end.
    pub fn stop(self, name: &str) -> Ran {
        assert!(signal(name, self.id()));
        self.finish()
    }

    /// Fails if the run had ended by itself.
    #[track_caller]
    pub fn kill(mut self) {
        let mut child = self.0.take().unwrap();
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
