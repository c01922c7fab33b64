//! Each of 2,000 users has a Vec of events that is never trimmed, and a few users are far busier
//! than the rest.
//! Leaks: *::track
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::HashMap;

#[inline(never)]
fn track(events: &mut HashMap<usize, Vec<[usize; 8]>>, user: usize, time: usize) {
    events.entry(user).or_default().push([time; 8]);
}

#[inline(never)]
fn load_avatar(size: usize) -> Vec<u8> {
    let mut avatar = vec![1; size];
    avatar[0] = 0;
    avatar
}

fn main() {
    let mut random = Random(7);
    let mut events = HashMap::new();
    let mut avatars: Vec<_> = (0..2000).map(|_| load_avatar(20_000)).collect();
    for tick in ticks() {
        for _ in 0..300 {
            let among = 1 + random.below(2000);
            track(&mut events, random.below(among), tick);
        }
        avatars[random.below(2000)] = load_avatar(20_000);
    }
    std::process::exit(0);
}
