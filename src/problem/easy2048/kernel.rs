use fearless_simd::{dispatch, prelude::*};

use crate::problem::lanes::{Buffer, Lane};
use crate::support::isa::Isa;

const PLANES: usize = 8;
/// Vectors in one column: the planes, then the score for arriving in plane 0.
const COLUMN: usize = PLANES + 1;

pub struct Workspace(Buffer);

impl Default for Workspace {
    fn default() -> Self {
        Workspace(Buffer::with_bytes(512 * COLUMN * size_of::<i32>()))
    }
}

/// Φ: what a run scores if it is built from ones.
const fn worth(mut run: u32) -> i32 {
    let mut total = 0;
    while run != 0 {
        let bit = run.trailing_zeros();
        total += (bit + 1) << bit;
        run &= run - 1;
    }
    total as i32
}

/// The merges that a value forgoes by arriving whole.
const fn discount(value: usize) -> i32 {
    worth(value as u32) - value as i32
}

pub fn solve(road: &[u8], workspace: &mut Workspace, isa: Isa) -> i64 {
    dispatch!(isa.0, simd => choose_lanes(simd, road, &mut workspace.0))
}

#[inline(always)]
fn choose_lanes<S: Simd>(simd: S, road: &[u8], buffer: &mut Buffer) -> i64 {
    let sum = road.iter().map(|&value| u32::from(value)).sum::<u32>() / 2;
    let halved = if fits_narrow_lanes(road) {
        best_score::<S, S::i16s>(simd, road, sum, buffer)
    } else {
        best_score::<S, S::i32s>(simd, road, sum, buffer)
    };
    2 * i64::from(halved)
}

#[inline(always)]
pub fn fits_narrow_lanes(road: &[u8]) -> bool {
    let sum = road.iter().map(|&value| u32::from(value)).sum::<u32>() / 2;
    sum < 2048 || bound(road, sum) <= i16::MAX_SCORE
}

#[inline(always)]
fn bound(road: &[u8], sum: u32) -> i64 {
    let count = |value: u8| road.iter().map(|&v| i32::from(v == 2 * value)).sum::<i32>();
    i64::from(
        worth(sum | 7) - discount(2) * count(2) - discount(4) * count(4) - discount(8) * count(8),
    )
}

#[inline(always)]
fn best_score<S: Simd, V>(simd: S, road: &[u8], sum: u32, buffer: &mut Buffer) -> i32
where
    V: SimdInt<S, Element: Lane>,
{
    let top = sum as usize / PLANES;
    let lanes = buffer.lanes::<V::Element>(top / V::LEN * COLUMN * V::LEN);
    let unreached = V::splat(simd, Lane::UNREACHED);
    let heights = V::from_fn(simd, |lane| Lane::cut((V::LEN - 1 - lane) as i32));
    let zero = V::splat(simd, Lane::cut(0));
    let bottom = heights.simd_eq(zero);
    let mut first = fresh_column(simd, heights, top);
    first[0] = bottom.select(zero, unreached);
    let mut runs = Runs { first, bottom, peak: zero, peaks: [i32::UNREACHED; PLANES] };
    let (mut seen, mut columns) = (0, 0);
    for &value in road {
        seen += usize::from(value);
        if seen >= (columns + 1) * V::LEN * PLANES * 2 {
            let column =
                fresh_column(simd, heights + V::Element::cut(((columns + 1) * V::LEN) as i32), top);
            for (vector, slot) in
                column.iter().zip(lanes[columns * COLUMN * V::LEN..].chunks_exact_mut(V::LEN))
            {
                vector.store_slice(slot);
            }
            columns += 1;
        }
        let live = &mut lanes[..columns * COLUMN * V::LEN];
        match value.trailing_zeros() {
            1 => runs.offer::<1>(simd, live),
            2 => runs.offer::<2>(simd, live),
            3 => runs.offer::<4>(simd, live),
            _ => runs.offer::<8>(simd, live),
        }
    }
    runs.best_ending_below::<PLANES>().max(runs.peak.reduce_max().into())
}

#[inline(always)]
fn fresh_column<S: Simd, V>(simd: S, heights: V, top: usize) -> [V; COLUMN]
where
    V: SimdInt<S, Element: Lane>,
{
    let zero = V::splat(simd, Lane::cut(0));
    let mut column = [V::splat(simd, Lane::UNREACHED); COLUMN];
    let arrival = ((heights & (zero - heights)) + V::Element::cut(1)) << 4;
    column[PLANES] = heights.simd_le(V::Element::cut(top as i32)).select(arrival, zero);
    column
}

struct Runs<S: Simd, V: SimdInt<S>> {
    first: [V; COLUMN],
    bottom: V::Mask,
    peak: V,
    peaks: [i32; PLANES],
}

impl<S: Simd, V: SimdInt<S, Element: Lane>> Runs<S, V> {
    #[inline(always)]
    fn best_ending_below<const VALUE: usize>(&self) -> i32 {
        let mut best = 0;
        for plane in 1..PLANES {
            if plane % VALUE != 0 {
                best = best.max(self.peaks[plane] + worth(plane as u32));
            }
        }
        best
    }

    #[inline(always)]
    fn offer<const VALUE: usize>(&mut self, simd: S, columns: &mut [V::Element]) {
        let restart = self.best_ending_below::<VALUE>();
        if VALUE < PLANES {
            self.peaks[0] = restart.max(self.peak.reduce_max().into());
            for step in (1..PLANES / VALUE).rev() {
                let plane = step * VALUE;
                self.peaks[plane] =
                    self.peaks[plane].max(self.peaks[plane - VALUE] - discount(VALUE));
            }
        }
        let mut joinable = self.first[0];
        if VALUE > 1 {
            joinable = self.bottom.select(V::splat(simd, Lane::cut(restart)), joinable);
        }
        let mut below = V::splat(simd, Lane::UNREACHED);
        advance::<S, V, VALUE>(&mut self.first, joinable, &mut below);
        self.peak = self.first[0];
        for lanes in columns.chunks_exact_mut(COLUMN * V::LEN) {
            let mut column = [below; COLUMN];
            for (plane, vector) in column.iter_mut().enumerate() {
                *vector = V::from_slice(simd, &lanes[plane * V::LEN..][..V::LEN]);
            }
            let joinable = column[0];
            advance::<S, V, VALUE>(&mut column, joinable, &mut below);
            self.peak = self.peak.max(column[0]);
            for step in 0..PLANES / VALUE {
                column[step * VALUE].store_slice(&mut lanes[step * VALUE * V::LEN..][..V::LEN]);
            }
        }
    }
}

#[inline(always)]
fn advance<S: Simd, V, const VALUE: usize>(column: &mut [V; COLUMN], joinable: V, below: &mut V)
where
    V: SimdInt<S, Element: Lane>,
{
    let discount = V::Element::cut(discount(VALUE));
    let mut moving = joinable;
    for step in 1..PLANES / VALUE {
        let stays = column[step * VALUE];
        column[step * VALUE] = stays.max(moving - discount);
        moving = stays;
    }
    column[0] = column[0].max(moving.slide::<1>(*below) + (column[PLANES] - discount));
    *below = moving;
}
