//! Load swells and ebbs every two seconds. Messages in flight follow it, and dead letters collect
//! in a VecDeque that nobody reads.
//! Leaks: *::bury
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::VecDeque;

#[inline(never)]
fn receive(in_flight: &mut VecDeque<(usize, Vec<u8>)>, tick: usize, size: usize) {
    in_flight.push_back((tick + 60, vec![1; size]));
}

#[inline(never)]
fn bury(dead: &mut VecDeque<Vec<u8>>, message: &[u8]) {
    dead.push_back(message.to_vec());
}

fn main() {
    let mut random = Random(8);
    let (mut in_flight, mut dead) = (VecDeque::new(), VecDeque::new());
    for tick in ticks() {
        for _ in 0..(tick % 200).abs_diff(100) * 2 {
            receive(&mut in_flight, tick, random.heavy_tailed(500, 64_000));
        }
        while matches!(in_flight.front(), Some((due, _)) if *due <= tick) {
            let (_, message) = in_flight.pop_front().unwrap();
            if random.below(15) == 0 {
                bury(&mut dead, &message);
            }
        }
    }
}
