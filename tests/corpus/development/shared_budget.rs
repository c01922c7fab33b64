//! Images and scripts share a cache of 40 MB. Traffic drifts from one to the other and back, so
//! each in turn takes over the other's memory.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::VecDeque;

#[derive(Default)]
struct Cache {
    entries: VecDeque<Vec<u8>>,
    bytes: usize,
}

impl Cache {
    #[inline(never)]
    fn add_image(&mut self, size: usize) {
        self.entries.push_back(vec![b'i'; size]);
        self.bytes += size;
    }

    #[inline(never)]
    fn add_script(&mut self, size: usize) {
        self.entries.push_back(vec![b's'; size]);
        self.bytes += size;
    }

    fn trim(&mut self) {
        while self.bytes > 40_000_000 {
            self.bytes -= self.entries.pop_front().unwrap().len();
        }
    }
}

fn main() {
    let mut random = Random(19);
    let mut cache = Cache::default();
    for tick in ticks() {
        for _ in 0..100 {
            let size = random.between(2000, 8000);
            if random.below(1200) < (tick % 2400).abs_diff(1200) {
                cache.add_image(size);
            } else {
                cache.add_script(size);
            }
        }
        cache.trim();
    }
}
