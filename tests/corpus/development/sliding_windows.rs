//! Each of 400 sensors has a VecDeque of its last readings. They double in step until they are
//! full, within a second.
//! Leaks: none
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks};
use std::collections::VecDeque;

#[inline(never)]
fn add_reading(window: &mut VecDeque<[usize; 16]>, time: usize) {
    if window.len() == 250 {
        window.pop_front();
    }
    window.push_back([time; 16]);
}

#[inline(never)]
fn summarize(window: &VecDeque<[usize; 16]>) {
    consume(&window.iter().map(|reading| reading[0]).collect::<Vec<_>>());
}

fn main() {
    let mut windows = vec![VecDeque::new(); 400];
    for tick in ticks() {
        for window in &mut windows {
            for _ in 0..3 {
                add_reading(window, tick);
            }
        }
        windows
            .iter()
            .skip(tick % 40)
            .step_by(40)
            .for_each(summarize);
    }
}
