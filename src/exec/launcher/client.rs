//! dpbatch's side of one launcher.

use std::io::{self, BufReader};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use super::protocol::{ARGUMENT, Failure, Reply, Request, receive, send};
use super::workspace::Workspace;
use crate::exec::{Execution, Finished, platform};
use crate::support::interrupt::Cleanup;
use crate::support::lock;

/// What starts a launcher.
pub fn command(workspace: &Workspace) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    // Each program has a folder of its own, and a stale PWD would name another.
    platform::apart(command.arg(ARGUMENT).arg(workspace.path()).env_remove("PWD"));
    // Docker images set it, and it would pass a solution that hangs on a judge for lack of a flush.
    command.env_remove("PYTHONUNBUFFERED");
    Ok(command)
}

/// The launcher's standard input.
#[derive(Clone)]
pub struct Requests(Arc<Mutex<Option<ChildStdin>>>);

impl Requests {
    /// Tells the launcher to end its program, and then itself.
    pub fn close(&self) {
        lock(&self.0).take();
    }
}

pub struct Launcher {
    requests: Requests,
    replies: BufReader<ChildStdout>,
    // The process must end before its folder goes, and fields are dropped in order.
    _process: Cleanup,
    workspace: Workspace,
}

impl Launcher {
    pub fn start() -> io::Result<Launcher> {
        let workspace = Workspace::new()?;
        let ((requests, replies), _process) = Cleanup::guard(|| {
            let mut command = command(&workspace)?;
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            let requests = Requests(Arc::new(Mutex::new(child.stdin.take())));
            let replies = BufReader::new(child.stdout.take().expect("it is piped"));
            io::Result::Ok(((requests.clone(), replies), move || {
                requests.close();
                let _ = child.wait();
            }))
        })?;
        Ok(Launcher { requests, replies, _process, workspace })
    }

    pub fn requests(&self) -> Requests {
        self.requests.clone()
    }

    pub fn run(&mut self, execution: &Execution) -> io::Result<Finished> {
        let request = self.workspace.prepare(execution)?;
        let reply = self.ask(&request);
        self.workspace.conclude(execution, reply)
    }

    fn ask(&mut self, request: &Request) -> Reply {
        let mut exchange = || {
            send(lock(&self.requests.0).as_mut()?, request).ok()?;
            receive(&mut self.replies).ok()
        };
        exchange().unwrap_or(Err(Failure::Stopped))
    }
}
