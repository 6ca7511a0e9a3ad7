use fearless_simd::{dispatch, i32x16, mask32x16, prelude::*};

use super::{COLUMNS, Row, START_COLUMN, START_LENGTH};
use crate::problem::lanes::{Buffer, Lane};
use crate::support::isa::Isa;

macro_rules! unroll { ($n:ident in [$($v:expr),*] $b:block) => { $({ let $n: usize = $v; $b })* } }

const SWEEPS: usize = 15;

const fn sweep(left: usize, right: usize) -> usize {
    right * (right + 1) / 2 + left
}

/// For each column, the sweeps that hold it, as a bit set.
const HOLDING: [u16; COLUMNS] = {
    let mut sets = [0; COLUMNS];
    let mut i = 0;
    while i < 125 {
        let (left, column, right) = (i / 25, i / 5 % 5, i % 5);
        if left <= column && column <= right {
            sets[column] |= 1 << sweep(left, right);
        }
        i += 1;
    }
    sets
};

const MAXIMAL: [[u16; 32]; 16] = {
    let mut table = [[0; 32]; 16];
    let mut i = 0;
    while i < 512 {
        let (walls, bricks) = (i / 32, i % 32);
        let mut set = 0x7fff;
        let mut gap = 0;
        while gap < 4 {
            let (left, right) = (HOLDING[gap], HOLDING[gap + 1]);
            if walls >> gap & 1 == 1 {
                set &= !(left & right);
            } else {
                if bricks >> gap & 1 == 0 {
                    set &= !(right & !left);
                }
                if bricks >> (gap + 1) & 1 == 0 {
                    set &= !(left & !right);
                }
            }
            gap += 1;
        }
        table[walls][bricks] = set;
        i += 1;
    }
    table
};

pub struct Workspace(Buffer);

impl Default for Workspace {
    fn default() -> Self {
        Workspace(Buffer::with_bytes(700_000))
    }
}

pub fn solve(rows: &[Row], workspace: &mut Workspace, isa: Isa) -> i64 {
    dispatch!(isa.0, simd => choose_lanes(simd, rows, &mut workspace.0))
}

#[inline(always)]
fn choose_lanes<S: Simd>(simd: S, rows: &[Row], buffer: &mut Buffer) -> i64 {
    let supply = START_LENGTH + rows.iter().map(Row::beans).sum::<i32>();
    i64::from(if i64::from(supply) <= i16::MAX_SCORE {
        best_score::<S, S::i16s>(simd, rows, supply, buffer)
    } else {
        best_score::<S, S::i32s>(simd, rows, supply, buffer)
    })
}

#[derive(Clone, Copy)]
struct Curves<S: Simd> {
    live: mask32x16<S>,
    /// index of block 0
    start: i32x16<S>,
    growth: i32x16<S>,
    shortest: i32,
    width: i32,
}

