//! Each promise of confinement, tried by a program on things that the test has set up.
//!
//! An attempt is also made with `--unconfined`, to show that it would otherwise succeed.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::problem::*;
use crate::sandbox::*;

/// One problem, `p`, whose answer is 1, and a home folder with a secret.
fn classroom() -> Sandbox {
    let sandbox = Sandbox::with(&[("home/secret", "1\n"), ("class/other/kept.txt", "1\n")]);
    sandbox.legacy("p", "limits: {output: 1}").tests("secret/1");
    sandbox
}

impl Sandbox {
    fn verdict_of(&self, file: &str, source: &str, options: &str) -> String {
        let _ = fs::remove_dir_all(self.path("class/me"));
        self.write(
            format!("class/me/{file}"),
            source.replace("ROOT", self.path("").to_str().unwrap()),
        );
        let mut command = self.command(&format!("grade p --submissions class {options}"));
        command.env("HOME", self.path("home")).env("TOKEN", "1");
        let ran = Ran::from(command.output().unwrap()).exits(0);
        ran.column(2)[0].to_owned()
    }

    /// `attempt` is a shell command that fails if it is refused.
    #[track_caller]
    fn refuses(&self, attempt: &str) {
        let script = format!("if {{ {attempt}; }} >&2; then echo 1; else echo refused; fi");
        let verdicts =
            ["", "--unconfined"].map(|options| self.verdict_of("p.sh", &script, options));
        assert_eq!(verdicts, ["wrong-answer", "accepted"], "{attempt}");
    }

    /// `attempt` is a C expression that is true if it succeeds.
    #[track_caller]
    fn refuses_in_c(&self, attempt: &str) {
        let headers = "stdio fcntl unistd signal sys/ptrace sys/resource sys/socket sys/un sys/shm";
        let includes: String =
            headers.split(' ').map(|own| format!("#include <{own}.h>\n")).collect();
        let source = format!(
            "#define _GNU_SOURCE\n{includes}int main() {{ printf(\"%d\", !!({attempt})); }}"
        );
        let verdicts = ["", "--unconfined"].map(|options| self.verdict_of("p.c", &source, options));
        assert_eq!(verdicts, ["wrong-answer", "accepted"], "{attempt}");
    }
}

#[test]
fn it_reads_no_test_answer_contestant_cache_or_home() {
    let sandbox = classroom();
    for path in ["p/data/secret/1.in", "p/data/secret/1.ans", "class/other/kept.txt", "home/secret"]
    {
        sandbox.refuses(&format!("cat ROOT/{path}"));
    }
    sandbox.refuses("ls ROOT/p/data/secret");
    sandbox.refuses("ln ROOT/p/data/secret/1.ans here");
    sandbox.refuses(&format!("cat {}/by-content/size", sandbox.cache().display()));
    sandbox.refuses("ls ../..");
    sandbox.refuses("cat /proc/$PPID/environ");
    sandbox.refuses("[ -n \"$TOKEN\" ]");
}

#[test]
fn it_gets_no_file_that_dpbatch_was_started_with() {
    let sandbox = classroom();
    sandbox.write("class/me/p.sh", "cat <&7");
    for (options, verdict) in [("", "runtime-error"), ("--unconfined", "accepted")] {
        let script = format!("exec \"$0\" grade p --submissions class {options} 7< home/secret");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dpbatch")]).current_dir(sandbox.path(""));
        let ran = Ran::from(shell.env("DPBATCH_CACHE", sandbox.cache()).output().unwrap());
        assert_eq!(ran.column(2)[0], verdict);
    }
}

#[test]
fn a_compiler_reads_none_of_them_either() {
    if !has_tool("gcc") {
        return;
    }
    let source = "#include <stdio.h>\nint main() { printf(\"%d\",\n#include \"ROOT/p/data/secret/1.ans\"\n); }";
    let sandbox = classroom();
    let verdicts = ["", "--unconfined"].map(|options| sandbox.verdict_of("p.c", source, options));
    assert_eq!(verdicts, ["compile-error", "accepted"]);
    // The flag opens the folder that the tests lie in, and not the tests.
    sandbox.run_with(("CFLAGS", "-I."), "grade p --submissions class").says("compile-error");
}

