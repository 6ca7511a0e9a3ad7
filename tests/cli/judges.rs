//! Small packages of the other judges, for the problem of [`crate::problem`].

use crate::problem::*;
use crate::sandbox::*;

/// In the style of testlib. An answer with a plus sign gets half the credit.
pub const HALVING: &str = r#"read said < "$2"; read answer < "$3"
case $said in
    "$answer") echo "ok right" >&2;;
    "+$answer") echo "points 0.5" >&2; exit 7;;
    *) echo "wrong answer $said" >&2; exit 1;;
esac"#;
/// The same, for judges that take only C++.
pub const HALVING_CPP: &str = r#"#include <cstdio>
int main(int, char** files) {
    char first = 0; int said = -1, answer = -2;
    std::fscanf(std::fopen(files[2], "r"), "%c", &first);
    std::fscanf(std::fopen(files[2], "r"), "%d", &said);
    std::fscanf(std::fopen(files[3], "r"), "%d", &answer);
    if (said != answer) return std::fputs("wrong answer other", stderr), 1;
    if (first == '+') return std::fputs("points 0.5", stderr), 7;
    std::fputs("ok right", stderr);
}"#;
/// In the style of testlib. It says the number, and wants it back.
pub const INTERACTOR: &str = r#"read n < "$1"; echo $n; read said; echo "$said" > "$2"
[ "$said" = $n ] || { echo "wrong answer $said" >&2; exit 1; }
echo "ok right" >&2"#;
pub const BELOW_TEN: &str = r#"read n; [ "$n" -lt 10 ] || { echo "too great" >&2; exit 3; }"#;
pub const RIGHT_CPP: &str =
    "#include <cstdio>\nint main() { int n; std::scanf(\"%d\", &n); std::printf(\"%d\\n\", n); }";
/// A grader, and a solution that it can call.
pub const GRADER_CPP: &str = "#include <cstdio>\n#include \"same.h\"\n\
    int main() { int n; std::scanf(\"%d\", &n); std::printf(\"%d\\n\", same(n)); }";
pub const SAME_H: &str = "int same(int);";
pub const SAME_CPP: &str = "#include \"same.h\"\nint same(int n) { return n; }";

pub const AC: &str = "accepted";
pub const WA: &str = "wrong-answer";

pub fn half_on(pattern: &str) -> String {
    on(pattern, "echo +$n")
}

/// A right solution that takes this much CPU time, on any machine.
pub fn taking(seconds: f64) -> String {
    format!(
        "exec python3 -c 'import time\nwhile time.process_time() < {seconds}: pass\nprint(input())'"
    )
}

/// `problem.xml`, with these children of the testset and of the assets.
pub fn problem_xml(testset: &str, assets: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="p"><judging input-file="" output-file=""><testset name="tests">
<time-limit>60000</time-limit><memory-limit>268435456</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
{testset}</testset></judging>
<files><executables><executable><source path="files/gen.sh"/></executable></executables></files>
<assets>{assets}</assets></problem>"#
    )
}

