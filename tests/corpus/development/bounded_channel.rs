//! A producer outruns its reader, but the channel is bounded and full within a second.
//! Leaks: none
//! Threads: yes
#[path = "../corpus.rs"]
mod corpus;
use corpus::{consume, ticks, Random};
use std::{sync::mpsc, thread};

#[inline(never)]
fn offer(frames: &mpsc::SyncSender<Vec<u8>>, size: usize) -> bool {
    frames.try_send(vec![1; size]).is_ok()
}

fn main() {
    let (sender, receiver) = mpsc::sync_channel(4000);
    let producer = thread::spawn(move || {
        let mut random = Random(12);
        for _ in ticks() {
            for _ in 0..80 {
                if !offer(&sender, random.between(1000, 9000)) {
                    break;
                }
            }
        }
    });
    for _ in ticks() {
        receiver
            .try_iter()
            .take(30)
            .for_each(|frame| consume(&frame));
    }
    producer.join().unwrap();
}
