//! The system calls that a confined program may not make: those that Landlock does not cover.

use std::collections::BTreeMap;
use std::{env, io};

use libc::*;
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

/// Refused with `EPERM`.
const REFUSED: &[&[c_long]] = &[
    // The network, and the sockets of other programs.
    &[SYS_socket, SYS_connect, SYS_bind],
    // Other processes.
    &[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_perf_event_open],
    &[SYS_pidfd_getfd, SYS_pidfd_send_signal, SYS_setpriority, SYS_ioprio_set],
    // What outlives a run, or is shared among runs.
    &[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl],
    &[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink],
    &[SYS_add_key, SYS_request_key, SYS_keyctl],
    // Ways round the rest. Landlock sees `truncate` only from Linux 6.2.
    &[SYS_io_uring_setup, SYS_bpf, SYS_userfaultfd, SYS_unshare, SYS_setns, SYS_truncate],
    &[SYS_inotify_add_watch, SYS_fanotify_init, SYS_syslog],
];

/// Refused as by an older kernel, so that libraries use another call. A filter cannot read the
/// arguments of the first two, and what the third holds would not be counted.
const UNKNOWN: &[c_long] = &[SYS_clone3, SYS_openat2, SYS_memfd_create];

/// These change any file that the user owns. Linkers and scripts need them to succeed, so they do nothing.
const IGNORED: &[&[c_long]] = &[
    &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat],
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr],
    &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr],
    #[cfg(target_arch = "x86_64")]
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
];

/// The first call that these lists have not been held against: `fchmodat2`, of Linux 6.6.
const FIRST_UNSEEN: u32 = 452;

#[derive(Clone, Copy, PartialEq)]
pub enum Signals {
    /// From Linux 6.12, which lets them reach the program's own processes only.
    ScopedByLandlock,
    OnlyToItself,
}

/// A call is refused if one of its arguments, by position, compares so with the value.
type Condition = (c_long, u8, SeccompCmpOp, c_int);

pub fn refuse_in_launcher() -> io::Result<()> {
    const SOCKET_TYPE: u64 = 0xf;
    let truncating_to_read = || MaskedEq((O_ACCMODE | O_TRUNC) as u64);
    let conditions = [
        // A pair of datagram sockets can send to any address.
        (SYS_socketpair, 1, MaskedEq(SOCKET_TYPE), SOCK_DGRAM),
        (SYS_socketpair, 1, MaskedEq(SOCKET_TYPE), SOCK_RAW),
        (SYS_socketpair, 0, Ne, AF_UNIX),
        (SYS_clone, 0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER),
        (SYS_openat, 2, truncating_to_read(), O_TRUNC),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, 1, truncating_to_read(), O_TRUNC),
        // 0 stands for the caller.
        (SYS_prlimit64, 0, Ne, 0),
        (SYS_sched_setaffinity, 0, Ne, 0),
        (SYS_sched_setscheduler, 0, Ne, 0),
        (SYS_sched_setparam, 0, Ne, 0),
        (SYS_sched_setattr, 0, Ne, 0),
    ];
    answer(EPERM, &REFUSED.concat(), &conditions)?;
    answer(ENOSYS, UNKNOWN, &[])?;
    answer(0, &IGNORED.concat(), &[])?;
    // It can take room beyond the limit on a file's size.
    answer(EOPNOTSUPP, &[SYS_fallocate], &[])?;
    refuse_unseen()
}

pub fn refuse_in_program(signals: Signals) -> io::Result<()> {
    // While all its processes stay in one group, one signal ends them however fast they multiply.
    let calls = [SYS_setpgid, SYS_setsid];
    let mut conditions = Vec::new();
    if signals == Signals::OnlyToItself {
        const F_SETOWN_EX: c_int = 15;
        const FIOSETOWN: c_int = 0x8901;
        const SIOCSPGRP: c_int = 0x8902;
        let own = rustix::process::getpid().as_raw_pid();
        let sending = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        conditions.extend(sending.map(|call| (call, 0, Ne, own)));
        // The owner of a file is sent a signal when it is ready.
        conditions.extend(
            [F_SETOWN, F_SETOWN_EX].map(|command| (SYS_fcntl, 1, SeccompCmpOp::Eq, command)),
        );
        conditions.extend(
            [FIOSETOWN, SIOCSPGRP].map(|command| (SYS_ioctl, 1, SeccompCmpOp::Eq, command)),
        );
    }
    answer(EPERM, &calls, &conditions)
}

/// From now on, `calls` and those that meet one of the `conditions` only return `error`.
fn answer(error: c_int, calls: &[c_long], conditions: &[Condition]) -> io::Result<()> {
    let install = || -> seccompiler::Result<()> {
        let mut rules: BTreeMap<_, _> = calls.iter().map(|&call| (call, Vec::new())).collect();
        for (call, argument, comparison, value) in conditions.iter().cloned() {
            let condition =
                SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)?;
            rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        }
        let (refusal, arch) = (SeccompAction::Errno(error as u32), env::consts::ARCH.try_into()?);
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, arch)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    install().map_err(io::Error::other)
}

/// Newer calls, and the x32 spelling of every call. seccompiler has no rule for a range.
fn refuse_unseen() -> io::Result<()> {
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let filter = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNSEEN, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0),
    ];
    seccompiler::apply_filter(&filter).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use rustix::io::Errno;
    use rustix::process::{Pid, getpid, test_kill_process};

    use super::*;

    #[test]
    fn without_landlocks_help_a_signal_reaches_only_the_sender() {
        let mut other = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        let pid = Pid::from_child(&other);
        let filtered = std::thread::spawn(move || {
            refuse_in_program(Signals::OnlyToItself).unwrap();
            [getpid(), pid].map(test_kill_process)
        });
        let (filtered, unfiltered) = (filtered.join().unwrap(), test_kill_process(pid));
        other.kill().and_then(|()| other.wait()).unwrap();
        assert_eq!((filtered, unfiltered), ([Ok(()), Err(Errno::PERM)], Ok(())));
    }
}
