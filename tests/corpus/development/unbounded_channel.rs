//! Two producers send into an unbounded channel faster than its reader takes.
//! Leaks: *::publish
//! Threads: yes
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::{sync::mpsc, thread};

#[inline(never)]
fn publish(events: &mpsc::Sender<Vec<u8>>, size: usize) {
    events.send(vec![1; size]).unwrap();
}

fn main() {
    let (sender, receiver) = mpsc::channel();
    let producers = [5, 6].map(|seed| {
        let events = sender.clone();
        thread::spawn(move || {
            let mut random = Random(seed);
            for _ in ticks() {
                for _ in 0..random.between(20, 60) {
                    publish(&events, random.between(300, 1700));
                }
            }
        })
    });
    for _ in ticks() {
        receiver
            .try_iter()
            .take(50)
            .for_each(|event| consume(&event));
    }
    for producer in producers {
        producer.join().unwrap();
    }
}
