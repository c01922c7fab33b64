//! A HashMap gets a session for every visitor and never drops one, beside a level page cache.
//! Leaks: *::open_session
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::HashMap;

#[inline(never)]
fn open_session(sessions: &mut HashMap<u64, String>, id: u64) {
    sessions.insert(id, format!("visitor {id:0>60}"));
}

#[inline(never)]
fn cache_page(pages: &mut [Vec<u8>], slot: usize, size: usize) {
    pages[slot] = vec![1; size];
}

fn main() {
    let mut random = Random(1);
    let mut sessions = HashMap::new();
    let mut pages = vec![Vec::new(); 10_000];
    for slot in 0..pages.len() {
        cache_page(&mut pages, slot, random.between(1000, 6000));
    }
    for tick in ticks() {
        for i in 0..150 {
            open_session(&mut sessions, (tick * 150 + i) as u64);
        }
        for _ in 0..20 {
            cache_page(&mut pages, random.below(10_000), random.between(1000, 6000));
        }
    }
}
