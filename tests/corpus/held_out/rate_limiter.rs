//! A HashMap of clients' recent requests, from which the idle ones are swept every 0.6 seconds.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::HashMap;

#[inline(never)]
fn admit(clients: &mut HashMap<usize, (usize, String)>, client: usize, now: usize) {
    clients.insert(client, (now, "agent ".repeat(50 + client % 300)));
}

fn main() {
    let mut random = Random(31);
    let mut clients = HashMap::new();
    for tick in ticks() {
        for _ in 0..random.between(50, 200) {
            admit(&mut clients, random.below(1 << 20), tick);
        }
        if tick % 60 == 0 {
            clients.retain(|_, (seen, _)| *seen + 60 > tick);
        }
    }
}
