//! Removes duplicates with a HashSet of every id so far: one block, which doubles.
//! Leaks: *::is_new
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::collections::HashSet;

#[inline(never)]
fn is_new(seen: &mut HashSet<[usize; 4]>, id: [usize; 4]) -> bool {
    seen.insert(id)
}

#[inline(never)]
fn forward(size: usize) {
    consume(&vec![1u8; size]);
}

fn main() {
    let mut random = Random(2);
    let mut seen = HashSet::new();
    for tick in ticks() {
        for _ in 0..350 {
            if is_new(&mut seen, [tick, random.below(5000), 0, 0]) {
                forward(random.between(50, 300));
            }
        }
    }
}
