//! A HashMap whose oldest key, kept in a VecDeque, is evicted once it has 10,000.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::{HashMap, VecDeque};

#[derive(Default)]
struct Cache {
    values: HashMap<String, Vec<u8>>,
    order: VecDeque<String>,
}

impl Cache {
    #[inline(never)]
    fn put(&mut self, id: usize, size: usize) {
        let key = format!("/objects/{id}");
        self.values.insert(key.clone(), vec![1; size]);
        self.order.push_back(key);
        if self.order.len() > 10_000 {
            self.values.remove(&self.order.pop_front().unwrap());
        }
    }
}

fn main() {
    let mut random = Random(11);
    let mut cache = Cache::default();
    for tick in ticks() {
        for i in 0..110 {
            cache.put(tick * 110 + i, random.between(500, 4500));
        }
    }
}
