//! The public API: a third problem in a batch, and solving without allocating.

#[path = "../examples/stairs.rs"]
mod stairs;

use std::fs;

use dpbatch::{Batch, Problems, Verdict};

#[test]
fn a_third_problem_is_detected_solved_and_checked_beside_the_others() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("1.in", "3\n10 15 20\n"),
        ("1.out", "15\n"),
        ("2.in", "2\n900000000000 800000000000\n"),
        ("2.out", "7\n"),
        ("3.in", "1\n4\n2 8 4 8\n"),
        ("3.out", "34\n"),
        ("4.in", "4\n1 1 1 x\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut records = Vec::new();
    let batch = Batch::new([folder.path()]).problems(Problems::builtin().with::<stairs::Stairs>());
    let summary = batch.check(|record| records.push(record.owned())).unwrap();

    let answers: Vec<String> =
        records.iter().flat_map(|record| &record.answer).map(ToString::to_string).collect();
    assert_eq!(answers, ["15", "800000000000", "34"]);
    let seen: Vec<_> = records
        .iter()
        .take(3)
        .map(|record| (record.problem.as_deref().unwrap(), record.verdict))
        .collect();
    assert_eq!(
        seen,
        [
            ("stairs", Verdict::Accepted),
            ("stairs", Verdict::WrongAnswer),
            ("easy2048", Verdict::Accepted)
        ]
    );
    assert_eq!(
        (records[3].verdict, summary.cases(), summary.failed()),
        (Verdict::InvalidInput, 4, 2)
    );
}

/// A new variant would break every such `match` in a user's program.
#[test]
fn a_match_on_the_ten_verdicts_is_exhaustive() {
    let passed = |verdict| match verdict {
        Verdict::Solved | Verdict::Accepted => true,
        Verdict::WrongAnswer
        | Verdict::NoExpected
        | Verdict::InvalidInput
        | Verdict::TimeLimit
        | Verdict::MemoryLimit
        | Verdict::OutputLimit
        | Verdict::RuntimeError
        | Verdict::CheckerFailed => false,
    };
    assert!(passed(Verdict::Accepted) && !passed(Verdict::CheckerFailed));
}

/// With MinGW a thread-local allocates, and the allocator would call itself.
#[cfg(not(all(windows, target_env = "gnu")))]
mod allocations {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::cell::Cell;

    use dpbatch::{Easy2048, Isa, Problem, Rng, Snake};

    thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

    struct Counting;

    // SAFETY: every call goes straight to the system's allocator.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            ALLOCATIONS.set(ALLOCATIONS.get() + 1);
            // SAFETY: the caller's promises are passed on.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
            // SAFETY: the caller's promises are passed on.
            unsafe { System.dealloc(pointer, layout) }
        }
    }

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    /// The allocations of a first and of a second pass over cases of every shape, in a new workspace.
    fn allocations<P: Problem>(size: usize) -> [u64; 2] {
        let cases: Vec<P::Case> =
            P::SHAPES.iter().map(|shape| (shape.make)(&mut Rng::new(1, 0), size)).collect();
        let (mut workspace, isas) = (P::Workspace::default(), Isa::available());
        [(); 2].map(|()| {
            let before = ALLOCATIONS.get();
            for (case, &isa) in
                cases.iter().flat_map(|case| isas.iter().map(move |isa| (case, isa)))
            {
                std::hint::black_box(P::solve(case, &mut workspace, isa));
            }
            ALLOCATIONS.get() - before
        })
    }

    #[test]
    fn a_workspace_is_ready_for_the_judges_size_and_grows_only_once_beyond() {
        assert_eq!(allocations::<Easy2048>(500), [0, 0]);
        assert_eq!(allocations::<Snake>(200), [0, 0]);
        assert!(matches!(allocations::<Easy2048>(3000), [(1..), 0]));
        assert!(matches!(allocations::<Snake>(500), [(1..), 0]));
    }
}
