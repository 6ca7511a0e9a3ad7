//! Starting a program on Linux, without copying the launcher.
//!
//! The standard library runs code in the child only after a true `fork`, which was measured at a
//! third of the whole run of a trivial program. This is `vfork`: the child borrows the launcher's
//! memory until its `exec`, while the launcher's one thread waits.

use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;
use std::{env, io, ptr, thread};

use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::stdio;

use super::cage::Entrance;
use super::system::Spawned;
use super::{Launch, Stream};

const CHILD_STACK_BYTES: usize = 128 << 10;
/// Another thread of dpbatch may be starting a launcher while it holds a new program open to write.
const TRIES_WHILE_BUSY: u32 = 200;

pub fn spawn(launch: Launch) -> io::Result<Spawned> {
    let (errors, stderr) = pipe_with(PipeFlags::CLOEXEC)?;
    let (output, stdout) =
        launch.stdin.as_ref().map(|_| pipe_with(PipeFlags::CLOEXEC)).transpose()?.unzip();
    let words = Strings::new(launch.words.iter())?;
    let environment = environment(&launch)?;
    let entrance = launch.cage.map(Entrance::new).transpose()?;

    let become_program = || {
        process::setpgid(None, None)?;
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        launch.stdin.iter().try_for_each(stdio::dup2_stdin)?;
        stdout.iter().try_for_each(stdio::dup2_stdout)?;
        stdio::dup2_stderr(&stderr)?;
        process::chdir(launch.folder)?;
        entrance.iter().try_for_each(Entrance::enter)?;
        // SAFETY: both lists end in a null pointer, and their strings outlive the call.
        unsafe {
            // Rust ignores this signal, and programs do not expect to.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            match &environment {
                Some(own) => {
                    libc::execvpe(words.pointers[0], words.pointers.as_ptr(), own.pointers.as_ptr())
                }
                None => libc::execvp(words.pointers[0], words.pointers.as_ptr()),
            };
        }
        Err(io::Error::last_os_error())
    };
    let mut started = vfork(&become_program);
    for _ in 0..TRIES_WHILE_BUSY {
        if !started.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ExecutableFileBusy) {
            break;
        }
        thread::sleep(Duration::from_millis(1));
        started = vfork(&become_program);
    }
    let output = output.map(|pipe| (Stream::Stdout, pipe));
    Ok(Spawned {
        root: started?,
        pipes: output.into_iter().chain([(Stream::Stderr, errors)]).collect(),
        writing_ends: stdout.into_iter().chain([stderr]).collect(),
    })
}

/// `None` if it is just the launcher's own.
fn environment(launch: &Launch) -> io::Result<Option<Strings>> {
    let mut all = match launch.cage {
        Some(cage) => cage.environment.clone(),
        None if launch.variables.is_empty() => return Ok(None),
        None => env::vars_os().collect(),
    };
    for (name, value) in launch.variables {
        all.retain(|(own, _)| own != name.as_str());
        all.push((name.into(), value.into()));
    }
    let joined = |(name, value): (OsString, OsString)| [name, value].join(OsStr::new("="));
    Strings::new(all.into_iter().map(joined)).map(Some)
}

/// A list as `exec` takes it.
struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    fn new(texts: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Strings> {
        let owners = texts.map(|text| CString::new(text.as_ref().as_bytes()));
        let owners = owners.collect::<Result<Vec<_>, _>>()?;
        let pointers = owners.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
        Ok(Strings { pointers, _owners: owners })
    }
}

struct Child<'a> {
    /// It returns only if it fails.
    work: &'a dyn Fn() -> io::Result<()>,
    result: io::Result<()>,
}

fn vfork(work: &dyn Fn() -> io::Result<()>) -> io::Result<Pid> {
    extern "C" fn start(child: *mut c_void) -> c_int {
        // SAFETY: it is the `Child` below, which nothing else touches while the launcher waits.
        let child = unsafe { &mut *child.cast::<Child>() };
        child.result = (child.work)();
        127
    }
    let mut child = Child { work, result: Ok(()) };
    let mut stack = [MaybeUninit::<u128>::uninit(); CHILD_STACK_BYTES / size_of::<u128>()];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned and is the child's alone. A launcher has one thread, which stands
    // still until the child has called `exec` or ended, so the child may even allocate.
    let pid = unsafe {
        libc::clone(start, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut child).cast())
    };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    if child.result.is_err() {
        process::waitpid(Some(pid), WaitOptions::empty())?;
    }
    child.result.map(|()| pid)
}
