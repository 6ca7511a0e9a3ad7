//! Parsing, each kernel beside its plain DP, whole batches, and a package.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use dpbatch::{Batch, Easy2048, Fault, Isa, Numbers, Problem, Problems, Rng, Snake};

/// Enough different cases that the CPU cannot learn their branches.
const CASES: u64 = 512;

fn dpbatch(folder: &Path, arguments: &str) {
    shell(folder, env!("CARGO_BIN_EXE_dpbatch"), &format!("{arguments} -q"));
}

fn shell(folder: &Path, program: &str, arguments: &str) {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(folder);
    let output = command.env("DPBATCH_CACHE", folder.join("cache")).output().unwrap();
    assert!(output.status.success(), "{program} {arguments}: {output:?}");
}

/// The time for one case of each shape, by the kernel on each instruction set and by the plain DP.
fn kernel<P: Problem>(criterion: &mut Criterion) {
    for shape in P::SHAPES {
        let cases: Vec<P::Case> =
            (0..CASES).map(|at| (shape.make)(&mut Rng::new(1, at), P::JUDGE_SIZE)).collect();
        let mut group = criterion.benchmark_group(format!("{}/{}", P::NAME, shape.name));
        let (mut endless, mut workspace) = (cases.iter().cycle(), P::Workspace::default());
        for isa in Isa::available().into_iter().take(2) {
            group.bench_function(isa.to_string(), |timer| {
                timer.iter(|| P::solve(endless.next().unwrap(), &mut workspace, isa))
            });
        }
        group.bench_function("plain", |timer| {
            timer.iter(|| P::solve_plainly(endless.next().unwrap()))
        });
    }
}

/// Reads as `P` does and solves nothing, which leaves the cost of parsing.
struct Parsed<P>(P);

impl<P: Problem> Problem for Parsed<P> {
    const NAME: &'static str = P::NAME;
    const COUNTED: bool = P::COUNTED;
    const JUDGE_SIZE: usize = P::JUDGE_SIZE;
    const MAX_SIZE: usize = P::MAX_SIZE;
    type Case = P::Case;
    type Workspace = ();

    fn read(numbers: &mut Numbers) -> Result<P::Case, Fault> {
        P::read(numbers)
    }

    fn write(case: &P::Case, out: &mut String) {
        P::write(case, out);
    }

    fn size(case: &P::Case) -> usize {
        P::size(case)
    }

    fn solve(case: &P::Case, _: &mut (), _: Isa) -> i64 {
        black_box(case);
        0
    }
}

fn parsing(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("parse");
    for (name, recipe) in
        [("roads", "easy2048 --cases 4000"), ("board", "snake --files 1 --size 5000")]
    {
        dpbatch(folder.path(), &format!("gen {recipe} --out {name}"));
        let path = folder.path().join(name).join("1.in");
        let problems = Problems::default().with::<Parsed<Easy2048>>().with::<Parsed<Snake>>();
        let batch = Batch::new([&path]).problems(problems).threads(NonZeroUsize::MIN);
        group.throughput(Throughput::Bytes(path.metadata().unwrap().len()));
        group.bench_function(name, |timer| {
            timer.iter(|| assert_eq!(batch.solve(|_| {}).unwrap().failed(), 0))
        });
    }
}

/// Whole processes on one large file and on one large table.
fn batches(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    dpbatch(folder, "gen easy2048 --cases 400000 --shape short --out short");
    dpbatch(folder, "gen easy2048 --cases 400000 --shape short --out rows.csv");
    dpbatch(folder, "gen easy2048 --cases 12000 --shape uniform --out long");
    let mut group = criterion.benchmark_group("batch");
    group.sampling_mode(SamplingMode::Flat);
    for arguments in ["short/1.in", "rows.csv", "long/1.in -j 1", "long/1.in -j 2"] {
        group.bench_function(format!("solve {arguments}"), |timer| {
            timer.iter(|| dpbatch(folder, &format!("solve {arguments}")))
        });
    }
}

/// Whole processes on many tiny files, at two sizes to show how the time grows.
fn tiny_files(criterion: &mut Criterion) {
    for count in [2_000, 20_000] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        for out in ["tests", "tests.zip"] {
            dpbatch(folder, &format!("gen easy2048 --files {count} --shape short --out {out}"));
        }
        let mut group = criterion.benchmark_group(format!("{count} files"));
        group.sampling_mode(SamplingMode::Flat);
        for arguments in ["solve tests", "solve tests.zip", "check tests", "check tests.zip"] {
            group.bench_function(arguments, |timer| timer.iter(|| dpbatch(folder, arguments)));
        }
        if cfg!(unix) {
            // Each round has a folder of its own: ext4 is slow to reuse what was just deleted.
            let fresh_copy = |extension: &str| -> io::Result<_> {
                let copy = tempfile::tempdir_in(folder)?.keep();
                fs::create_dir(copy.join("from"))?;
                for name in (1..=count).map(|number| format!("{number}.{extension}")) {
                    fs::hard_link(folder.join("tests").join(&name), copy.join("from").join(name))?;
                }
                shell(folder, "sync", "");
                Ok(copy)
            };
            group.bench_function("regen", |timer| {
                timer.iter_batched(
                    || fresh_copy("in").unwrap(),
                    |copy| dpbatch(&copy, "regen from"),
                    BatchSize::PerIteration,
                );
            });
            group.bench_function("cp -r and sync", |timer| {
                let copy_and_sync = |copy: std::path::PathBuf| {
                    [shell(&copy, "cp", "-r from to"), shell(&copy, "sync", "")]
                };
                timer.iter_batched(
                    || fresh_copy("out").unwrap(),
                    copy_and_sync,
                    BatchSize::PerIteration,
                );
            });
        }
    }
}

/// Whole processes on `examples/divisors`, whose programs need only Rust.
fn package(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/divisors");
    let mut copy = Command::new(env!("CARGO_BIN_EXE_dpbatch"));
    copy.arg("regen").arg(example).args(["--out", "divisors", "-q"]).current_dir(folder);
    assert!(copy.env("DPBATCH_CACHE", folder.join("cache")).status().unwrap().success());
    let solution = folder.join("divisors/submissions/accepted/pairs.rs");
    let source = fs::read_to_string(&solution).unwrap();

    let mut group = criterion.benchmark_group("verify");
    group.sampling_mode(SamplingMode::Flat);
    let verify = |()| dpbatch(folder, "verify divisors -j 2");
    group.bench_function("empty cache", |timer| {
        let clean = || shell(folder, env!("CARGO_BIN_EXE_dpbatch"), "cache clean");
        timer.iter_batched(clean, verify, BatchSize::PerIteration);
    });
    let mut edits = 0;
    group.bench_function("one solution edited", |timer| {
        // A comment would leave the program the same, and nothing would be run.
        let edit = || {
            edits += 1;
            fs::write(&solution, format!("{source}#[used] static EDIT: u64 = {edits};")).unwrap();
        };
        timer.iter_batched(edit, verify, BatchSize::PerIteration);
    });
    group.bench_function("unchanged", |timer| timer.iter(|| verify(())));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = parsing, kernel::<Easy2048>, kernel::<Snake>, batches, tiny_files, package
}
criterion_main!(benches);
