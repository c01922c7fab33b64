//! A BTreeMap takes writes until it has 12 MB, about every 1.7 seconds, and is then flushed.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::BTreeMap;

#[derive(Default)]
struct Memtable {
    rows: BTreeMap<usize, Vec<u8>>,
    bytes: usize,
}

impl Memtable {
    #[inline(never)]
    fn write(&mut self, key: usize, size: usize) {
        self.rows.insert(key, vec![1; size]);
        self.bytes += size;
    }
}

fn main() {
    let mut random = Random(13);
    let mut table = Memtable::default();
    for _ in ticks() {
        for _ in 0..100 {
            table.write(random.below(1 << 30), random.between(200, 1200));
        }
        if table.bytes > 12_000_000 {
            table = Memtable::default();
        }
    }
}
