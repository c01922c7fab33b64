//! One of three subscribers stops reading four seconds in, and its queue grows from then on.
//! Leaks: *::broadcast
//! From: 10 s
#[path = "../corpus.rs"]
mod corpus;
use corpus::{ticks, Random};
use std::collections::VecDeque;

#[inline(never)]
fn broadcast(queues: &mut [VecDeque<String>], message: &str) {
    for queue in queues {
        queue.push_back(message.to_owned());
    }
}

fn main() {
    let mut random = Random(22);
    let mut queues = vec![VecDeque::new(); 3];
    for tick in ticks() {
        for _ in 0..50 {
            broadcast(&mut queues, &"m".repeat(random.between(100, 1100)));
        }
        let reading = if tick < 400 { 3 } else { 2 };
        if tick % 30 == 0 {
            queues[..reading].iter_mut().for_each(VecDeque::clear);
        }
    }
}