/// An asset such as `<checker>`.
pub fn asset(element: &str, path: &str) -> String {
    format!(r#"<{element}><source path="{path}"/></{element}>"#)
}

/// Each is a tag, and a file in `solutions`.
pub fn tagged(solutions: &[(&str, &str)]) -> String {
    let one = |(tag, name): &(&str, &str)| {
        format!(r#"<solution tag="{tag}"><source path="solutions/{name}"/></solution>"#)
    };
    format!("<solutions>{}</solutions>", solutions.iter().map(one).collect::<String>())
}

/// The sample 1 for nothing, 2 and 3 for 30 together, and after those 4 for 20 and 5 for 50.
pub const POLYGON_GROUPS: &str = r#"<tests>
<test cmd="gen 1" group="s" points="0" sample="true"/>
<test cmd="gen 2" group="a" points="30"/><test cmd="gen 3" group="a" points="0"/>
<test cmd="gen 4" group="b" points="20"/><test cmd="gen 5" group="b" points="50"/></tests>
<groups><group name="s" points-policy="each-test"/>
<group name="a" points="30" points-policy="complete-group"/>
<group name="b" points-policy="each-test"><dependencies><dependency group="a"/></dependencies></group>
</groups>"#;

impl Sandbox {
    /// With the tests `1.in` to `COUNT.in`.
    pub fn hydro<'a>(&'a self, folder: &'a str, count: usize, yaml: &str) -> Problem<'a> {
        let config = format!("time: 60s\n{yaml}");
        self.package(folder).file("config.yaml", &config).numbered(1..=count, "#.in", "#.out")
    }

    pub fn uoj<'a>(&'a self, folder: &'a str, count: usize, conf: &str) -> Problem<'a> {
        let conf = format!("use_builtin_judger on\nn_tests {count}\ntime_limit 60\n{conf}\n");
        self.package(folder).file("problem.conf", &conf).numbered(
            1..=count,
            "input#.txt",
            "output#.txt",
        )
    }

    /// With a test for each subtask and score.
    pub fn luogu<'a>(&'a self, folder: &'a str, head: &str, tests: &[(u32, u32)]) -> Problem<'a> {
        let entry = |((id, score), number): (&(u32, u32), u32)| {
            format!("{number}.in:\n  timeLimit: 60000\n  score: {score}\n  subtaskId: {id}\n")
        };
        let config = format!("{head}\n{}", tests.iter().zip(1..).map(entry).collect::<String>());
        self.package(folder).file("config.yml", &config).numbered(1..=tests.len(), "#.in", "#.out")
    }

    /// Its tests are not built. Each line of `plan` is the number of one.
    pub fn cms<'a>(&'a self, folder: &'a str, yaml: &str, plan: &str) -> Problem<'a> {
        self.package(folder)
            .file("task.yaml", &format!("name: p\ntime_limit: 60\ninfile: ''\noutfile: ''\n{yaml}"))
            .file("gen/GEN", plan)
            .file("gen/generator.sh", "echo $1")
            .file("sol/solution.sh", RIGHT)
    }

    /// Its tests are not built. It has a generator `gen`, a validator and a main solution.
    pub fn polygon<'a>(&'a self, folder: &'a str, testset: &str, assets: &str) -> Problem<'a> {
        let validators = format!("<validators>{}</validators>", asset("validator", "files/val.sh"));
        let main = if assets.contains("<solutions>") {
            "".into()
        } else {
            tagged(&[("main", "right.sh")])
        };
        self.package(folder)
            .file("problem.xml", &problem_xml(testset, &format!("{assets}{validators}{main}")))
            .file("files/gen.sh", "echo $1")
            .file("files/val.sh", BELOW_TEN)
            .file("solutions/right.sh", RIGHT)
    }
}

impl Problem<'_> {
    /// A test for each of `numbers`, which takes the place of `#` in the names of its files.
    pub fn numbered(
        self,
        numbers: impl IntoIterator<Item = usize>,
        input: &str,
        answer: &str,
    ) -> Self {
        numbers.into_iter().map(|number| number.to_string()).fold(self, |problem, number| {
            let text = format!("{number}\n");
            problem
                .file(&input.replace('#', &number), &text)
                .file(&answer.replace('#', &number), &text)
        })
    }

    /// Checks a solution that prints each of `outputs` for the only test, and gives those that pass.
    pub fn taken<'o>(self, outputs: &[&'o str]) -> Vec<&'o str> {
        let is_taken = |output: &&str| {
            let ran = self.check(&format!("printf '{output}'"), "");
            assert!([[AC], [WA]].iter().any(|own| ran.column(2) == own), "{ran:#?}");
            ran.code == 0
        };
        outputs.iter().copied().filter(is_taken).collect()
    }

    /// `check` must refuse the package, with all the `words` in its error.
    #[track_caller]
    pub fn is_refused(self, words: &[&str]) {
        let ran = self.check(RIGHT, "").never_says("panicked");
        assert!(ran.code != 0 && words.iter().all(|word| ran.err.contains(word)), "{ran:#?}");
        assert!(!ran.column(2).contains(&AC), "{ran:#?}");
    }

    /// No verdict may be given, because of `key`.
    #[track_caller]
    pub fn is_not_run(self, key: &str) {
        let ran = self.check(RIGHT, "").says(key).says("not supported");
        assert!(ran.code != 0 && ran.column(2).iter().all(|own| *own == "not-run"), "{ran:#?}");
    }
}
