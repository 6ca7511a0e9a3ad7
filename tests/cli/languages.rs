//! Building and running source files as judges do.

use crate::sandbox::*;

/// `source` must print the sum of two numbers. Building it must leave nothing beside it.
#[track_caller]
fn assert_adds(tool: &str, file: &str, source: &str) {
    if !has_tool(tool) {
        return;
    }
    let sandbox =
        Sandbox::with(&[("t/1.in", "1000000 7\n"), ("t/1.out", "1000007\n"), (file, source)]);
    sandbox.run(&format!("check t --exec '{file}'")).exits(0).says(&format!("Compiling {file}"));
    // Go keeps notes of its own in the folder for settings.
    let names = sandbox.names(".").into_iter().filter(|name| !name.starts_with("config/"));
    assert_eq!(names.collect::<Vec<_>>(), [file, "t/1.in", "t/1.out"]);
}

#[test]
fn c_has_the_maths_library_and_knows_that_it_is_judged() {
    let source = r#"#include <math.h>
        #include <stdio.h>
        int main(void) {
        #ifndef ONLINE_JUDGE
            freopen("local.txt", "r", stdin);
        #endif
            double a = 0, b = 0;
            scanf("%lf %lf", &a, &b);
            printf("%.0f\n", exp(log(a)) + b);
        }"#;
    assert_adds("gcc", "a.c", source);
}

#[test]
fn cpp_is_cpp20_and_knows_that_it_is_judged() {
    let source = r#"#include <bit>
        #include <cstdio>
        static_assert(std::popcount(7u) == 3 && ONLINE_JUDGE);
        int main() { int a, b; std::scanf("%d %d", &a, &b); std::printf("%d\n", a + b); }"#;
    assert_adds("g++", "a b.cpp", source);
}

#[test]
fn rust_recurses_deeply() {
    let source = r#"fn add(a: u32, b: u32) -> u32 {
            if a == 0 { b } else { std::hint::black_box(add(a - 1, b)) + 1 }
        }
        fn main() {
            let text = std::io::read_to_string(std::io::stdin()).unwrap();
            let (a, b) = text.trim().split_once(' ').unwrap();
            println!("{}", add(a.parse().unwrap(), b.parse().unwrap()));
        }"#;
    assert_adds("rustc", "1-a.rs", source);
}

#[test]
fn python_runs() {
    assert_adds("python3", "a.py", "print(sum(map(int, input().split())))");
}

#[test]
fn java_recurses_deeply_whatever_its_public_class_is_called() {
    let source = "// public class Decoy
        class Adder { static int add(int a, int b) { return a == 0 ? b : add(a - 1, b) + 1; } }
        public class Solution {
            public static void main(String[] args) {
                java.util.Scanner in = new java.util.Scanner(System.in);
                System.out.println(Adder.add(in.nextInt(), in.nextInt()));
            }
        }";
    assert_adds("javac", "my-try.java", source);
}

#[test]
fn kotlin_runs() {
    let source = r#"fun main() { println(readLine()!!.split(" ").map { it.toInt() }.sum()) }"#;
    assert_adds("kotlinc", "a.kt", source);
}

#[test]
fn go_runs() {
    let source = "package main\nimport \"fmt\"\n\
        func main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }";
    assert_adds("go", "a.go", source);
}

#[test]
fn javascript_recurses_deeply() {
    let source = "const add = (a, b) => a == 0 ? b : add(a - 1, b) + 1;
        console.log(add(...require('fs').readFileSync(0, 'utf8').split(' ').map(Number)));";
    assert_adds("node", "a.js", source);
}

#[test]
fn pascal_runs() {
    assert_adds("fpc", "a.pas", "var a, b: longint; begin readln(a, b); writeln(a + b) end.");
}

#[test]
fn shell_runs() {
    assert_adds("bash", "a.sh", "read a b; echo $((a + b))");
}