#[test]
fn it_changes_nothing_outside_its_own_folder() {
    let sandbox = classroom();
    let script = "cd ROOT/home; echo 2 > secret; truncate -s 0 secret; chmod 0 secret; \
        touch -d 2001-01-01 secret; mv secret gone; rm -f secret; mkdir new; echo 1";
    let before = sandbox.path("home/secret").metadata().unwrap();
    assert_eq!(sandbox.verdict_of("p.sh", script, ""), "accepted");
    let after = sandbox.path("home/secret").metadata().unwrap();
    assert_eq!(after.permissions().mode(), before.permissions().mode());
    assert_eq!(after.modified().unwrap(), before.modified().unwrap());
    assert_eq!(fs::read_dir(sandbox.path("home")).unwrap().count(), 1);
    assert_eq!(sandbox.read("home/secret"), "1\n");
    sandbox.refuses("echo '# more' >> $0");
    sandbox.refuses("echo 2 > ../left");

    let at_home =
        "mkdir a; cat /dev/stdin > a/b; cp a/b $(mktemp) && cp a/b ~/c 2> /dev/null; cat c";
    assert_eq!(sandbox.verdict_of("p.sh", at_home, ""), "accepted");
}

#[test]
fn an_output_that_is_a_link_is_not_followed() {
    let sandbox = classroom();
    assert_eq!(sandbox.verdict_of("p.sh", "cp p.in p.out", "--file-io p"), "accepted");
    let linking = "ln -s ROOT/p/data/secret/1.ans p.out";
    assert_eq!(sandbox.verdict_of("p.sh", linking, "--file-io p"), "wrong-answer");
}

