//! A move of lanes downwards, by a count that is known only at run time.
//!
//! With four lanes, a shift by 1 of `[a b c d]` under `[e f g h]` gives `[b c d e]`.

use fearless_simd::prelude::*;

/// The bytes within which every instruction set can shuffle freely.
const BLOCK: u8 = 16;

pub struct Shift<S: Simd, V: SimdInt<S>> {
    /// For each byte of the result, the byte that it is taken from.
    order: V::ByteVector,
    /// The low bytes of each block. They leave it, and the next block's take their place.
    leaving: <V::ByteVector as SimdBase<S>>::Mask,
}

impl<S: Simd, V: SimdInt<S>> Shift<S, V> {
    /// Only AVX-512 shuffles two whole vectors at once. The others shuffle within blocks.
    const WHOLE: bool = V::ByteVector::LEN == 64;
    /// The longest shift: a lane can come from the next vector, or the next block, and no further.
    pub const MOST: usize =
        if Self::WHOLE { V::LEN } else { BLOCK as usize / size_of::<V::Element>() };

    #[inline(always)]
    pub fn by(simd: S, lanes: usize) -> Self {
        debug_assert!(lanes <= Self::MOST);
        let bytes = (lanes * size_of::<V::Element>()) as u8;
        let own =
            V::ByteVector::from_fn(
                simd,
                |at| if Self::WHOLE { at as u8 } else { at as u8 % BLOCK },
            );
        let order = own + bytes;
        let rotation = order.simd_ge(BLOCK).select(order - BLOCK, order);
        Shift { order: if Self::WHOLE { order } else { rotation }, leaving: own.simd_lt(bytes) }
    }

    /// Moves the lanes of `vector` down, and fills its top with the low lanes of `above`.
    #[inline(always)]
    pub fn apply(&self, vector: V, above: V) -> V {
        if Self::WHOLE {
            return vector.concat_swizzle_dyn(above, self.order);
        }
        // In the example, `[a b c d]` becomes `[e b c d]`, which is then rotated.
        let next_blocks = vector.to_bytes().slide::<{ BLOCK as usize }>(above.to_bytes());
        let replaced = self.leaving.select(next_blocks, vector.to_bytes());
        V::from_bytes(replaced.swizzle_dyn_within_blocks(self.order))
    }
}
