//! The time, memory and stack of a program and its children.

use crate::sandbox::*;

const MIB: u64 = 1 << 20;

#[test]
fn the_stack_may_take_all_of_the_memory_limit() {
    let sandbox = Sandbox::with(&[("1.in", ""), ("s.sh", "ulimit -s")]);
    let ran = sandbox.run("solve 1.in --exec 'sh s.sh' --memory-limit 512M").exits(0);
    assert_eq!(ran.out.trim(), (512 * 1024).to_string());
}

/// A program that fills 60 MiB, forks four children, and ends once each has done `child`.
fn forking(child: &str) -> Sandbox {
    let source = r#"extern "C" { fn fork() -> i32; fn wait(status: *mut i32) -> i32; }
        fn fill() -> Vec<u8> { std::hint::black_box(vec![1; 60 << 20]) }
        fn nap(ms: u64) { std::thread::sleep(std::time::Duration::from_millis(ms)) }
        fn main() {
            let _shared = fill();
            for _ in 0..4 {
                if unsafe { fork() } == 0 { CHILD; return; }
            }
            while unsafe { wait(&mut 0) } > 0 {}
            println!("34");
        }"#;
    Sandbox::with_road(&[("a.rs", &source.replace("CHILD", child))])
}

#[test]
fn pages_that_forks_share_count_once() {
    let sandbox = forking("nap(300)");
    sandbox.run("check t --exec a.rs --memory-limit 100M --report r.json").exits(0);
    let peak = sandbox.json("r.json")["cases"][0]["usage"]["memory_bytes"].as_u64().unwrap();
    assert!((60 * MIB..100 * MIB).contains(&peak), "{peak}");
}

#[test]
fn pages_that_forks_fill_for_themselves_add_up() {
    let sandbox = forking("let _own = fill(); nap(1_000_000)");
    sandbox.run("check t --exec a.rs --memory-limit 200M").judges(&["memory-limit"]);
}

#[test]
fn starting_a_subprocess_does_not_double_a_scripts_memory() {
    if !has_tool("python3") {
        return;
    }
    let script = "import subprocess\nheld = b'x' * (160 << 20)\n\
        for _ in range(50): subprocess.run(['true'])\nprint(34)";
    Sandbox::with_road(&[("a.py", script)]).run("check t --exec a.py --memory-limit 256M").exits(0);
}

#[test]
fn the_time_of_children_counts_even_if_nothing_waits_for_them() {
    // Ten children in turn, each of which uses 0.2 s.
    let source = r#"extern "C" {
            fn fork() -> i32;
            fn wait(status: *mut i32) -> i32;
            fn signal(number: i32, handler: usize) -> usize;
            fn clock() -> std::ffi::c_long;
        }
        const SIGCHLD: i32 = 17;
        const SIG_IGN: usize = 1;
        fn main() {
            unsafe {
                signal(SIGCHLD, SIG_IGN);
                for _ in 0..10 {
                    if fork() == 0 {
                        while clock() < 200_000 {}
                        return;
                    }
                    wait(&mut 0);
                }
            }
            println!("34");
        }"#;
    let sandbox = Sandbox::with_road(&[("a.rs", source)]);
    sandbox.run("check t --exec a.rs --time-limit 1m --report r.json").exits(0);
    // Such a child's time is known only up to the last look at it, so some of the 2 s is missed.
    let cpu_ns = sandbox.json("r.json")["cases"][0]["usage"]["cpu_ns"].as_u64().unwrap();
    assert!(cpu_ns > 1_000_000_000, "{cpu_ns}");
}
