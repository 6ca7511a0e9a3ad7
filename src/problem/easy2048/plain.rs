//! The published DP, in O(L · S) for a road that sums to S.
//!
//! Only the strictly descending run on top of the bag can still merge. Its members are distinct
//! powers of two, so their sum identifies it.

/// The best score for each run that some play leaves, indexed by half its sum.
pub type Best = Vec<Option<u32>>;

pub fn start() -> Best {
    vec![Some(0)]
}

/// The run after taking `value`, and the score for taking it. Runs are given as half their sum.
pub fn take(run: usize, value: u8) -> (usize, u32) {
    let mut tile = usize::from(value / 2);
    let mut score = u32::from(value);
    if run & (tile - 1) != 0 {
        return (tile, score);
    }
    let joined = run + tile;
    while run & tile != 0 {
        tile *= 2;
        score += 2 * tile as u32;
    }
    (joined, score)
}

pub fn offer(best: &Best, value: u8) -> Best {
    let mut next = best.clone();
    next.resize(best.len() + usize::from(value / 2), None);
    for (run, &score) in best.iter().enumerate() {
        if let Some(score) = score {
            let (after, gain) = take(run, value);
            next[after] = next[after].max(Some(score + gain));
        }
    }
    next
}

pub fn solve(road: &[u8]) -> i64 {
    let best = road.iter().fold(start(), |best, &value| offer(&best, value));
    best.into_iter().flatten().max().map_or(0, i64::from)
}
