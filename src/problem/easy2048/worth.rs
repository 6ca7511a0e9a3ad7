//! What a run scores, in the kernel's halved units: treasures are 1, 2, 4 and 8.
//!
//! | `n`           | 1 | 2 | 3 |  4 |  5 |  6 |  7 |  8 | 16 |  24 |  32 |
//! |---------------|--:|--:|--:|---:|---:|---:|---:|---:|---:|----:|----:|
//! | `worth(n)`    | 1 | 4 | 5 | 12 | 13 | 16 | 17 | 32 | 80 | 112 | 192 |
//! | `discount(n)` | 0 | 2 |   |  8 |    |    |    | 24 |    |     |     |
//!
//! The treasures 4 2 2 make the run 8, and score `worth(8)` − 8 − 2 − 2 = 20. By the rules that is
//! 4 + 2 + 2 for taking them, and 4 + 8 for the two merges.
//!
//! A carry only adds a merge, so `worth(a + b) ≥ worth(a) + worth(b)`, with equality if `a` and
//! `b` have no bit in common.

/// What a run scores if it is built from ones: a tile of 2^k has been scored at k + 1 sizes.
pub const fn worth(mut run: usize) -> i32 {
    let mut total = 0;
    while run != 0 {
        let bit = run.trailing_zeros();
        total += (bit + 1) << bit;
        run &= run - 1;
    }
    total as i32
}

/// The merges that a treasure forgoes by arriving whole.
pub const fn discount(value: usize) -> i32 {
    worth(value) - value as i32
}

/// What `count` eights score as a run of their own. Each adds at least 32 − 24 = 8.
pub const fn worth_of_eights(count: usize) -> i32 {
    worth(8 * count) - discount(8) * count as i32
}

/// [`worth_of_eights`] for each lane of the widest vector, which has 32.
pub const WORTH_OF_FEW_EIGHTS: [i32; 32] = {
    let (mut table, mut count) = ([0; 32], 0);
    while count < table.len() {
        table[count] = worth_of_eights(count);
        count += 1;
    }
    table
};
