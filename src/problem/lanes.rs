//! What the kernels share: a lane type of either width, and aligned memory for it.

use bytemuck::Pod;

/// The integer in one lane of a vector.
pub trait Lane: Pod + Ord + Into<i32> {
    /// Marks a state that no play reaches. It can take a small loss without wrapping.
    const UNREACHED: Self;
    /// The highest score for which this width is exact. It keeps a state that grew from
    /// [`Lane::UNREACHED`] below zero, with a margin for the lanes that pad a vector.
    const MAX_SCORE: i64;

    /// `value`, cut to this width.
    fn cut(value: i32) -> Self;
}

impl Lane for i16 {
    const UNREACHED: i16 = i16::MIN + 32;
    const MAX_SCORE: i64 = 32_600;

    #[inline(always)]
    fn cut(value: i32) -> i16 {
        value as i16
    }
}

impl Lane for i32 {
    const UNREACHED: i32 = -(1 << 30);
    const MAX_SCORE: i64 = 1 << 29;

    #[inline(always)]
    fn cut(value: i32) -> i32 {
        value
    }
}

const CACHE_LINE: usize = 64;

/// A DP buffer that is reused from case to case, and only ever grows.
pub struct Buffer(Vec<u64>);

impl Buffer {
    pub fn with_bytes(bytes: usize) -> Self {
        Buffer(vec![0; (bytes + CACHE_LINE).div_ceil(8)])
    }

    /// `count` lanes that start on a cache line, holding whatever the last case left there.
    #[inline(always)]
    pub fn lanes<L: Lane>(&mut self, count: usize) -> &mut [L] {
        let bytes = count * size_of::<L>();
        if self.0.len() * 8 < bytes + CACHE_LINE {
            *self = Buffer::with_bytes(bytes);
        }
        let skip = self.0.as_ptr().addr().wrapping_neg() % CACHE_LINE / 8;
        &mut bytemuck::cast_slice_mut(&mut self.0[skip..])[..count]
    }
}

/// Repeats `body` for each of the values. Vectors in an array stay in registers only if every
/// index is a constant, which the compiler does not promise for a loop.
macro_rules! unroll {
    ($name:ident in [$($value:literal),*] $body:block) => {
        $({
            let $name: usize = std::convert::identity($value);
            $body
        })*
    };
}
pub(super) use unroll;