#[inline(always)]
fn best_score<S: Simd, V>(simd: S, rows: &[Row], supply: i32, buffer: &mut Buffer) -> i32
where
    V: SimdInt<S, Element: Lane>,
{
    let len = V::LEN as i32;
    let half = ((supply as usize / V::LEN + 2) * SWEEPS + 3) * V::LEN;
    let (mut old, mut new) = buffer.lanes::<V::Element>(2 * half).split_at_mut(half);
    let unreached = V::splat(simd, Lane::UNREACHED);
    let ramp = V::from_fn(simd, |lane| Lane::cut(lane as i32));
    let zero = i32x16::splat(simd, 0);
    let lower = i32x16::from_fn(simd, |lane| (1 << lane) - 1);
    old[..4 * V::LEN].fill(Lane::UNREACHED);
    new[..V::LEN].fill(Lane::UNREACHED);
    old[2 * V::LEN] = Lane::cut(0);
    // block 0: unreached; block 1: trash...
    let entry = mask32x16::from_bitmask(simd, 1 << sweep(START_COLUMN, START_COLUMN));
    let mut curves = Curves {
        live: entry,
        start: entry.select(zero + 2 * len, zero),
        growth: zero,
        shortest: START_LENGTH,
        width: len,
    };
    new[..2 * V::LEN].fill(Lane::UNREACHED);
    let (mut shortest, mut longest) = (START_LENGTH, START_LENGTH);
    let mut best = V::splat(simd, Lane::cut(0));
    let exit = Row::default();
    for (index, row) in rows.iter().chain([&exit]).enumerate() {
        let (mut growth, mut gain, mut bricks) = (zero, zero, 0);
        for column in 0..COLUMNS {
            let cell = row.cells[column].max(-supply - 1);
            let holds = mask32x16::from_bitmask(simd, HOLDING[column].into());
            growth = holds.select(growth + cell, growth);
            gain = holds.select(gain - cell.min(0), gain);
            bricks |= usize::from(cell < 0) << column;
        }
        let maximal = MAXIMAL[usize::from(row.walls & 15)][bricks];
        let live = mask32x16::from_bitmask(simd, maximal.into()) & growth.simd_ge(-longest);
        let width = (longest - shortest) / len * len + len;
        let rank = (lower & live.to_bitmask() as i32).count_ones();
        let start = live.select(rank * (width + len) + 2 * len, zero);
        let need = -growth.reduce_min();
        let floor = (-growth).min(supply + 1).max(0);

        let first = curves.live.select(curves.start - len, zero + len);
        let last = curves.live.select(curves.start + curves.width, zero + len);
        let mut from = curves.start + (shortest - curves.shortest) - curves.growth;
        let mut to = start;
        let stride = live.select(zero + len, zero);
        let mut length = shortest;
        while length <= longest {
            let at = from.max(first).min(last).to_array();
            let mut swept = [unreached; SWEEPS];
            for i in 0..SWEEPS {
                swept[i] = V::from_slice(simd, &old[at[i] as u32 as usize..][..V::LEN]);
            }
            let mut columns = [unreached; COLUMNS];
            unroll!(left in [0,1,2,3,4] {
                let mut reach = swept[sweep(left, 4)];
                unroll!(right in [4,3,2,1,0] { if right >= left {
                    reach = reach.max(swept[sweep(left, right)]);
                    columns[right] = if left == 0 { reach } else { columns[right].max(reach) };
                }});
            });
            best = best
                .max(columns[0].max(columns[1]).max(columns[2].max(columns[3]).max(columns[4])));
            let lengths = ramp + V::Element::cut(length);
            if length < need {
                extend::<S, V, true>(&mut swept, &columns, lengths, floor, unreached);
            } else {
                extend::<S, V, false>(&mut swept, &columns, lengths, floor, unreached);
            }
            let at = to.to_array();
            for i in 0..SWEEPS {
                (swept[i] + V::Element::cut(gain[i]))
                    .store_slice(&mut new[at[i] as u32 as usize..][..V::LEN]);
            }
            from += len;
            to += stride;
            length += len;
        }
        let at = to.to_array();
        for i in 0..SWEEPS {
            unreached.store_slice(&mut new[at[i] as u32 as usize..][..V::LEN]);
        }
        if live.all_false() {
            break;
        }
        std::mem::swap(&mut old, &mut new);
        curves = Curves { live, start, growth, shortest, width };
        if index % 8 == 7 {
            let (mut low, mut high) = (i32::MAX, -1);
            let mut set = live.to_bitmask();
            while set != 0 {
                let i = set.trailing_zeros() as usize % 16;
                set &= set - 1;
                let scores = &old[start[i] as usize..][..width as usize];
                let mut peak = unreached;
                for block in scores.chunks_exact(V::LEN) {
                    peak = peak.max(V::from_slice(simd, block));
                }
                let peak = peak.reduce_max();
                if peak.into() < 0 {
                    continue;
                }
                let base = shortest + growth[i];
                high = high.max(base + last_at_least::<S, V>(simd, scores, Lane::cut(0)));
                low = low.min(base + last_at_least::<S, V>(simd, scores, peak));
            }
            if high < 0 || best.reduce_max().into() == supply {
                break;
            }
            (shortest, longest) = (low.max(0), high);
        } else {
            shortest = (shortest + live.select(growth, zero + i32::MAX).reduce_min()).max(0);
            longest += live.select(growth, zero + i32::MIN).reduce_max();
        }
    }
    best.reduce_max().into()
}

#[inline(always)]
fn last_at_least<S: Simd, V: SimdInt<S>>(simd: S, scores: &[V::Element], least: V::Element) -> i32 {
    for (block, lanes) in scores.chunks_exact(V::LEN).enumerate().rev() {
        let found = V::from_slice(simd, lanes).simd_ge(least).to_bitmask();
        if found != 0 {
            return (block * V::LEN) as i32 + found.ilog2() as i32;
        }
    }
    0
}

#[inline(always)]
fn extend<S: Simd, V, const MORTAL: bool>(
    swept: &mut [V; SWEEPS],
    columns: &[V; COLUMNS],
    lengths: V,
    floor: i32x16<S>,
    unreached: V,
) where
    V: SimdInt<S, Element: Lane>,
{
    unroll!(right in [0,1,2,3,4] {
        unroll!(left in [4,3,2,1,0] { if left <= right {
            let i = sweep(left, right);
            swept[i] = if left == right { columns[left] } else { swept[sweep(left + 1, right)].max(swept[sweep(left, right.wrapping_sub(1))]) };
            if MORTAL {
                swept[i] = lengths.simd_ge(V::Element::cut(floor[i])).select(swept[i], unreached);
            }
        }});
    });
}
