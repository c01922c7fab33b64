//! A writer publishes a new snapshot twice a second. Readers hold theirs for a while, so that one
//! to four are alive.
//! Leaks: none
//! Threads: yes
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::sync::{Arc, Mutex};
use std::thread;

#[inline(never)]
fn build_snapshot() -> Arc<Vec<String>> {
    Arc::new((0..8000).map(|_| "s".repeat(600)).collect())
}

fn read(latest: &Mutex<Arc<Vec<String>>>, mut random: Random) {
    let mut snapshot = latest.lock().unwrap().clone();
    for _ in ticks() {
        if random.below(50) == 0 {
            snapshot = latest.lock().unwrap().clone();
        }
        consume(&snapshot[random.below(snapshot.len())].clone());
    }
}

fn main() {
    let latest = &Mutex::new(build_snapshot());
    thread::scope(|scope| {
        for seed in 16..19 {
            scope.spawn(move || read(latest, Random(seed)));
        }
        for _ in ticks().filter(|tick| tick % 50 == 49) {
            *latest.lock().unwrap() = build_snapshot();
        }
    });
}
