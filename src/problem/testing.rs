//! The checks that every problem must pass.

use super::Problem;
use super::reader::CaseReader;
use super::registry::Problems;
use crate::support::{isa::Isa, rng::Rng};
use crate::text::{clean::Text, numbers::Numbers};

pub fn text<P: Problem>(case: &P::Case) -> String {
    let mut text = String::new();
    P::write(case, &mut text);
    text
}

/// `count` cases of up to `size`, of every shape in turn.
pub fn cases<P: Problem>(count: usize, size: usize) -> impl Iterator<Item = P::Case> {
    let mut rng = Rng::new(count as u64, size as u64);
    P::SHAPES.iter().cycle().take(count).map(move |shape| {
        let size = 1 + rng.below(size);
        (shape.make)(&mut rng, size)
    })
}

/// Holds the kernel to `oracle` on every instruction set, in a workspace that is never cleaned.
pub fn assert_kernel_equals<P: Problem>(
    oracle: impl Fn(&P::Case) -> i64,
    cases: impl IntoIterator<Item = P::Case>,
) {
    let (mut workspace, isas) = (P::Workspace::default(), Isa::available());
    for case in cases {
        let wanted = oracle(&case);
        for &isa in &isas {
            assert_eq!(
                P::solve(&case, &mut workspace, isa),
                wanted,
                "{isa}:\n{}",
                text::<P>(&case)
            );
        }
    }
}

fn within_limits<P: Problem>(case: &P::Case) -> bool {
    let limits = P::limits(case);
    limits.iter().all(|limit| {
        limit.allowed.contains(limit.found.start()) && limit.allowed.contains(limit.found.end())
    })
}

/// Solving, generating, writing, reading, shrinking and explaining all agree.
pub fn assert_sound<P: Problem>() {
    assert!(!P::SHAPES.is_empty(), "the problem needs a shape to draw cases from");
    assert_kernel_equals::<P>(P::solve_plainly, cases::<P>(100, 12));
    let kind = Problems::default().with::<P>().all()[0];
    let mut scratch = Numbers::new(Text::default(), Isa::default());
    for case in cases::<P>(100, 12).chain(cases::<P>(P::SHAPES.len(), P::JUDGE_SIZE)) {
        let written = text::<P>(&case);
        let file = format!("{}{written}", if P::COUNTED { "1\n" } else { "" });
        let mut reader =
            CaseReader::open(Text::from_lines(file.as_bytes()), &[kind], Isa::default()).unwrap();
        assert_eq!(reader.next().unwrap().unwrap().text(), file);

        let (row, mut from_row) = (P::write_row(&case), kind.no_cases());
        from_row.read_row(&|column| row[column].as_bytes(), &mut scratch).unwrap();
        assert_eq!(from_row.text(), file);

        assert_eq!(P::explain(&case).unwrap().score, P::solve_plainly(&case), "{written}");
        assert!(within_limits::<P>(&case), "{written}");
        assert!(P::shrink(&case).take(200).all(|small| within_limits::<P>(&small)), "{written}");
        let shrunk = std::iter::successors(Some(case), |case| P::shrink(case).next());
        assert!(shrunk.take(1000).count() < 1000, "shrinking does not end:\n{written}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Shape;
    use crate::text::fault::Fault;

    struct OnlyKernel;

    impl Problem for OnlyKernel {
        const NAME: &'static str = "only-kernel";
        const COUNTED: bool = false;
        const JUDGE_SIZE: usize = 1;
        const MAX_SIZE: usize = 1;
        const SHAPES: &'static [Shape<i64>] = &[Shape { name: "one", about: "", make: |_, _| 1 }];
        type Case = i64;
        type Workspace = ();

        fn read(numbers: &mut Numbers) -> Result<i64, Fault> {
            numbers.integer(0..=9, "a digit")
        }
        fn write(case: &i64, out: &mut String) {
            out.push_str(&format!("{case}\n"));
        }
        fn size(_: &i64) -> usize {
            1
        }
        fn solve(case: &i64, _: &mut (), _: Isa) -> i64 {
            *case
        }
    }

    #[test]
    #[should_panic(expected = "needs a solve_plainly")]
    fn a_kernel_is_never_compared_with_itself() {
        assert_sound::<OnlyKernel>();
    }
}