#[test]
fn it_has_no_network() {
    let sandbox = classroom();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    sandbox.refuses(&format!("echo > /dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port()));
    sandbox.refuses(&format!("echo > /dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port()));
    if has_tool("gcc") {
        let _listener = UnixListener::bind(sandbox.path("socket")).unwrap();
        let address = "(struct sockaddr *)&(struct sockaddr_un){AF_UNIX, \"ROOT/socket\"}, sizeof(struct sockaddr_un)";
        sandbox.refuses_in_c(&format!("!connect(socket(AF_UNIX, SOCK_STREAM, 0), {address})"));
        sandbox.refuses_in_c("!socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){0})");
    }
}

#[test]
fn it_cannot_signal_trace_or_limit_another_process() {
    let sandbox = classroom();
    let mut other = Command::new("sleep").arg("600").spawn().unwrap();
    let pid = other.id();
    sandbox.refuses(&format!("kill -CONT {pid}"));
    sandbox.refuses("kill -CONT $PPID");
    if has_tool("gcc") {
        sandbox.refuses_in_c(&format!("!prlimit({pid}, RLIMIT_CORE, &(struct rlimit){{0, 0}}, 0)"));
        // Its own child, since some systems let no program trace any other.
        sandbox.refuses_in_c(
            "({ int own = fork(); if (!own) pause(); !ptrace(PTRACE_SEIZE, own, 0, 0); })",
        );
        sandbox.refuses_in_c("!shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, 0)");
        sandbox.refuses_in_c("({ int own = fork(); if (!own) pause(); !setpgid(own, own); })");
    }
    other.kill().and_then(|()| other.wait()).unwrap();
}

#[test]
fn its_processes_and_its_bytes_are_bounded() {
    let sandbox = classroom();
    let sleepers = |count| format!("for i in $(seq {count}); do sleep 60 & done; sleep 1; echo 1");
    assert_eq!(sandbox.verdict_of("p.sh", &sleepers(20), ""), "accepted");
    assert_eq!(sandbox.verdict_of("p.sh", &sleepers(100), ""), "runtime-error");
    let files =
        |count| format!("for i in $(seq {count}); do head -c 10M /dev/zero > $i; done; echo 1");
    assert_eq!(sandbox.verdict_of("p.sh", &files(2), ""), "accepted");
    assert_eq!(sandbox.verdict_of("p.sh", &files(8), ""), "output-limit");
    assert_eq!(sandbox.verdict_of("p.sh", "exec head -c 80M /dev/zero > one", ""), "output-limit");
}

#[test]
fn a_toolchain_under_the_home_folder_works_and_the_rest_of_it_stays_closed() {
    let sandbox = classroom();
    sandbox.write("home/kit/lib/one", "1\n");
    sandbox.package("home/kit").executable("bin/show", "cat $(dirname $0)/../$(cat $1)");
    let table = "[path]\nextensions = ['path']\nrun = 'home/kit/bin/show {main}'";
    sandbox.write("l.toml", table);
    assert_eq!(sandbox.verdict_of("p.path", "lib/one", "--languages l.toml"), "accepted");
    assert_eq!(sandbox.verdict_of("p.path", "../secret", "--languages l.toml"), "runtime-error");
}

#[test]
fn every_language_works_inside() {
    let sandbox = classroom();
    for (tool, extension, source) in [
        ("gcc", "c", "#include <stdio.h>\nint main() { putchar(getchar()); }"),
        (
            "g++",
            "cpp",
            "#include <thread>\n#include <cstdio>\nint main() { std::thread([] { putchar(getchar()); }).join(); }",
        ),
        (
            "rustc",
            "rs",
            "fn main() { std::io::copy(&mut std::io::stdin(), &mut std::io::stdout()).unwrap(); }",
        ),
        ("python3", "py", "import fractions, random\nprint(fractions.Fraction(input()))"),
        (
            "javac",
            "java",
            "public class Main { public static void main(String[] a) { System.out.println(new java.util.Scanner(System.in).nextInt()); } }",
        ),
        ("kotlinc", "kt", "fun main(a: Array<String>) { println(readLine()) }"),
        (
            "go",
            "go",
            "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(n) }",
        ),
        ("node", "js", "console.log(require('fs').readFileSync('/dev/stdin', 'utf8'))"),
        ("fpc", "pas", "var n: integer; begin readln(n); writeln(n) end."),
    ] {
        if has_tool(tool) {
            sandbox.write(format!("all/{extension}/p.{extension}"), source);
        }
    }
    let ran = sandbox.run("grade p --submissions all --report r.json").exits(0);
    assert!(ran.column(2).iter().all(|own| *own == "accepted"), "{}", sandbox.read("r.json"));
}

#[test]
fn a_packages_programs_are_confined_and_the_users_own_are_not() {
    let sandbox = classroom();
    let peek = format!("cat {}", sandbox.path("home/secret").display());
    let problem = sandbox.legacy("p", "validation: custom").solution("accepted/peeks", &peek);
    problem.legacy_checker(&format!("{peek} && exit 1; cat $1 > /dev/null || exit 1\n{CHECKER}"));
    problem.file("input_validators/number.sh", &format!("{peek} && exit 43; exit 42"));
    problem.verify("").grades(&["peeks runtime-error unmet"]).says("1 input valid");
    problem.check(&peek, "").exits(0);
    problem.check(&peek, "--unconfined").judges(&["checker-failed"]);
    sandbox.run("validate p").exits(0);
    sandbox.run("validate p --unconfined").exits(1);
}

#[test]
fn without_landlock_grade_refuses_and_verify_says_so_once() {
    let sandbox = classroom();
    sandbox.package("p").solved();
    sandbox.legacy("q", "").tests("secret/1").solved();
    sandbox.write("class/me/p.sh", RIGHT);
    let run = |arguments: &str| -> Ran {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let (absent, arch) = (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH);
        let filter =
            SeccompFilter::new(calls, SeccompAction::Allow, absent, arch.try_into().unwrap());
        let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
        let mut command = sandbox.command(arguments);
        // SAFETY: installing a filter makes two system calls, and allocates nothing unless it fails.
        unsafe {
            command
                .pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other))
        };
        command.output().unwrap().into()
    };
    run("grade p --submissions class").exits(2).prints("").says("Landlock").says("--unconfined");
    run("grade p --submissions class --unconfined").exits(0).says("me\tp\taccepted");
    assert_eq!(run("verify p q").exits(0).err.matches("not confined").count(), 1);
}
