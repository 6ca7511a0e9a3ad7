//! dpbatch in a pseudo-terminal, and the screen that a user would see.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::pty;
use rustix::termios::{Winsize, tcsetwinsize};

use crate::background::Background;
use crate::sandbox::Sandbox;

pub const CTRL_C: &str = "\x03";
const COLUMNS: u16 = 80;
/// Enough that nothing scrolls away.
const ROWS: u16 = 300;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    run: Background,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Terminal {
        let (ours, theirs) = open_pair();
        let mut command = sandbox.command(arguments);
        command.env("TERM", "xterm").env_remove("COLUMNS");
        command
            .stdin(theirs.try_clone().unwrap())
            .stdout(theirs.try_clone().unwrap())
            .stderr(theirs);
        // SAFETY: both are plain system calls, which may be made between fork and exec.
        unsafe {
            // Only a controlling terminal turns Ctrl-C into a signal.
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            })
        };
        let run = Background::spawn(&mut command);

        let (sender, output) = mpsc::channel();
        let mut display = ours.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Terminal { run, keyboard: ours, output, emulator: vt100::Parser::new(ROWS, COLUMNS, 0) }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// The screen, as soon as it shows `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let start = std::time::Instant::now();
        while !self.screen().contains(text) {
            assert!(
                start.elapsed() < PATIENCE && self.receive(),
                "no {text:?} in\n{}",
                self.screen()
            );
        }
        self.screen()
    }

    /// The last screen. The run must exit with `code`, and no line may have run over the edge.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> String {
        while self.receive() {}
        let screen = self.screen();
        assert_eq!(self.run.finish().code, code, "{screen}");
        let wrapped = (0..ROWS).find(|&row| self.emulator.screen().row_wrapped(row));
        assert_eq!(wrapped, None, "a line is too long in\n{screen}");
        screen
    }

    fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    /// Takes in more output, unless the run has ended.
    #[track_caller]
    fn receive(&mut self) -> bool {
        match self.output.recv_timeout(PATIENCE) {
            Ok(bytes) => self.emulator.process(&bytes),
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("stuck at\n{}", self.screen()),
        }
        true
    }
}

/// The test's end of a new terminal, and the program's.
fn open_pair() -> (File, File) {
    let ours = rustix::fs::open(
        "/dev/ptmx",
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )
    .unwrap();
    pty::grantpt(&ours).unwrap();
    pty::unlockpt(&ours).unwrap();
    let name = pty::ptsname(&ours, Vec::new()).unwrap();
    let theirs =
        rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())
            .unwrap();
    tcsetwinsize(&theirs, Winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
    (ours.into(), theirs.into())
}