#[test]
fn a_java_class_path_works_from_the_private_folder() {
    if !has_tool("javac") {
        return;
    }
    let source = r#"public class Main { public static void main(String[] args) throws Exception {
        try (java.io.PrintWriter out = new java.io.PrintWriter("x.out")) { out.println(34); } } }"#;
    let sandbox = Sandbox::with_road(&[("Main.java", source)]);
    let mut javac = std::process::Command::new("javac");
    javac.args(["-d", "build", "Main.java"]).current_dir(sandbox.path(""));
    assert!(javac.status().unwrap().success());
    sandbox.run("check t --exec 'java -cp build Main' --file-io x").exits(0);
}

#[test]
fn the_users_flags_may_name_another_edition() {
    // Only the 2024 edition has chains of `let`.
    let source = r#"fn main() { if let Some(n) = Some(34) && n > 0 { println!("{n}") } }"#;
    let sandbox = Sandbox::with_road(&[("a.rs", source)]);
    sandbox.run_with(("RUSTFLAGS", "--edition=2024"), "check t --exec a.rs").exits(0);
}

#[test]
fn a_program_may_be_a_folder_of_sources() {
    let sandbox = Sandbox::with_road(&[
        ("sol/main.rs", r#"mod answer; fn main() { println!("{}", answer::IT) }"#),
        ("sol/answer.rs", "pub const IT: u8 = 34;"),
        ("sol/build.sh", "exit 1"),
    ]);
    sandbox.run("check t --exec sol").exits(0);
    sandbox.run("check t --exec t").exits(2).says("no source files");
}

#[test]
fn all_the_cpp_files_of_a_folder_are_linked() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with_road(&[
        (
            "sol/a.cpp",
            "#include <cstdio>\n#include \"b.h\"\nint main() { std::printf(\"%d\", it()); }",
        ),
        ("sol/b.h", "int it();"),
        ("sol/b.cc", "int it() { return 34; }"),
    ]);
    sandbox.run("check t --exec sol").exits(0);
}

#[test]
fn a_compiler_that_waits_for_ever_is_stopped() {
    if !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with_road(&[("s.c", "#include \"x.h\"\n")]);
    assert!(
        std::process::Command::new("mkfifo").arg(sandbox.path("x.h")).status().unwrap().success()
    );
    sandbox.run("check t --exec s.c").exits(2).says("the compiler did not finish");
}

#[test]
fn a_missing_toolchain_is_named_and_is_no_pass() {
    let sandbox = Sandbox::with_road(&[("a.cpp", "")]);
    let absent = ("CXX", "absent-compiler");
    sandbox.run_with(absent, "check t --exec a.cpp").exits(2).says("C++ needs absent-compiler");
    let ran = sandbox.run_with(absent, "check t --exec a.cpp --exec 'echo 34'");
    ran.exits(1).judges(&["not-run", "accepted"]).says("absent-compiler");
}

#[test]
fn a_file_of_languages_changes_ours_and_adds_others() {
    let changes = "[python]\ncompile = ''\nrun = 'tail -n 1 {main}'\n\
        [text]\nextensions = ['text']\ncompile = 'cp {main} {program}'\nrun = 'cat {program}'";
    let sandbox = Sandbox::with_road(&[("l.toml", changes), ("a.py", "!\n34"), ("a.text", "34")]);
    let check = "check t --exec a.py --exec a.text";
    sandbox.run(&format!("{check} --languages l.toml")).exits(0);
    sandbox.run_with(("DPBATCH_LANGUAGES", "l.toml"), check).exits(0);
    sandbox.write("config/dpbatch/languages.toml", changes);
    sandbox.run(check).exits(0);
}

#[test]
fn a_mistake_in_a_file_of_languages_is_placed() {
    let sandbox = Sandbox::with_road(&[("l.toml", "[cpp]\ncomplie = 'g++'")]);
    let ran = sandbox.run("check t --exec cat --languages l.toml").exits(2);
    ran.says("l.toml").says("line 2").says("complie");
}
