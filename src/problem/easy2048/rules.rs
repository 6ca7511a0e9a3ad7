//! The game as the statement tells it, with the whole bag and no cleverness.

#[derive(Clone, Default)]
pub struct Bag {
    /// Bottom first.
    pub tiles: Vec<u32>,
    pub score: i64,
}

impl Bag {
    /// Takes a treasure, and returns the tiles that its merges made.
    pub fn take(&mut self, value: u8) -> Vec<u32> {
        let (mut top, mut merges) = (u32::from(value), Vec::new());
        self.score += i64::from(top);
        while self.tiles.pop_if(|below| *below == top).is_some() {
            top *= 2;
            self.score += i64::from(top);
            merges.push(top);
        }
        self.tiles.push(top);
        merges
    }
}

/// The best score over every choice of treasures.
#[cfg(test)]
pub fn search(bag: &Bag, road: &[u8]) -> i64 {
    let Some((&value, rest)) = road.split_first() else { return bag.score };
    let mut fuller = bag.clone();
    fuller.take(value);
    search(bag, rest).max(search(&fuller, rest))
}
